"""Just enough of a sparse matrix to serve a page, so that the web process never loads scipy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]
type Ints = NDArray[np.integer]
type Flags = NDArray[np.bool_]


def totals(places: Ints, amounts: Floats, size: int) -> Floats:
    # With nothing to add up, `bincount` gives integers.
    return np.bincount(places, amounts, size).astype(np.float64, copy=False)


def largest(values: Floats, count: int) -> Ints:
    """Their places, largest first; the earlier place wins a tie."""
    floor = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    places = np.flatnonzero(values >= floor)
    return places[np.argsort(-values[places], kind="stable")[:count]]


@dataclass(frozen=True)
class Vector:
    places: Ints
    values: Floats


@dataclass(frozen=True)
class Sparse:
    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def of(cls, rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Sparse:
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(shape[0] + 1))
        return cls(
            starts, columns[order].astype(np.int32), values[order].astype(np.float32), shape[1]
        )

    @cached_property
    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def transposed(self) -> Sparse:
        return Sparse.of(self.columns, self.rows, self.values, (self.width, len(self)))

    def row(self, index: int) -> Vector:
        span = slice(self.starts[index], self.starts[index + 1])
        return Vector(self.columns[span], self.values[span])

    def entries_of(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where these rows' entries are, and for each entry which of `rows` it is in."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        offsets = np.repeat(self.starts[rows] - (np.cumsum(lengths) - lengths), lengths)
        return offsets + np.arange(len(offsets)), np.repeat(np.arange(len(rows)), lengths)

    def mix(self, weights: Vector) -> Floats:
        """The weighted sum of some rows."""
        entries, source = self.entries_of(weights.places)
        amounts = self.values[entries] * weights.values[source]
        return totals(self.columns[entries], amounts, self.width)
