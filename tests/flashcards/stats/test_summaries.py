"""A stored summary and the end of the log must together say what the whole log says."""

import random
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db.models import F
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from flashcards import jobs
from flashcards.library.bin import bin_notes
from flashcards.library.cards import move_cards, suspend_cards
from flashcards.models import Learner, NoteTag, Review, StoredSummary
from flashcards.stats import shelf, summaries
from flashcards.stats.sampling import DAYS_AHEAD, MOST_SAMPLES, days_to_keep, sample_days
from flashcards.study.answering import undo_answer
from flashcards.study.log import reset_cards
from tests.factories import make_cards

NOW = "2026-05-20T12:00"


@pytest.fixture
def study(learner, answer, clock):
    cards = [
        *make_cards(learner, 5, deck="A", tags=["x"]),
        *make_cards(learner, 4, deck="B", tags=["x", "y"]),
    ]
    chance, answers = random.Random(1), []
    for day in ("03-01", "04-25", "05-19"):
        answers += [answer(c, f"2026-{day}T12:00", chance.choice([1, 3, 4])) for c in cards[1:]]
    return SimpleNamespace(
        learner=learner, cards=cards, answers=answers, answer=answer, clock=clock, now=clock(NOW)
    )


def answer_and_purge(s):
    s.answer(s.cards[1], NOW)
    s.cards[1].log.update(former_card=s.cards[1].pk)
    s.cards[1].note.delete()


CHANGES = {
    "nothing": lambda s: None,
    "an answer": lambda s: s.answer(s.cards[1], NOW, 1),
    "a first answer": lambda s: s.answer(s.cards[0], NOW),
    "practice": lambda s: s.answer(s.cards[1], NOW, kind=Review.Kind.PRACTICE),
    "an undo": lambda s: undo_answer(
        learner=s.learner, answer_id=s.answers[-1].answer_id, now=s.now
    ),
    "a late answer": lambda s: s.answer(s.cards[2], NOW, answered_at=s.now - timedelta(days=9)),
    "a reset": lambda s: reset_cards(learner=s.learner, card_ids=[s.cards[1].pk], now=s.now),
    "a move": lambda s: move_cards(
        learner=s.learner, card_ids=[s.cards[1].pk], deck=s.cards[-1].deck
    ),
    "a suspension": lambda s: suspend_cards(
        learner=s.learner, card_ids=[s.cards[-1].pk], suspended=True
    ),
    "the bin": lambda s: bin_notes(learner=s.learner, note_ids=[s.cards[-1].note_id], now=s.now),
    "a card gone for good": answer_and_purge,
    "a tag added": lambda s: s.cards[1].note.tags.add(s.learner.tags.get(name="y")),
    "a tag removed": lambda s: NoteTag.objects.filter(note=s.cards[-1].note).delete(),
    "a month away": lambda s: s.clock("2026-06-20T12:00"),
}


def roughly(value):
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [roughly(item) for item in value]
    return pytest.approx(value, rel=1e-4, abs=1e-6) if isinstance(value, float) else value


@pytest.mark.parametrize("change", CHANGES)
def test_statistics_are_right_straight_after(change, study, stats, summarise, monkeypatch):
    queries = [{}, {"deck": study.cards[-1].deck_id, "period": "month"}, {"tag": "y"}]
    summarise()

    CHANGES[change](study)
    from_summary = [stats(**query) for query in queries]

    assert StoredSummary.objects.all().delete()[0] == 1
    monkeypatch.setattr(summaries, "SHORT_LOG", 1000)
    from_log = [stats(**query) for query in queries]
    assert from_summary == roughly(from_log)


def test_a_long_log_is_left_to_the_worker(study, long_logs, web, api):
    assert "Reading your history" in web.get("/stats/").text
    assert api.get("/api/stats/").status_code == 503

    jobs.run(study.learner.jobs.get(kind=summaries.JOB).pk)

    assert "Cards known" in web.get("/stats/").text


def test_an_import_puts_the_summary_out_of_date(study, summarise, api):
    summarise()
    Learner.objects.update(published_batch=F("published_batch") + 1)

    assert api.get("/api/stats/").status_code == 503


def test_a_summary_whose_files_are_gone_is_made_again(study, summarise, api, stats):
    summarise()
    shelf.clear(study.learner.pk)
    assert api.get("/api/stats/").status_code == 503

    summarise()

    assert stats()["answers"] == len(study.answers)


def test_a_summary_is_renewed_only_after_more_study(study, summarise):
    waiting = study.learner.jobs.filter(kind=summaries.JOB, state="waiting")
    summarise()
    summaries.renew_summaries(None)
    assert not waiting.exists()

    study.answer(study.cards[0], timezone.now().isoformat())
    summaries.renew_summaries(None)
    assert waiting.exists()


@given(st.integers(0, 9000), st.integers(0, 9000), st.integers(0, DAYS_AHEAD))
def test_a_summary_holds_every_day_that_a_page_asks_for(history, period, later):
    made = 740_000
    first, today = made - history, made + later

    asked = sample_days(max(first, today - period), today)

    assert len(asked) <= MOST_SAMPLES
    assert set(asked) <= set(days_to_keep(first, made))
