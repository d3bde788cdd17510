"""Sums over cards. Any card's share can be added or taken away, which keeps stored sums current."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from flashcards.days import DAY_MS
from flashcards.leitner import BOXES
from flashcards.memory import RecallModel
from flashcards.memory.log import Floats, Ints
from flashcards.stats.traces import Traces, passed, ranges

ANSWERS, SECONDS, REVIEWS, PASSES = range(4)
# Answers that moved a card out of each box. Box 0 holds the new cards.
ROSE = slice(4, 4 + BOXES + 1)
FELL = slice(ROSE.stop, ROSE.stop + BOXES + 1)
COLUMNS = FELL.stop

# Each pairs with every instant, so this bounds the memory that a sum takes.
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Activity:
    """A row of the columns above for each of `days`, which may repeat."""

    days: Ints
    table: Floats

    @classmethod
    def of(cls, traces: Traces) -> Self:
        rows = traces.rows.compress(traces.rows["grade"] > 0)
        if not len(rows):
            return cls(np.zeros(0, np.int64), np.zeros((0, COLUMNS)))
        first = int(rows["day"].min())
        offset = rows["day"] - first
        studied = np.bincount(offset) > 0
        day, count = (studied.cumsum() - 1)[offset], int(studied.sum())
        before, after = rows["box_before"], rows["box"]
        moves = day * COLUMNS + np.where(after > before, ROSE.start, FELL.start) + before
        moved = np.bincount(moves[after != before], minlength=count * COLUMNS)
        table = moved.astype(np.float64).reshape(count, COLUMNS)
        for column, weights in enumerate([None, rows["seconds"], rows["spaced"], passed(rows)]):
            table[:, column] = np.bincount(day, weights)
        return cls(first + np.flatnonzero(studied), table)

    def __add__(self, other: Self) -> Self:
        return type(self)(np.append(self.days, other.days), np.vstack([self.table, other.table]))

    def __neg__(self) -> Self:
        return type(self)(self.days, -self.table)

    def by_day(self, column: int, first: int, last: int) -> Floats:
        within = (self.days >= first) & (self.days <= last)
        sums = np.bincount(self.days[within] - first, self.table[within, column], last - first + 1)
        return sums.astype(np.float64)

    def since(self, first: int) -> Floats:
        return np.asarray(self.table[self.days >= first].sum(axis=0))


def seen_and_known(model: RecallModel, traces: Traces, instants_ms: Ints) -> Floats:
    """For each of the rising instants: the cards seen by then, and the sum of their recall."""
    sums = np.zeros((len(instants_ms), 2))
    if not len(traces.rows) or not len(instants_ms):
        return sums
    time_ms, strength = traces.rows["time_ms"], traces.rows["strength"]
    first = np.searchsorted(instants_ms, time_ms, side="right")
    beyond = np.roll(first, -1)
    beyond[traces.cards["first_row"] + traces.cards["rows"] - 1] = len(instants_ms)
    standing = np.flatnonzero((beyond > first) & (strength > 0))
    for start in range(0, len(standing), _ROWS_AT_ONCE):
        part = standing[start : start + _ROWS_AT_ONCE]
        lengths = beyond[part] - first[part]
        instant = ranges(first[part], lengths)
        delay_days = (instants_ms[instant] - time_ms[part].repeat(lengths)) / DAY_MS
        recall = model.recall(strength[part].astype(np.float64).repeat(lengths), delay_days)
        sums[:, 0] += np.bincount(instant, minlength=len(sums))
        sums[:, 1] += np.bincount(instant, recall, len(sums))
    return sums
