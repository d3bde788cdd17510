"""A learner's history as plain arrays."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]

DAY_SECONDS = 86_400
DAY_MS = 1000 * DAY_SECONDS
UNKNOWN = -1


class Grade(IntEnum):
    AGAIN = 1
    HARD = 2
    GOOD = 3
    EASY = 4


@dataclass(frozen=True, eq=False)
class ReviewLog:
    """Equal-length arrays in time order. Ids are any int64, or -1 for an unknown note or deck.

    A row with grade 0 is not an answer. If its `seed_days` is NaN the card is reset to new;
    otherwise the card arrives without earlier history, and was given that interval at that time.
    """

    card: Ints
    time_ms: Ints
    grade: Ints
    duration_ms: Floats
    note: Ints
    deck: Ints
    seed_days: Floats
    pooled_difficulty: Floats

    def __post_init__(self) -> None:
        if len({len(getattr(self, column.name)) for column in fields(self)}) > 1:
            raise ValueError("The columns of a review log must be equally long.")
        if np.any(np.diff(self.time_ms) < 0):
            raise ValueError("A review log must be in time order.")
        if np.any((self.grade < 0) | (self.grade > Grade.EASY)):
            raise ValueError("Grades run from 1 to 4, with 0 for a row that is not an answer.")

    @classmethod
    def of(
        cls,
        card: ArrayLike,
        time_ms: ArrayLike,
        grade: ArrayLike,
        duration_ms: ArrayLike = np.nan,
        note: ArrayLike = UNKNOWN,
        deck: ArrayLike = UNKNOWN,
        seed_days: ArrayLike = np.nan,
        pooled_difficulty: ArrayLike = 0.0,
    ) -> Self:
        """Build a log from lists or scalars, with the optional columns unknown."""
        shape = np.shape(time_ms)

        def ints(values: ArrayLike) -> Ints:
            return np.broadcast_to(np.asarray(values, dtype=np.int64), shape)

        def floats(values: ArrayLike) -> Floats:
            return np.broadcast_to(np.asarray(values, dtype=np.float64), shape)

        return cls(
            card=ints(card),
            time_ms=ints(time_ms),
            grade=ints(grade),
            duration_ms=floats(duration_ms),
            note=ints(note),
            deck=ints(deck),
            seed_days=floats(seed_days),
            pooled_difficulty=floats(pooled_difficulty),
        )

    def __len__(self) -> int:
        return len(self.card)

    def __getitem__(self, rows: slice | Ints | Bools) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))
