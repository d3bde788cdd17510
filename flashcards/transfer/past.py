"""What a file's history makes of its cards. It needs no database, so it can run beside one."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any

import numpy as np

from flashcards.days import Calendar
from flashcards.exchange.records import CardRecord, Reviews
from flashcards.memory import RecallModel
from flashcards.models import Review
from flashcards.study.history import Entries, as_history
from flashcards.study.memories import replayed_columns
from flashcards.transfer.history import NO_CARD, History

EPOCH_DAY = date(1970, 1, 1).toordinal()


@dataclass
class Past:
    """By each card's index in the file."""

    history: History
    has_progress: list[bool]
    due_ms: list[int | None]
    arrival_ms: list[int]
    """When the card's state is logged: now, yet after all of its history."""
    memories: dict[int, tuple[Any, ...]]


def read_past(
    cards: list[CardRecord], reviews: Reviews, model: RecallModel, calendar: Calendar, now_ms: int
) -> Past:
    history = History.of(reviews, np.array([card.id for card in cards], np.int64))
    last_ms = history.last_ms(len(cards))
    due_on = cache(lambda day: calendar.due_ms(day + EPOCH_DAY))
    past = Past(
        history,
        has_progress=[
            bool(c.phase or c.reps or ms) for c, ms in zip(cards, last_ms.tolist(), strict=True)
        ],
        due_ms=[card.due_ms if card.due_day is None else due_on(card.due_day) for card in cards],
        arrival_ms=np.maximum(last_ms + 1, now_ms).tolist(),
        memories={},
    )
    if any(past.has_progress):
        none = np.empty(0, np.int64)
        log = as_history(_entries(cards, past), card_ids=none, note_ids=none, deck_ids=none)
        # A memory depends on which cards share a note or a deck, not on their ids.
        note, deck = np.array([(card.note_id, card.deck_id) for card in cards]).T
        log = replace(log, note=note[log.card], deck=deck[log.card])
        past.memories = replayed_columns(model, model.replay(log))
    return past


def _entries(cards: list[CardRecord], past: Past) -> Entries:
    """Those that the log is about to get: the history, and the state that each card came in."""
    history = past.history.only(past.history.card != NO_CARD)
    reviews, arrived = history.reviews, np.flatnonzero(past.has_progress)
    phases = np.array([card.phase for card in cards])[arrived]
    intervals = np.array([card.interval_days for card in cards])[arrived]

    def column(logged: Any, on_arrival: Any) -> Any:
        values = np.empty(len(reviews) + len(arrived))
        values[: len(reviews)], values[len(reviews) :] = logged, on_arrival
        return values

    return Entries(
        card=column(history.card, arrived),
        time_ms=column(reviews["time_ms"], np.array(past.arrival_ms)[arrived]),
        kind=column(history.kind, Review.Kind.IMPORTED),
        grade=column(reviews["grade"], 0),
        duration_ms=column(reviews["duration_ms"], np.nan),
        phase=column(history.phase, phases),
        next_phase=column(np.nan, phases),
        due_ms=column(np.nan, np.array(past.due_ms, float)[arrived]),
        source_interval=column(reviews["interval"], intervals),
        source_last_interval=column(reviews["last_interval"], np.nan),
    )
