"""Cairn's log as the history that Anki keeps."""

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from flashcards.bulk import numeric_columns
from flashcards.days import DAY_MS
from flashcards.exchange.anki import rows as anki
from flashcards.exchange.records import REVIEW, Reviews
from flashcards.models import Learner, Phase, Review
from flashcards.transfer.history import KIND_OF_EVENT, NO_CARD, SOURCE_COLUMNS, places_of

PLAIN_EASE = 2500
Kind = Review.Kind


def gather_history(learner: Learner, card_ids: dict[int, int], *, with_deleted: bool) -> Reviews:
    """The entries of these cards, under the ids that they map to. The writer needs no `event`."""
    entries = learner.reviews.filter(kind__in=[*KIND_OF_EVENT.values(), Kind.SPRINT])
    reviews: Reviews = np.concatenate(
        [
            _as_imported(entries.exclude(source_type=None)),
            _made_here(entries.filter(source_type=None)),
        ]
    )

    places = places_of(reviews["card_id"], np.fromiter(card_ids, np.int64))
    file_ids = np.fromiter([*card_ids.values(), 0], np.int64)[places]
    deleted = reviews["card_id"] < 0
    reviews["card_id"] = np.where(deleted, -1 - reviews["card_id"], file_ids)
    return reviews.compress((places != NO_CARD) | (deleted & with_deleted))


def _read(entries: QuerySet[Review], *more: str) -> tuple[Reviews, list[np.ndarray]]:
    """A deleted card has an id below zero."""
    card = Coalesce("card", -1 - Coalesce("former_card", 0))
    columns = numeric_columns(entries, card, "time_ms", "grade", "duration_ms", *more)
    reviews = np.zeros(columns.shape[1], REVIEW)
    for name, column in zip(("card_id", "time_ms", "grade", "duration_ms"), columns, strict=False):
        reviews[name] = np.nan_to_num(column)
    return reviews, list(np.nan_to_num(columns[4:]))


def _as_imported(entries: QuerySet[Review]) -> Reviews:
    reviews, kept = _read(entries, *SOURCE_COLUMNS)
    for name, column in zip(SOURCE_COLUMNS.values(), kept, strict=True):
        reviews[name] = column
    return reviews


def _made_here(entries: QuerySet[Review]) -> Reviews:
    reviews, (kind, phase, next_phase, due_ms) = _read(
        entries, "kind", "phase", "next_phase", "due_ms"
    )
    wait_ms = np.where(due_ms > 0, due_ms - reviews["time_ms"], 0).clip(0)
    days, seconds = (wait_ms / DAY_MS).round().clip(1), (wait_ms // 1000).clip(max=anki.INT32)
    reviews["interval"] = np.where(next_phase == Phase.REVIEW, days, -seconds)
    reviews["factor"] = np.where(np.isin(kind, (Kind.RESET, Kind.PRACTICE)), 0, PLAIN_EASE)
    reviews["type"] = np.select(
        [
            np.isin(kind, (Kind.RESET, Kind.RESCHEDULE)),
            kind == Kind.PRACTICE,
            phase == Phase.REVIEW,
            phase == Phase.RELEARNING,
        ],
        [anki.MANUAL_LOG, anki.FILTERED_LOG, anki.REVIEW_LOG, anki.RELEARNING_LOG],
        anki.LEARNING_LOG,
    )
    reviews = reviews[np.lexsort((reviews["time_ms"], reviews["card_id"]))]
    follows = np.flatnonzero(np.diff(reviews["card_id"]) == 0)
    reviews["last_interval"][follows + 1] = reviews["interval"][follows]
    return reviews
