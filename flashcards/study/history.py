"""From entries of the review log to the history that the recall model reads."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from flashcards.bulk import numeric_columns
from flashcards.days import DAY_MS
from flashcards.memory import ReviewLog
from flashcards.memory.log import UNKNOWN, Floats, Ints
from flashcards.models import Card, Phase, Review

Kind = Review.Kind
_SHAPES_MEMORY = [*Review.ANSWERS, Kind.RESET, Kind.IMPORTED]
# For a card that arrives in the middle of its learning steps, with no interval yet.
_SHORTEST_SEED_DAYS = 0.1


@dataclass(frozen=True)
class Entries:
    """Columns of `Review` in any order of rows, with NaN where one is empty."""

    card: Floats
    time_ms: Floats
    kind: Floats
    grade: Floats
    duration_ms: Floats
    phase: Floats
    next_phase: Floats
    due_ms: Floats
    source_interval: Floats
    source_last_interval: Floats

    def __getitem__(self, rows: Ints) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


def load_history(entries: QuerySet[Review], cards: QuerySet[Card]) -> ReviewLog:
    """A card that no longer exists still teaches the model, under a negative id."""
    card = Coalesce("card", -2 - Coalesce("former_card", 0))
    columns = [card, *(column.name for column in fields(Entries)[1:])]
    rows = numeric_columns(entries.filter(kind__in=_SHAPES_MEMORY).order_by("time_ms"), *columns)
    about = numeric_columns(cards, "pk", "note", "deck", "pooled_difficulty")
    (ids, notes, decks), pooled = about[:3].astype(np.int64), about[3]
    log = as_history(Entries(*rows), card_ids=ids, note_ids=notes, deck_ids=decks)
    if not pooled.any():
        return log
    place = _look_up(log.card, ids, np.arange(len(ids)))
    return replace(log, pooled_difficulty=np.where(place == UNKNOWN, 0, pooled[place]))


def as_history(entries: Entries, *, card_ids: Ints, note_ids: Ints, deck_ids: Ints) -> ReviewLog:
    """Answers, resets, and a seed for each card that was known before its history begins."""
    relevant = np.flatnonzero(np.isin(entries.kind, _SHAPES_MEMORY))
    log = entries[relevant[np.lexsort((entries.time_ms[relevant], entries.card[relevant]))]]
    answer = np.isin(log.kind, Review.ANSWERS) & (log.grade > 0)
    imported = log.kind == Kind.IMPORTED
    reset = (log.kind == Kind.RESET) | (imported & (log.next_phase == Phase.NEW))
    first = np.diff(log.card, prepend=np.nan) != 0
    unseen = first | np.roll(reset, 1)

    midway = answer & (log.phase == Phase.REVIEW) & (log.source_last_interval > 0)
    seeded = np.flatnonzero(unseen & (midway | (imported & ~reset)))
    seed_days = np.where(midway, log.source_last_interval, log.source_interval)[seeded]
    seed_days = np.fmax(seed_days, _SHORTEST_SEED_DAYS)
    seed_ms = np.where(midway, log.time_ms, log.due_ms)[seeded] - seed_days * DAY_MS
    not_before = np.where(first, 0, np.roll(log.time_ms, 1))[seeded]
    seed_ms = np.fmax(np.fmin(seed_ms, log.time_ms[seeded]), not_before)

    kept = np.flatnonzero(answer | (reset & ~unseen))
    source = np.concatenate([seeded, kept])
    time_ms = np.concatenate([seed_ms, log.time_ms[kept]])
    order = np.lexsort((source, time_ms))
    no_answer = np.zeros(len(seeded))
    card = log.card[source[order]].astype(np.int64)
    return ReviewLog.of(
        card=card,
        time_ms=time_ms[order],
        grade=np.concatenate([no_answer, (log.grade * answer)[kept]])[order],
        duration_ms=np.concatenate([no_answer + np.nan, log.duration_ms[kept]])[order],
        note=_look_up(card, card_ids, note_ids),
        deck=_look_up(card, card_ids, deck_ids),
        seed_days=np.concatenate([seed_days, np.full(len(kept), np.nan)])[order],
    )


def _look_up(wanted: Ints, keys: Ints, values: Ints) -> Ints:
    if not len(keys):
        return np.full(len(wanted), UNKNOWN)
    order = np.argsort(keys)
    found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, values[found], UNKNOWN)
