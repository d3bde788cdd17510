"""A log with the strength that each entry left, grouped so that any cards can be cut out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from flashcards.bulk import numeric_columns
from flashcards.leitner import box_of
from flashcards.leitner.costs import SAME_SITTING_SECONDS
from flashcards.memory import Grade, RecallModel, ReviewLog
from flashcards.memory.log import Bools, Ints
from flashcards.models import Review
from flashcards.stats.itinerary import Itinerary

type Records = NDArray[np.void]

ROW = np.dtype(
    [
        ("time_ms", "i8"),
        ("day", "i4"),
        ("seconds", "f4"),
        # From this row until the card's next; 0 while the card is new.
        ("strength", "f4"),
        ("grade", "u1"),
        ("box_before", "u1"),
        ("box", "u1"),
        # An answer to a card seen in an earlier sitting: these are what a pass rate counts.
        ("spaced", "?"),
    ]
)
CARD = np.dtype(
    [
        ("id", "i8"),
        ("note", "i8"),
        ("last_ms", "i8"),
        ("first_row", "i4"),
        ("rows", "i4"),
        ("reviews", "i4"),
        ("passes", "i4"),
        ("strength", "f8"),
    ]
)


@dataclass(frozen=True)
class Traces:
    """`cards` by rising id, and each card's `rows` together."""

    cards: Records
    rows: Records

    def __getitem__(self, chosen: Bools) -> Self:
        cards = self.cards.take(np.flatnonzero(chosen))
        rows = self.rows.take(ranges(cards["first_row"], cards["rows"]))
        cards["first_row"] = cards["rows"].cumsum() - cards["rows"]
        return type(self)(cards, rows)

    def among(self, card_ids: Ints) -> Bools:
        chosen = np.zeros(len(self.cards), np.bool_)
        if len(chosen):
            card_ids = np.sort(card_ids)
            found = np.searchsorted(self._ids, card_ids).clip(max=len(chosen) - 1)
            chosen[found[self._ids[found] == card_ids]] = True
        return chosen

    @cached_property
    def remembered(self) -> Bools:
        return np.asarray(self.cards["strength"] > 0)

    @cached_property
    def _ids(self) -> Ints:
        return np.ascontiguousarray(self.cards["id"])

    def dated(self, itinerary: Itinerary) -> Self:
        rows = self.rows.copy()
        rows["day"] = itinerary.days_of(rows["time_ms"])
        return replace(self, rows=rows)


NO_TRACES = Traces(np.zeros(0, CARD), np.zeros(0, ROW))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    shifts: Ints = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return shifts + np.arange(len(shifts))


def joined(*parts: Records) -> Records:
    # As bytes, since numpy would copy records one field at a time.
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def load_practice(entries: QuerySet[Review]) -> ReviewLog:
    practice = entries.filter(kind=Review.Kind.PRACTICE).order_by("time_ms")
    card = Coalesce("card", -2 - Coalesce("former_card", 0))
    return ReviewLog.of(*numeric_columns(practice, card, "time_ms", "grade", "duration_ms"))


def trace(
    model: RecallModel, history: ReviewLog, practice: ReviewLog, itinerary: Itinerary
) -> Traces:
    """Practice comes first in a card's rows, with no strength: it is work, but shapes nothing."""

    def column(name: str) -> NDArray[np.float64]:
        both = np.concatenate([getattr(practice, name), getattr(history, name)])
        return np.asarray(both[order])

    card = np.concatenate([practice.card, history.card])
    if not len(card):
        return NO_TRACES
    order = np.argsort(card, kind="stable")
    ids, first_row, counts = np.unique(card[order], return_index=True, return_counts=True)
    strength_after = model.replay(history, rows=True).strength_after
    strength = np.concatenate([np.zeros(len(practice)), strength_after])[order]

    rows = np.zeros(len(card), ROW)
    rows["time_ms"], rows["grade"], rows["strength"] = column("time_ms"), column("grade"), strength
    rows["seconds"] = np.nan_to_num(column("duration_ms")) / 1000
    rows["box"] = box_of(strength) * (strength > 0)
    rows["box_before"] = np.roll(rows["box"], 1)
    rows["box_before"][first_row] = 0
    rested = np.diff(rows["time_ms"], prepend=0) >= 1000 * SAME_SITTING_SECONDS
    rows["spaced"] = rested & (rows["box_before"] > 0) & (rows["grade"] > 0)

    cards, last_row = np.zeros(len(ids), CARD), first_row + counts - 1
    cards["id"], cards["first_row"], cards["rows"] = ids, first_row, counts
    cards["note"], cards["strength"] = column("note")[last_row], strength[last_row]
    cards["last_ms"] = rows["time_ms"][last_row]
    cards["reviews"] = np.add.reduceat(rows["spaced"], first_row, dtype=np.int32)
    cards["passes"] = np.add.reduceat(passed(rows), first_row, dtype=np.int32)
    return Traces(cards, rows).dated(itinerary)


def passed(rows: Records) -> Bools:
    return np.asarray(rows["spaced"] & (rows["grade"] > Grade.AGAIN))
