from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random
from uuid import uuid4

import pytest
from django.utils import timezone

from flashcards import jobs
from flashcards.days import to_ms
from flashcards.library.decks import ensure_deck
from flashcards.memory import Grade
from flashcards.models import FIELD_SEPARATOR, Card, Note, Phase
from flashcards.study.answering import answer_card
from flashcards.study.changes import collection_changed
from flashcards.study.goals import Goals, set_goals
from flashcards.study.memories import mind_of, recall_now
from flashcards.study.notices import notices
from flashcards.study.queue import next_cards
from flashcards.study.workload import workload
from tests.factories import make_note

MONDAY = datetime(2030, 1, 7, 18, tzinfo=UTC)
SECONDS_PER_ANSWER = 15


class Term:
    """A learner's weeks of study, through the real queue, log and jobs. Day 0 is a Monday."""

    def __init__(self, learner, clock):
        self.learner, self.clock = learner, clock
        self.luck = 0.5
        clock.move_to(MONDAY, tick=False)

    def date(self, day):
        return MONDAY.date() + timedelta(days=day)

    def add(self, count, deck="Deck"):
        """In bulk, which is far quicker than adding each. No two look alike."""
        first = make_note(self.learner, deck=deck)
        kept = ["owner", "note_type", "created_ms", "modified_ms"]
        shared = {name: getattr(first, name) for name in kept}
        words = (Random(f"{first.pk} {n}").randbytes(6).hex() for n in range(count - 1))
        notes = Note.objects.bulk_create(
            Note(guid=word, content=f"{word}{FIELD_SEPARATOR}{word}", **shared) for word in words
        )
        home = ensure_deck(learner=self.learner, name=deck)
        Card.objects.bulk_create(
            Card(owner=self.learner, note=note, deck=home, ordinal=0, position=note.pk)
            for note in notes
        )
        collection_changed(self.learner)
        return home

    def give(self, minutes, recall=0.95):
        week = minutes if isinstance(minutes, list) else [minutes] * 7
        set_goals(learner=self.learner, goals=Goals(week, recall, 3650))

    def wake(self, day=0):
        """Opens Cairn on that day, and lets the worker do what that asks for."""
        self.clock.move_to(max(timezone.now(), MONDAY + timedelta(days=day)), tick=False)
        self.work()
        jobs.run_waiting()
        return self.work()

    def work(self):
        return workload(learner=self.learner, now=timezone.now())

    def notices(self):
        return {notice.kind: notice for notice in notices(self.work())}

    def coming(self, count=6):
        return [each.card for each in next_cards(work=self.work(), now=timezone.now(), count=count)]

    def answer(self, card):
        """Passes as often as the recall model expects, with the lapses spread evenly."""
        self.clock.shift(SECONDS_PER_ANSWER)
        recall = recall_now(mind_of(self.learner).model, card, to_ms(timezone.now())) or 0.8
        passed, self.luck = divmod(self.luck + recall, 1)
        return answer_card(
            learner=self.learner,
            card_id=card.pk,
            answer_id=uuid4(),
            grade=Grade.GOOD if passed else Grade.AGAIN,
            duration_ms=SECONDS_PER_ANSWER * 1000,
            now=timezone.now(),
        )

    def study(self, day):
        self.wake(day)
        answers = []
        while cards := self.coming():
            answers += map(self.answer, cards)
        return Day(answers)


class Day:
    def __init__(self, answers):
        self.answers = answers
        self.minutes = len(answers) * SECONDS_PER_ANSWER / 60
        self.new = Counter(a.card.deck.name for a in answers if a.phase == Phase.NEW)


@pytest.fixture
def term(learner, time_machine):
    return Term(learner, time_machine)
