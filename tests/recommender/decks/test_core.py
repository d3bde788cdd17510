import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.decks.core.bags import deck_bag
from recommender.decks.core.content import Catalogue
from recommender.decks.core.evaluation import ndcg, trained
from recommender.decks.core.evidence import Evidence, liking
from recommender.decks.core.features import CONTENT_PRIOR, FEATURES, Person
from recommender.decks.core.sparse import Vector
from recommender.decks.core.training import fit_crowd

SUBJECTS = ["spanish", "anatomy", "chemistry", "history", "music", "law"]
DECKS = 60


def best_ten(model, learner, evidence):
    history = evidence[evidence.learners == learner]
    allowed = ~np.isin(np.arange(len(model.ids)), history.decks)
    return model.recommend(model.pairs(Person(learner, history, 100), allowed), 10)


def site(circle_of):
    """A deck's subject is its number modulo 6, and each person keeps to one circle of decks."""
    random = np.random.default_rng(0)
    bags = [deck_bag(names=f"{SUBJECTS[n % 6]} part{n}") for n in range(DECKS)]
    circles = [[n for n in range(DECKS) if circle_of(n) == circle] for circle in range(6)]
    evidence = Evidence.of(
        [
            (person, deck, day, 1.0, True)
            for person in range(90)
            for day, deck in enumerate(random.permutation(circles[person % 6])[:5])
        ]
    )
    return trained(np.arange(DECKS), bags, evidence), evidence, circles


def test_the_hybrid_learns_how_far_words_can_be_trusted_on_this_site():
    by_subject, _, _ = site(lambda deck: deck % 6)
    by_class, evidence, circles = site(lambda deck: deck // 10)
    content = np.isin(FEATURES, list(CONTENT_PRIOR))

    assert by_class.weights[0, content].sum() < by_subject.weights[0, content].sum() - 2
    for person in range(6):
        assert set(best_ten(by_class, person, evidence)[:5]) <= set(circles[person])


def test_the_long_term_profile_remembers_what_the_short_term_has_let_go():
    names = ["spanish verbs", *(f"other{n}" for n in range(50)), "law torts", "spanish nouns"]
    evidence = Evidence.of([(1, deck, deck, 1.0, True) for deck in range(51)])
    model = trained(np.arange(53), [deck_bag(names=name) for name in names], evidence)
    pairs = model.pairs(Person(1, evidence, 60), np.arange(53) > 50)

    assert not pairs.content["short_term"][51:].any()
    assert list(model.recommend(pairs, 2)) == [52, 51]


def test_the_low_rank_regression_is_ridge_regression_with_no_deck_predicting_itself():
    random = np.random.default_rng(1)
    ties = (random.random((30, 12)) < 0.5).astype(float)
    rows = [(who, deck, 0, 1.0, True) for who, deck in zip(*ties.nonzero(), strict=True)]
    crowd = fit_crowd(Evidence.of(rows), 12)

    scores = crowd.regression(Vector(np.array([0, 1]), np.ones(2)))

    for deck in range(2, 12):
        others = np.delete(ties, deck, axis=1)
        ridge = others.T @ others + 2 * ties.sum() / 30 * np.eye(11)
        expected = np.linalg.solve(ridge, others.T @ ties[:, deck])[:2].sum()
        assert scores[deck] == pytest.approx(expected, abs=1e-4)


def test_study_and_stars_move_a_liking():
    rising = [
        liking(taken=True, cards_studied=500, stars=1),
        liking(taken=False),
        liking(taken=True),
        liking(taken=True, cards_studied=500),
        liking(taken=True, stars=5),
        liking(taken=False, verdict="more"),
    ]
    assert rising == sorted(set(rising))


def test_the_same_cards_under_another_title_are_known_and_a_sequel_is_not():
    cards = [" ".join(f"word{n}" for n in range(start, start + 400)) for start in (0, 0, 350)]
    titles = ["JLPT N5 vocabulary", "First Japanese", "JLPT N4 vocabulary"]
    catalogue = Catalogue.of(
        [deck_bag(names=n, cards=c) for n, c in zip(titles, cards, strict=True)]
    )

    _, covers = catalogue.compare([catalogue.by_deck.row(0)])

    assert list(covers[0]) == [True, True, False]


def test_ndcg_is_over_people_who_liked_something_later():
    later = Evidence.of([(1, 7, 0, 1, True), (1, 8, 0, 1, True), (2, 7, 0, -1, True)])

    scores = ndcg({1: np.array([3, 4, 7]), 2: np.array([7])}, later)

    assert scores == [pytest.approx(0.5 / (1 + 1 / np.log2(3)))]


@settings(max_examples=40)
@given(
    st.lists(st.text("ab 語é!", max_size=8), max_size=5),
    st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.floats(-1, 2)),
)
@pytest.mark.filterwarnings("error")
def test_any_small_site_gets_every_deck_it_may_and_no_other(titles, likings):
    rows = [(who, deck, deck, x, True) for (who, deck), x in likings.items() if deck < len(titles)]
    evidence = Evidence.of(rows)
    model = trained(np.arange(len(titles)), [deck_bag(names=title) for title in titles], evidence)

    met = set(evidence.decks[evidence.learners == 0])
    assert set(best_ten(model, 0, evidence)) == set(range(len(titles))) - met
