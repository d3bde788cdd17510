"""Many rows to one INSERT, which takes half the time of one row each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

# Longer statements gain nothing, and SQLite refuses those with over 32,766 values.
VALUES_PER_STATEMENT = 8000

Rows = Iterable[Sequence[Any]] | np.ndarray


def insert_statements(
    head: str, row: str, rows: Rows, *, mark: str = "?"
) -> Iterator[tuple[str, list[Any]]]:
    """Statements and their values; `head` is "INSERT INTO t (a, b)" and `row` like "(?, 0)"."""
    width = row.count(mark)
    size = max(1, VALUES_PER_STATEMENT // width)
    for values in _flat_batches(rows, size):
        yield f"{head} VALUES {','.join([row] * (len(values) // width))}", values


def _flat_batches(rows: Rows, size: int) -> Iterator[list[Any]]:
    if isinstance(rows, np.ndarray):
        for start in range(0, len(rows), size):
            yield rows[start : start + size].ravel().tolist()
        return
    remaining = iter(rows)
    while values := list(chain.from_iterable(islice(remaining, size))):
        yield values
