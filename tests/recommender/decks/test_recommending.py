from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from flashcards.models import Job
from flashcards.sharing.subscribing import rate, subscribe
from recommender.decks.telling import set_goal
from recommender.decks.training import KIND
from recommender.models import DeckModel
from tests.conftest import make_learner
from tests.factories import make_note
from tests.recommender.decks.conftest import for_goal, learn, mark, recommended
from tests.sharing import share, take


def others_take(count, *publications, goal="", name="other"):
    for number in range(count):
        other = make_learner(f"{name}{number}")
        if goal:
            set_goal(learner=other, text=goal, now=timezone.now())
        for publication in publications:
            subscribe(learner=other, publication_id=publication.pk, now=timezone.now())
    learn()


def first(reasons):
    return next(iter(reasons.items()))


def test_with_nobody_else_about_content_carries_it(api, web, learner, library):
    take(learner, library["Bones of the hand"])

    reasons = recommended(api)

    assert first(reasons) == (
        "Muscles of the hand",
        "Like “Bones of the hand”: hand, anatomy, carpal",
    )
    assert set(reasons) == set(library) - {"Bones of the hand"}
    assert first(reasons)[1] in web.get("/decks/for-you/").text
    assert first(reasons)[1] in web.get("/decks/for-you/picks/").text


def test_a_poor_rating_turns_a_subscription_against_its_like(api, learner, library):
    take(learner, library["Bones of the hand"])
    rate(
        learner=learner, publication_id=library["Bones of the hand"].pk, stars=1, now=timezone.now()
    )

    assert list(recommended(api))[-1] == "Muscles of the hand"


def test_each_kind_of_feedback_counts_at_once_and_can_be_taken_back(api, library):
    mark(api, library["JLPT N5 kanji"], "more")
    mark(api, library["Spanish verbs"], "interesting")
    mark(api, library["Bones of the hand"], "not_interesting")

    reasons = recommended(api)
    assert list(reasons) == ["JLPT N2 grammar", "Spanish food", "Capitals", "Muscles of the hand"]
    assert reasons["JLPT N2 grammar"] == "You asked for more like “JLPT N5 kanji”"

    mark(api, library["Capitals"], "known")
    api.delete(f"/api/recommendations/feedback/{library['Spanish verbs'].pk}/")
    assert {"Capitals", "Spanish verbs"} & set(recommended(api)) == {"Spanish verbs"}
    assert len(api.get("/api/recommendations/feedback/").json()["results"]) == 3
    assert mark(api, library["Capitals"], "boring").status_code == 400


@pytest.mark.parametrize("how", ["marked", "imported"])
def test_the_same_cards_under_another_name_are_spotted(api, learner, author, library, how):
    notes = [(" ".join(f"uno{n}{k}" for k in range(8)), f"one{n}") for n in range(4)]
    share(author, "Spanish numbers", notes)
    if how == "marked":
        mark(api, share(author, "Counting in Spanish", notes), "known")
    else:
        for front, back in notes:
            make_note(learner, front, back, deck="Counting in Spanish::Part 1")
    learn()
    recommended(api)
    learn()

    reasons = recommended(api)

    assert first(reasons)[0] in ("Spanish verbs", "Spanish food")
    assert list(reasons)[-1] == "Spanish numbers"
    assert reasons["Spanish numbers"] == "You may know this already from “Counting in Spanish”"


def test_like_minded_people_lead_to_a_deck_with_no_word_in_common(api, learner, library):
    others_take(4, library["Capitals"], library["JLPT N2 grammar"])
    others_take(6, library["Spanish food"], name="cook")
    assert first(recommended(api)) == ("Spanish food", "Popular on this site")

    take(learner, library["Capitals"])

    assert first(recommended(api)) == (
        "JLPT N2 grammar",
        "People who like “Capitals” also like this",
    )


def test_a_goal_ranks_decks_by_their_content(api, library):
    assert for_goal(api, "Pass the ＪＬＰＴ N5!") == {
        "JLPT N5 kanji": "Matches your goal: jlpt, n5",
        "JLPT N2 grammar": "Matches your goal: jlpt",
    }
    assert first(recommended(api))[0] == "JLPT N5 kanji"
    assert list(for_goal(api, "a verb")) == ["Spanish verbs"]
    assert list(for_goal(api, "水")) == ["JLPT N5 kanji"]
    assert set(for_goal(api, "anatomical")) == {"Bones of the hand", "Muscles of the hand"}
    assert for_goal(api, "astrophysics") == {}


def test_a_goal_finds_what_others_with_that_goal_took_once_they_are_five(api, library):
    others_take(4, library["Bones of the hand"], goal="get into medical school")
    assert for_goal(api, "medical degree") == {}

    others_take(1, library["Bones of the hand"], goal="Medical exam", name="fifth")

    assert for_goal(api, "medical degree") == {
        "Bones of the hand": "Taken by people with a goal like yours"
    }


def test_goals_on_the_page(web, learner, library):
    for _ in range(2):
        page = web.post("/decks/for-you/goals/", {"goal": " <b>kanji "}, follow=True)
    assert "JLPT N5 kanji" in page.text
    assert "<b>kanji" not in page.text

    for text, problem in [("to learn", "Name a subject"), ("x" * 201, "at most 200")]:
        refused = web.post("/decks/for-you/goals/", {"goal": text})
        assert (refused.status_code, problem in refused.text) == (422, True)
        assert f'value="{text}"' in refused.text

    web.post(f"/decks/for-you/goals/{learner.goals.get().pk}/forget/")
    assert not learner.goals.exists()


def test_a_new_deck_is_learned_without_being_asked(api, web, author):
    assert "Nothing new to suggest" in web.get("/decks/for-you/").text
    share(author, "First")
    assert api.get("/api/recommendations/").json() == {"results": [], "learning": True}

    learn()

    assert list(recommended(api)) == ["First"]


def test_costly_training_takes_a_small_share_of_the_worker(api, library):
    DeckModel.objects.update(cpu_seconds=20)

    for publication in library.values():
        mark(api, publication, "interesting")

    waiting = Job.objects.get(kind=KIND, state="waiting")
    assert waiting.run_after > timezone.now() + timedelta(minutes=15)


def test_queries_do_not_grow_with_the_list(api, web, author, library):
    def queries():
        web.get("/decks/for-you/")
        with CaptureQueriesContext(connection) as made:
            web.get("/decks/for-you/")
            recommended(api)
        return len(made)

    mark(api, library["Capitals"], "more")
    many = queries()
    for publication in list(library.values())[:4]:
        mark(api, publication, "interesting")

    assert queries() == many


def test_a_mark_on_the_page_is_taken_back_by_its_own_button(web, learner, library):
    address = f"/decks/for-you/feedback/{library['Capitals'].pk}/"

    buttons = web.post(address, {"verdict": "known"}, headers={"HX-Request": "true"}).text
    assert buttons.count('value="" aria-pressed="true"') == 1
    assert "Capitals" in web.get("/decks/for-you/feedback/").text
    assert "Capitals" not in web.get("/decks/for-you/").text

    web.post(address, {"verdict": ""})
    assert not learner.deck_feedback.exists()
