"""Stored graphs. The database holds them; each process keeps the pieces that it has read lately."""

from collections.abc import Callable, Iterable
from compression import zstd
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from uuid import UUID, uuid4

import msgspec
import numpy as np
from django.conf import settings

from flashcards.bulk import rows_where
from flashcards.models import Learner
from recommender.models.related import GraphPiece, StoredGraph
from recommender.related.core.cells import Cell, Decks, Directory, Index, Topics
from recommender.related.core.space import Space
from recommender.vectors import Bytes

# About 100 MB, which is every cell of 100,000 notes and more.
_CELLS_KEPT = 600
_LEARNERS_KEPT = 16
# Only long runs are worth compressing, such as the rarities of words that no note has.
_QUICKEST = -1


@dataclass(frozen=True)
class Contents:
    """The directory, and the stamps of the other pieces."""

    directory: Directory
    labels: dict[int, str]
    space: str
    cells: list[str]
    attributes: list[str]

    @property
    def stamps(self) -> set[str]:
        return {self.space, *self.cells, *self.attributes}

    def index(self, read_cell: Callable[[str], Cell]) -> Index:
        return Index(
            _space(self.space),
            self.directory,
            lambda numbers: [read_cell(self.cells[number]) for number in numbers],
        )


@dataclass(frozen=True)
class Shelved:
    index: Index
    # The names of events and people, by their keys.
    labels: dict[int, str]
    # Whether it holds embeddings that the present model's can be compared with.
    has_meanings: bool


def stored_graph(learner: Learner) -> StoredGraph | None:
    return next(iter(rows_where(StoredGraph, "owner_id = %s", learner.pk)), None)


def consult[Result](learner: Learner, use: Callable[[Shelved], Result]) -> Result | None:
    """None while the learner has no graph."""
    stored = stored_graph(learner)
    while stored:
        try:
            contents = read_contents(stored.contents)
            has_meanings = bool(stored.model) and stored.model == settings.EMBEDDING_MODEL
            return use(Shelved(contents.index(_kept_cell), contents.labels, has_meanings))
        except GraphPiece.DoesNotExist:
            # The worker has replaced a piece since the list of them was read.
            before, stored = stored, stored_graph(learner)
            if stored and stored.contents == before.contents:
                raise
    return None


def write_piece(learner: Learner, value: object) -> str:
    encoded = msgspec.msgpack.encode(value, enc_hook=_pack_array)
    content = zstd.compress(encoded, _QUICKEST)
    return GraphPiece.objects.create(stamp=uuid4(), owner=learner, content=content).stamp.hex


def with_cells(
    learner: Learner, contents: Contents, cells: Iterable[tuple[int, Cell, Bytes]]
) -> Contents:
    """Writes these cells with their attributes, in the place of those with their numbers."""
    stamps, attributes = list(contents.cells), list(contents.attributes)
    for number, cell, rows in cells:
        stamps[number], attributes[number] = write_piece(learner, cell), write_piece(learner, rows)
    return replace(contents, cells=stamps, attributes=attributes)


def read_piece(stamp: str) -> Any:
    found = rows_where(GraphPiece, "stamp = %s", stamp)
    if not found:
        raise GraphPiece.DoesNotExist
    return msgspec.msgpack.decode(zstd.decompress(found[0].content), ext_hook=_unpack_array)


def read_cell(stamp: str) -> Cell:
    return Cell(**read_piece(stamp))


_kept_cell = lru_cache(_CELLS_KEPT)(read_cell)


@lru_cache(_LEARNERS_KEPT)
def read_contents(stamp: UUID) -> Contents:
    contents = read_piece(stamp.hex)
    parts = contents.pop("directory")
    parts |= {"topics": Topics(**parts["topics"]), "decks": Decks(**parts["decks"])}
    return Contents(Directory(**parts), **contents)


@lru_cache(_LEARNERS_KEPT)
def _space(stamp: str) -> Space:
    return Space(**read_piece(stamp))


def _pack_array(array: Any) -> msgspec.msgpack.Ext:
    return msgspec.msgpack.Ext(
        1, msgspec.msgpack.encode([array.dtype.str, array.shape, array.tobytes()])
    )


def _unpack_array(code: int, packed: memoryview) -> Any:
    dtype, shape, content = msgspec.msgpack.decode(packed)
    return np.frombuffer(content, dtype).reshape(shape)
