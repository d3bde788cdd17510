"""Columns of numbers that grow a row at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.tags.core.posts import Indices


class Table:
    """Named columns of one length, with room to grow."""

    def __init__(self, **types: type) -> None:
        self._columns: dict[str, NDArray[Any]] = {n: np.zeros(0, kind) for n, kind in types.items()}
        self.size = 0

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self.size]

    def __setitem__(self, name: str, column: NDArray[Any]) -> None:
        self._columns[name] = column

    @property
    def column_names(self) -> list[str]:
        return list(self._columns)

    def extend(self, count: int, **values: Any) -> None:
        end = self.size + count
        for name, column in self._columns.items():
            if end > len(column):
                grown = np.zeros((end + end // 4 + 64, *column.shape[1:]), column.dtype)
                grown[: self.size] = column[: self.size]
                column = self._columns[name] = grown
            column[self.size : end] = values.get(name, 0)
        self.size = end


def spans(starts: Indices, end: int, chosen: Indices) -> tuple[Indices, Indices]:
    """For each entry of the chosen runs: which of them it is in, and its own index."""
    last = len(starts) - 1
    ends = np.where(chosen == last, end, starts[np.minimum(chosen + 1, last)])
    lengths = ends - starts[chosen]
    rows = np.repeat(np.arange(len(chosen)), lengths)
    return rows, np.arange(len(rows)) + (ends - np.cumsum(lengths))[rows]
