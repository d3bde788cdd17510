"""The graph as it is stored and searched: cells of a few hundred like notes, and their directory.

A search reads only the cells nearest to its query, and an edit rewrites only those that it moves.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.related.core.space import Space
from recommender.vectors import Bytes, Ids, Vectors

type Numbers = NDArray[np.int16]


@dataclass(frozen=True)
class Cell:
    ids: Ids
    # X̂ as `Space.directions` gives it, once each row is multiplied by its scale.
    rows: Bytes
    scales: Vectors
    # How like its nearest notes each one is.
    crowding: Vectors
    # Each note's edges to hubs, as in a CSR matrix.
    edge_starts: Ids
    edge_hubs: Ids
    edge_weights: Vectors

    def hubs(self, place: int) -> dict[int, float]:
        span = slice(*self.edge_starts[place : place + 2])
        return dict(
            zip(self.edge_hubs[span].tolist(), self.edge_weights[span].tolist(), strict=True)
        )


@dataclass(frozen=True)
class Topics:
    """A topic keeps its number from one build to the next."""

    numbers: Numbers
    centres: Vectors
    words: list[list[str]]


@dataclass(frozen=True)
class Decks:
    ids: Ids
    rows: Bytes
    # How many of a deck's notes are in each topic, by the topic's number.
    topic_counts: NDArray[np.int32]


@dataclass(frozen=True)
class Directory:
    # Ascending, with the cell and the topic of each.
    ids: Ids
    cells: Numbers
    topic_of: Numbers
    centres: Vectors
    sizes: Ids
    topics: Topics
    decks: Decks
    # Edges between notes: a row of two ids for each weight.
    links: Ids
    link_weights: Vectors

    def cell_of(self, note_id: int) -> int | None:
        at = np.searchsorted(self.ids, note_id)
        return int(self.cells[at]) if at < len(self.ids) and self.ids[at] == note_id else None


@dataclass(frozen=True)
class Index:
    space: Space
    directory: Directory
    read_cells: Callable[[list[int]], list[Cell]]


def nearest_cells(centres: Vectors, sizes: Ids, row: Vectors, notes: int) -> list[int]:
    """Nearest first, until they hold that many notes."""
    order = np.argsort(-(centres @ row), kind="stable")
    enough = np.searchsorted(np.cumsum(sizes[order]), notes) + 1
    return [number for number in order[:enough].tolist() if sizes[number]]
