"""The next cards to study, with what each button would do to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NotRequired, TypedDict

import numpy as np

from flashcards import leitner
from flashcards.bulk import rows_by_id
from flashcards.days import DAY_MS, to_ms
from flashcards.memory import Grade, RecallModel
from flashcards.models import Card, Deck, Learner, Note, NoteType
from flashcards.study.candidates import ordered_ids
from flashcards.study.memories import days_since_review, memories_of, mind_of
from flashcards.study.workload import Workload


class Outcome(TypedDict):
    """The card returns after `seconds`, within the sitting, or else after whole `days`."""

    grade: int
    phase: int
    seconds: int
    days: int
    # The box that it lands in, and its recall when it returns.
    box: int
    recall: float
    # What the buttons would do then, for a card that returns within the sitting.
    then: NotRequired[list[Outcome]]


@dataclass(frozen=True)
class Upcoming:
    card: Card
    # Both are None for a new card.
    recall: float | None
    box: int | None
    # From Again to Easy.
    outcomes: list[Outcome]


def next_cards(*, work: Workload, now: datetime, count: int, depth: int = 1) -> list[Upcoming]:
    ids = ordered_ids(work, now_ms=to_ms(now), count=count)
    return upcoming(work=work, card_ids=ids, now=now, depth=depth)


def upcoming(
    *, work: Workload, card_ids: Sequence[int], now: datetime, depth: int = 1
) -> list[Upcoming]:
    """These cards, as they will be at this time on the workload's day."""
    learner = work.learner
    cards = _whole_cards(learner, card_ids)
    if not cards:
        return []
    model = mind_of(learner).model
    shown_ms = to_ms(now) + (DAY_MS if work.before else 0)
    delays = [days_since_review(card, shown_ms) for card in cards]
    strengths = [card.strength or 0.0 for card in cards]
    recalls = model.recall(np.array(strengths), np.array(delays)).tolist()
    boxes = leitner.box_of(strengths).tolist()
    outcomes = _outcomes(work, model, cards, delays, depth)
    return [
        Upcoming(card, recall if card.strength else None, box if card.strength else None, options)
        for card, recall, box, options in zip(cards, recalls, boxes, outcomes, strict=True)
    ]


def _whole_cards(learner: Learner, card_ids: Sequence[int]) -> list[Card]:
    """With their notes, note types and decks, each of which is read once."""
    shown = "owner_id = %s AND batch <= %s AND deletion_id IS NULL"
    found = rows_by_id(Card, card_ids, shown, learner.pk, learner.published_batch)
    cards = [found[pk] for pk in card_ids if pk in found]
    notes = rows_by_id(Note, [card.note_id for card in cards])
    note_types = rows_by_id(NoteType, [note.note_type_id for note in notes.values()])
    decks = rows_by_id(Deck, [card.deck_id for card in cards])
    for note in notes.values():
        note.note_type = note_types[note.note_type_id]
    for card in cards:
        card.note, card.deck = notes[card.note_id], decks[card.deck_id]
    return cards


def _outcomes(
    work: Workload, model: RecallModel, cards: list[Card], delays: list[float], depth: int
) -> list[list[Outcome]]:
    """One round of the model for all cards, then one for each level of steps that they lead to."""
    exam_day = work.exams.days(cards)
    about = np.array([(c.pk, c.deck_id, exam_day.get(c.pk, leitner.NO_EXAM)) for c in cards])
    memories = memories_of(cards)
    phase, delay = np.array([card.phase for card in cards]), np.array(delays)
    roots: list[list[Outcome]] = [[] for _ in cards]
    level = roots
    for remaining in range(depth, 0, -1):
        after = leitner.after_each_grade(model, memories, delay)
        pk, deck, exam = about.T
        result = leitner.outcomes(
            work.plan, model, after, phase=phase, card=pk, deck=deck, today=work.day, exam_day=exam
        )
        phase, seconds, days = result.phase.ravel(), result.seconds.ravel(), result.days.ravel()
        strength, delay = model.strength(after), days + seconds * 1000 / DAY_MS
        columns = phase, seconds, days, leitner.box_of(strength), model.recall(strength, delay)
        flat = [
            Outcome(
                grade=Grade.AGAIN + row % 4, phase=p, seconds=s, days=d, box=b, recall=round(r, 3)
            )
            for row, (p, s, d, b, r) in enumerate(zip(*(c.tolist() for c in columns), strict=True))
        ]
        for row, outcome in enumerate(flat):
            level[row // 4].append(outcome)
        returning = np.flatnonzero(seconds > 0)
        if remaining == 1 or not len(returning):
            break
        level = [flat[row].setdefault("then", []) for row in returning.tolist()]
        memories, phase, delay = after[returning], phase[returning], delay[returning]
        about = about[returning // 4]
    return roots
