"""Other people's answers and tags count from five contributors up."""

import numpy as np
import pytest

from flashcards import jobs
from flashcards.memory import RecallModel, ReviewLog
from flashcards.memory.log import DAY_MS
from flashcards.memory.pooling import pooled_difficulty
from flashcards.sharing.pooling import POOL
from flashcards.sharing.shared_tags import shared_tags
from flashcards.sharing.subscribing import choose_to_share_tags, unsubscribe
from flashcards.study.log import rebuild_cards
from tests.conftest import make_learner
from tests.sharing import share, take


@pytest.fixture
def publication(author, learner):
    made = share(author, notes=[("hard", "a"), ("easy", "b")])
    take(learner, made)
    return made


@pytest.fixture
def others(publication):
    people = [make_learner(f"other{n}") for n in range(5)]
    for person in people:
        take(person, publication)
    return people


def pool():
    job = jobs.enqueue(POOL, None)
    jobs.run(job.pk)
    job.refresh_from_db()
    assert job.state == "done"


def test_five_peoples_answers_move_a_cards_difficulty_and_four_do_not(
    author, learner, publication, others, answer
):
    def pooled(who):
        return [card.pooled_difficulty for card in who.cards.order_by("position")]

    alone = answer(learner, "easy", 3)
    for person in others:
        pool()
        assert pooled(learner) == [0, 0]
        answer(person, "hard", 1, 1)
        answer(person, "easy", 3, 3)
    pool()

    assert pooled(learner)[0] > 0 > pooled(learner)[1]
    assert pooled(author)[0] > 0
    # Of "hard", each of the five has only four others.
    assert pooled(others[0])[0] == 0
    assert others[0].subscriptions.get().cards_studied == 2
    hard, easy = answer(learner, "hard", 3), answer(learner, "easy")
    assert hard.difficulty > alone.difficulty > easy.difficulty
    assert hard.strength < alone.strength < easy.strength
    rebuild_cards(learner=learner, card_ids=[hard.pk])
    assert answer(learner, "hard").strength == pytest.approx(hard.strength)

    for person in others[:4]:
        unsubscribe(learner=person, publication_id=publication.pk)
    pool()
    assert pooled(learner) == pooled(author) == [0, 0]


def test_a_tag_is_offered_once_five_others_choose_to_share_it(
    author, learner, publication, others, edit
):
    def offered(who):
        return shared_tags(learner=who, note_id=who.notes.get(sort_text="hard").pk)

    for person in (learner, *others):
        edit(person, "hard", tags=["Verb", f"only-{person}"])
    for person in (learner, *others):
        assert offered(learner) == {}
        choose_to_share_tags(learner=person, publication_id=publication.pk, share=True)

    assert (offered(learner), offered(author)) == ({"Verb": 5}, {"Verb": 6})


def test_pooling_predicts_a_simulated_class_better():
    random = np.random.default_rng(0)
    people, items, days = 20, 150, np.array([0, 1, 4, 12])
    person, item = np.divmod(np.arange(people * items), items)
    log_odds = 1.5 + random.normal(0, 0.5, people)[person] + random.normal(0, 1, items)[item]
    card, day = np.tile(np.arange(len(person)), len(days)), days.repeat(len(person))
    passed = random.logistic(size=len(card)) < log_odds[card] + 0.4 * np.log1p(day)
    grade = np.where(passed, 3, 1)

    def loss(pooled):
        log = ReviewLog.of(card, day * DAY_MS, grade, pooled_difficulty=pooled)
        recall = RecallModel.prior().replay(log, rows=True).scheduled[day > 0]
        return -np.log(np.where(passed[day > 0], recall, 1 - recall)).mean()

    pooled = pooled_difficulty(person, item, card, grade)
    assert loss(pooled[card]) < loss(0) < loss(-pooled[card])
