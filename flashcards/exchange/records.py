"""Plain records between files and the database.

Ids are the file's own and only tie its records together. Times are epoch milliseconds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flashcards.exchange.problems import Notices

FIELD_SEPARATOR = "\x1f"
DEFAULT_DECK = "Default"
DAY_MS = 86_400_000

type Json = dict[str, Any]


class Phase(IntEnum):
    NEW = 0
    LEARNING = 1
    REVIEW = 2
    RELEARNING = 3


class Event(IntEnum):
    """What a row of history records."""

    ANSWER = 0
    PRACTICE = 1
    RESET = 2
    RESCHEDULE = 3


@dataclass
class NoteTypeRecord:
    id: int
    name: str
    kind: str
    fields: list[Json]
    templates: list[Json]
    css: str = ""
    sort_field: int = 0
    options: Json = field(default_factory=dict)
    modified_ms: int = 0


@dataclass
class DeckRecord:
    id: int
    name: str
    description: str = ""
    pass_rate: float | None = None
    """The share of reviews that the learner wants to pass: Anki's "desired retention"."""
    options: Json = field(default_factory=dict)


class NoteRecord(NamedTuple):
    id: int
    guid: str
    note_type_id: int
    fields: str
    tags: str
    """Separated by spaces."""
    created_ms: int
    modified_ms: int


class CardRecord(NamedTuple):
    id: int
    note_id: int
    deck_id: int
    ordinal: int
    phase: int = Phase.NEW
    position: int = 0
    due_ms: int | None = None
    """Set for a card that is due at a moment."""
    due_day: int | None = None
    """Set for a card that is due on a date, in days since 1970-01-01."""
    suspended: int = 0
    buried: int = 0
    flag: int = 0
    interval_days: int = 0
    reps: int = 0
    lapses: int = 0
    ease: int = 0
    steps_left: int = 0
    data: str = ""
    """Anki's own JSON about the card, such as its FSRS state."""


# The last four columns keep Anki's units, so that an export can give them back unchanged.
REVIEW = np.dtype(
    [
        ("time_ms", "i8"),
        ("card_id", "i8"),
        ("event", "i1"),
        ("grade", "i1"),
        ("duration_ms", "i4"),
        ("interval", "i4"),
        ("last_interval", "i4"),
        ("factor", "i4"),
        ("type", "i1"),
    ]
)
type Reviews = NDArray[np.void]


class MediaRecord(NamedTuple):
    name: str
    chunks: Callable[[], Iterator[bytes]]


@dataclass
class Collection:
    note_types: list[NoteTypeRecord] = field(default_factory=list)
    decks: list[DeckRecord] = field(default_factory=list)
    notes: list[NoteRecord] = field(default_factory=list)
    cards: list[CardRecord] = field(default_factory=list)
    reviews: Reviews = field(default_factory=lambda: np.empty(0, REVIEW))
    media: list[MediaRecord] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)
