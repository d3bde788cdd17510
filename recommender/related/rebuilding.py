"""Building a learner's graph afresh, in short steps. The old one serves until the last."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from flashcards.bulk import chunks
from flashcards.library.watching import connections_of
from flashcards.models import Learner
from flashcards.steps import retold
from recommender.edits import latest_edit
from recommender.models.related import GraphPiece, StoredGraph
from recommender.related.core.building import Steps, build
from recommender.related.core.graph import Graph
from recommender.related.core.records import Kind, Notes
from recommender.related.reading import (
    read_hubs,
    read_meanings,
    read_notes,
    read_verdicts,
    texts_in,
)
from recommender.related.shelf import Contents, consult, with_cells, write_piece
from recommender.related.workbench import cells_to_store, keep_graph, record_pairs
from recommender.vectors import Bytes

_NOTES_PER_STEP = 2000
_CELLS_PER_STEP = 8
_MOST_CONNECTIONS_EACH = 12


def rebuild_graph(learner: Learner) -> Generator[tuple[float, str], None, bool]:
    """Returns whether any note still lacks its embedding."""
    return retold(_rebuild(learner), lambda share: (share, _("Finding related cards")))


def _rebuild(learner: Learner) -> Steps[bool]:
    through = latest_edit(learner)
    learner.refresh_from_db(fields=["published_batch"])
    texts, hubs, meanings = dict[int, str](), dict[int, list[int]](), dict[int, Bytes]()
    ids = sorted(learner.notes.values_list("pk", flat=True))
    for part in chunks(ids, _NOTES_PER_STEP):
        written = read_notes(learner, part)
        texts |= (read := texts_in(written))
        hubs |= read_hubs(learner, written)
        meanings |= read_meanings(learner, read)
        yield 0.2 * len(texts) / len(ids)
    if not texts:
        StoredGraph.objects.filter(owner=learner).delete()
        yield from _at_the_end(record_pairs(learner, [], {}, instead_of=None))
        yield from _at_the_end(_delete(learner.graph_pieces.values_list("pk", flat=True)))
        return False

    labels = _connect(learner, hubs)
    embedded, with_text = len(meanings), sum(map(bool, texts.values()))
    # Until most notes have an embedding, the few that do would crowd out the rest.
    readable = sum(bool(row.any()) for row in meanings.values())
    usable = embedded > with_text / 2 and readable > with_text / 10
    matrix = _stacked(texts, meanings if usable else {})
    del meanings
    notes = Notes(list(texts), list(texts.values()), [hubs[pk] for pk in texts], matrix)
    before = consult(learner, lambda shelved: shelved.index.directory)
    building = build(notes, read_verdicts(learner), before)
    graph, pairs = yield from retold(building, lambda share: 0.2 + 0.65 * share)

    contents = yield from _write_cells(learner, graph, labels)
    yield from _at_the_end(record_pairs(learner, pairs, read_verdicts(learner), instead_of=None))
    with transaction.atomic():
        learner.lock()
        stamp = UUID(write_piece(learner, contents))
        model = settings.EMBEDDING_MODEL if matrix.size else ""
        counts = {"notes": with_text, "embedded": embedded}
        StoredGraph(owner=learner, contents=stamp, through=through, model=model, **counts).save()
        kept = {stamp.hex, *contents.stamps}
        pieces = learner.graph_pieces.values_list("pk", flat=True)
        superseded = [piece for piece in pieces if piece.hex not in kept]
    keep_graph(learner, stamp, graph)
    yield from _at_the_end(_delete(superseded))
    return embedded < with_text


def _connect(learner: Learner, hubs: dict[int, list[int]]) -> dict[int, str]:
    """Joins notes to the events and people that other apps offer, and returns their names."""
    labels, joined = {}, defaultdict[int, set[int]](set)
    for connection in connections_of(learner):
        key = Kind[connection.kind.upper()].key(connection.key)
        for pk in hubs.keys() & set(connection.note_ids):
            if len(joined[pk]) < _MOST_CONNECTIONS_EACH:
                joined[pk].add(key)
                labels[key] = connection.label
    for pk, keys in joined.items():
        hubs[pk] += keys
    return labels


def _stacked(texts: dict[int, str], meanings: dict[int, Bytes]) -> Bytes:
    blank = np.zeros_like(next(iter(meanings.values()), np.zeros(0, np.int8)))
    return np.array([meanings.get(pk, blank) for pk in texts])


def _write_cells(learner: Learner, graph: Graph, labels: dict[int, str]) -> Steps[Contents]:
    count = len(graph.centres)
    unwritten = [""] * count
    space = write_piece(learner, graph.space)
    contents = Contents(graph.directory(), labels, space, unwritten, unwritten)
    for numbers in chunks(range(count), _CELLS_PER_STEP):
        cells = cells_to_store(graph, numbers)
        with transaction.atomic():
            contents = with_cells(learner, contents, cells)
        yield 0.85 + 0.1 * numbers[-1] / count
    return contents


def _delete(stamps: Iterable[UUID]) -> Iterator[None]:
    for part in chunks(list(stamps), 8 * _CELLS_PER_STEP):
        GraphPiece.objects.filter(pk__in=part).delete()
        yield


def _at_the_end(steps: Iterator[None]) -> Iterator[float]:
    return (0.95 for _step in steps)
