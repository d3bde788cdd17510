"""One simulated learner studies through the real queue, log and jobs while the clock advances."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from statistics import median
from uuid import uuid4

import pytest
from django.utils import timezone

from flashcards import jobs
from flashcards.memory import Grade
from flashcards.models import ArrivalLimit, Card, MemoryFit, Phase
from flashcards.study.answering import answer_card
from flashcards.study.log import rebuild_cards
from flashcards.study.queue import next_cards
from flashcards.study.workload import workload
from tests.factories import make_cards

START = datetime(2030, 1, 7, 18, tzinfo=UTC)
MINUTES, SECONDS_PER_ANSWER, LIMIT = 5, 12, 1


class SimulatedLearner:
    """Forgets by a law of its own: a half-life that grows with each spaced success."""

    def __init__(self):
        self.random = random.Random(7)
        self.cards = {}

    def grade(self, card_id, now):
        half_life, last = self.cards.get(card_id, (6.0, None))
        waited = 0 if last is None else (now - last) / timedelta(days=1)
        recall = 0.6 if last is None else 0.5 ** (waited / half_life)
        passed = self.random.random() < recall
        half_life = half_life + 12 * waited if passed else max(6.0, half_life / 3)
        self.cards[card_id] = half_life, now
        return Grade.GOOD if passed else Grade.AGAIN


def study_a_day(learner, person, clock):
    answers = []
    while True:
        now = timezone.now()
        coming = next_cards(work=workload(learner=learner, now=now), now=now, count=3)
        if not coming:
            return answers
        for item in coming:
            clock.shift(SECONDS_PER_ANSWER)
            answers.append(
                answer_card(
                    learner=learner,
                    card_id=item.card.pk,
                    answer_id=uuid4(),
                    grade=person.grade(item.card.pk, timezone.now()),
                    duration_ms=SECONDS_PER_ANSWER * 1000,
                    now=timezone.now(),
                )
            )


def schedules(learner):
    return list(learner.cards.order_by("pk").values_list("phase", "due_ms", "reps", "lapses"))


def test_ninety_days_of_study(learner, time_machine):
    time_machine.move_to(START, tick=False)
    learner.minutes_per_day = MINUTES
    learner.save()
    make_cards(learner, 500, deck="Free")
    limited = {card.pk for card in make_cards(learner, 100, deck="Limited")}
    ArrivalLimit.objects.create(deck=learner.decks.get(name="Limited"), new_per_day=LIMIT)
    person, days = SimulatedLearner(), []
    for day in range(90):
        time_machine.move_to(START + timedelta(days=day), tick=False)
        # A worker that is mostly down: study goes on with the last plan, and the test is quick.
        if day % 5 == 0:
            jobs.enqueue("replan", learner)
            jobs.run_waiting()
        days.append(study_a_day(learner, person, time_machine))

    intervals = defaultdict(list)
    for answer in (answer for day in days for answer in day):
        if answer.next_phase == Phase.REVIEW:
            intervals[answer.card_id].append(answer.due_ms - answer.time_ms)
    first, second, third = (
        median(each[n] for each in intervals.values() if len(each) > 2) for n in range(3)
    )
    assert first < second < third
    assert third > 3 * first

    lapses = [(day, a) for day in days for a in day if a.next_phase == Phase.RELEARNING]
    assert len(lapses) > 10
    for day, lapse in lapses:
        assert any(a.card_id == lapse.card_id and a.time_ms > lapse.time_ms for a in day)

    minutes = [len(day) * SECONDS_PER_ANSWER / 60 for day in days]
    assert learner.cards.filter(phase=Phase.NEW, deck__name="Free").exists()
    assert sum(minutes) / 90 == pytest.approx(MINUTES, rel=0.1)
    assert sum(abs(spent / MINUTES - 1) <= 0.2 for spent in minutes) >= 81

    arrivals = [sum(a.phase == Phase.NEW and a.card_id in limited for a in day) for day in days]
    assert max(arrivals) == LIMIT

    assert MemoryFit.objects.get().answers_fitted > 1000
    assert not learner.jobs.exclude(state="done").exclude(state="waiting").exists()

    # The log alone gives every card's schedule and memory again.
    seen = learner.cards.exclude(phase=Phase.NEW)
    lived, strengths = schedules(learner), dict(seen.values_list("pk", "strength"))
    Card.objects.update(phase=Phase.NEW, due_ms=None, reps=0, memory=None, strength=None)
    rebuild_cards(learner=learner, card_ids=strengths)
    assert schedules(learner) == lived
    assert dict(seen.values_list("pk", "strength")) == pytest.approx(strengths, rel=0.01)
