from datetime import date

import numpy as np
import pytest
from django.utils import timezone

from flashcards.days import DAY_MS, to_ms
from flashcards.library.cards import suspend_cards
from flashcards.memory import Grade, ReviewLog
from flashcards.models import Card, Review
from flashcards.stats import calibration
from flashcards.stats.accuracy import accuracy_of
from flashcards.study.answering import undo_answer
from flashcards.study.log import reset_cards, set_due_days
from flashcards.study.memories import mind_of, recall_now
from flashcards.transfer.imports import import_now
from tests.factories import make_cards, make_note


@pytest.fixture
def card(learner):
    return make_cards(learner, 1)[0]


@pytest.fixture
def card_page(web, card):
    return lambda: web.get(f"/cards/{card.pk}/").text


def test_empty_pages_say_what_to_do_next(web):
    assert "Answer a few cards" in web.get("/stats/").text
    assert "After a few days of study" in web.get("/stats/memory/").text


@pytest.mark.parametrize("period", ["month", "quarter", "year", "all"])
def test_each_chart_has_its_numbers_as_text(web, card, answer, period):
    answer(card, "2024-05-01T12:00")
    answer(card, "2026-05-01T12:00")

    page = web.get("/stats/", {"period": period}).text

    assert page.count("<figure") == page.count("Show the numbers") == 6
    assert "nan" not in page.split("<main")[1]


def test_names_stay_text(web, learner, answer):
    for card in make_cards(learner, 3, deck="<i>deck", tags=["<i>&tag"]):
        answer(card, "2026-05-01T12:00")

    for path in ("/stats/", "/stats/choices/", f"/stats/?deck={card.deck_id}"):
        page = web.get(path).text
        assert "<i>" not in page
        assert "?tag=%3Ci%3E%26tag" in page


def test_a_card_says_why_it_is_due(learner, card, card_page, answer):
    assert "This card is new" in card_page()

    answer(card, "2026-05-01T12:00", Grade.AGAIN)
    assert "still learning this card" in card_page()

    due_ms = answer(card, "2026-05-01T12:10", Grade.EASY).due_ms
    card.refresh_from_db()
    recall = recall_now(mind_of(learner).model, card, due_ms)
    assert f"as your recall of it falls to about {recall:.0%}" in card_page()

    now = timezone.now()
    set_due_days(learner=learner, days={card.pk: date(2026, 7, 9).toordinal()}, now=now)
    assert "It is due on 9 Jul 2026 because you chose that date." in card_page()

    suspend_cards(learner=learner, card_ids=[card.pk], suspended=True)
    assert "This card is suspended" in card_page()


def test_a_cards_history_leaves_out_what_was_undone(learner, card, card_page, answer):
    answer(card, "2026-05-01T12:00", Grade.HARD)
    reset_cards(learner=learner, card_ids=[card.pk], now=timezone.now())
    answer(card, "2026-05-02T12:00")
    slip = answer(card, "2026-05-03T12:00", Grade.EASY)
    undo_answer(learner=learner, answer_id=slip.answer_id, now=timezone.now())

    curve, history = card_page().split("<h2>History")

    assert "Forgetting curve" in curve
    assert history.index("Good") < history.index("Made new again") < history.index("Hard")
    assert "Easy" not in history


def test_the_prediction_kept_is_the_one_made_before_the_answer(
    learner, card, answer, clock, monkeypatch
):
    monkeypatch.setattr(calibration, "FEWEST_IN_BAND", 1)
    answer(card, "2026-05-01T12:00", Grade.EASY)
    card.refresh_from_db()
    before = recall_now(mind_of(learner).model, card, to_ms(clock("2026-05-20T12:00")))
    answer(card, "2026-05-20T12:00", Grade.AGAIN)
    answer(card, "2026-05-20T12:10")

    accuracy = accuracy_of(learner=learner, now=timezone.now())

    assert accuracy.recorded.overall == calibration.Band(1, before, 0)
    assert accuracy.backtested is None


def test_imported_answers_are_predicted_without_sight_of_them(learner, card, answer, monkeypatch):
    monkeypatch.setattr(calibration, "FEWEST_IN_BAND", 1)
    answer(card, "2026-05-01T12:00")
    last = answer(card, "2026-05-20T12:00")
    Review.objects.update(predicted=None)

    passed = accuracy_of(learner=learner, now=timezone.now()).backtested.overall
    Review.objects.filter(pk=last.pk).update(grade=Grade.AGAIN)
    failed = accuracy_of(learner=learner, now=timezone.now()).backtested.overall

    assert (passed.actual, failed.actual) == (1, 0)
    assert passed.predicted == failed.predicted


def test_a_long_history_is_tested_by_a_model_fitted_before_the_test():
    chance, cards = np.random.default_rng(0), 500
    days = np.repeat([0, 2, 7, 20], cards) + np.linspace(0, 1, 4 * cards)
    earlier = chance.choice([1, 3], 3 * cards, p=[0.4, 0.6])

    def tested(last_grade):
        grades = np.append(earlier, np.full(cards, last_grade))
        log = ReviewLog.of(np.tile(np.arange(cards), 4), days * DAY_MS + 10**12, grades)
        return calibration.calibration(calibration.backtest(log)).overall

    passed, failed = tested(Grade.GOOD), tested(Grade.AGAIN)

    assert (passed.reviews, passed.actual, failed.actual) == (cards, 1, 0)
    assert passed.predicted == failed.predicted < 0.75


def test_cards_that_keep_lapsing_are_offered_for_rewriting(web, learner):
    for front, lapses, strength in [("Slippery", 6, 2), ("Recovered", 6, 90), ("Unlucky", 2, 2)]:
        note = make_note(learner, front)
        Card.objects.filter(note=note).update(lapses=lapses, strength=strength)

    page = web.get("/stats/memory/").text

    assert all(text in page for text in ("Slippery", "Forgotten 6 times", "Rewrite"))
    assert not any(text in page for text in ("Recovered", "Unlucky"))


@pytest.mark.parametrize("name", ["stock-types.apkg", "collection.colpkg", "made-sampler.apkg"])
def test_imported_history_is_counted_and_drawn(web, learner, shared, stats, name):
    import_now(learner=learner, path=shared / "data/decks" / name)
    answers = learner.reviews.filter(grade__gt=0)

    assert stats(period="all")["answers"] == answers.count() > 0
    for card in learner.cards.filter(strength__gt=0)[:5]:
        assert "Forgetting curve" in web.get(f"/cards/{card.pk}/").text
