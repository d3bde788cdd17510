from datetime import UTC, datetime
from uuid import uuid4

import pytest

from flashcards import jobs
from flashcards.memory import Grade
from flashcards.stats import summaries, summary
from flashcards.study.answering import answer_card


@pytest.fixture
def clock(time_machine):
    """Sets the time, in UTC unless an offset is given."""

    def move_to(text):
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        time_machine.move_to(moment, tick=False)
        return moment

    return move_to


@pytest.fixture
def answer(learner, clock):
    def answer_at(card, when, grade=Grade.GOOD, **options):
        return answer_card(
            learner=learner,
            card_id=card.pk,
            answer_id=uuid4(),
            grade=grade,
            now=clock(when),
            duration_ms=6000,
            **options,
        )

    return answer_at


@pytest.fixture
def stats(api):
    def get(**query):
        response = api.get("/api/stats/", query)
        assert response.status_code == 200
        return response.json()

    return get


@pytest.fixture
def long_logs(monkeypatch):
    """Treats a handful of answers as a log that is too long to read in a request."""
    monkeypatch.setattr(summaries, "SHORT_LOG", 1)
    monkeypatch.setattr(summaries, "WORTH_KEEPING", 3)
    monkeypatch.setattr(summary, "WORTH_KEEPING", 3)


@pytest.fixture
def summarise(learner, long_logs):
    def run():
        job = jobs.enqueue(summaries.JOB, learner)
        jobs.run(job.pk)
        job.refresh_from_db()
        assert job.state == job.State.DONE

    return run
