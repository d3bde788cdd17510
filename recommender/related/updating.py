"""Taking a learner's latest edits into their graph, by rank-one steps."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction

from flashcards.models import Learner
from recommender.edits import MOST_LISTED, edits_since
from recommender.embedding import ModelUnavailable
from recommender.meanings import embed_notes
from recommender.models.related import GraphPiece, StoredGraph
from recommender.related.core.graph import Graph
from recommender.related.core.likeness import Pair
from recommender.related.core.records import Kind, kind_and_id
from recommender.related.reading import (
    read_hubs,
    read_meanings,
    read_notes,
    read_texts,
    read_verdicts,
    texts_in,
)
from recommender.related.shelf import read_contents, stored_graph, with_cells, write_piece
from recommender.related.workbench import cells_to_store, keep_graph, record_pairs, take_graph
from recommender.vectors import Bytes

_NOTES_PER_TURN = 8
# Words, weights, cells and topics are renewed once this share of the notes has been edited.
_STALE_SHARE = 0.2


@dataclass(frozen=True)
class Needs:
    another_turn: bool = False
    rebuilding: bool = False


def apply_edits(learner: Learner, *, embed: bool) -> Needs:
    stored = stored_graph(learner)
    if stored is None:
        return Needs(rebuilding=learner.notes.exists())
    logged = edits_since(learner, stored.through)
    # Each note by its last edit. A change too large to list has asked for a rebuild itself.
    latest = {pk: cursor for cursor, pk in logged if pk is not None}
    if not latest:
        return Needs()
    if len(latest) > 4 * MOST_LISTED or stored.model not in ("", settings.EMBEDDING_MODEL):
        return Needs(rebuilding=True)
    ids = sorted(latest, key=latest.__getitem__)[:_NOTES_PER_TURN]

    graph = take_graph(learner, stored.contents)
    pairs = _edit(learner, graph, ids, embed=embed)
    edits = stored.edits + len(ids)
    if not _store(stored, graph, through=latest[ids[-1]], edits=edits, pairs=pairs, edited=ids):
        return Needs(another_turn=True)
    return Needs(len(latest) > len(ids), rebuilding=edits > _STALE_SHARE * stored.notes)


def _edit(learner: Learner, graph: Graph, ids: list[int], *, embed: bool) -> list[Pair]:
    notes = read_notes(learner, ids)
    texts, hubs = texts_in(notes), read_hubs(learner, notes)
    meanings, blank = _meanings(learner, texts, embed), np.zeros(len(graph.space.centre), np.int8)
    for pk in ids:
        if pk not in notes:
            graph.remove(pk)
            continue
        meaning = meanings.get(pk, blank) if len(blank) else blank
        # Events and people come with a rebuild, and stay until the next.
        offered = [k for k in graph.hubs_of(pk) if kind_and_id(k)[0] in (Kind.EVENT, Kind.PERSON)]
        graph.put(pk, graph.space.attributes([texts[pk]], meaning[None])[0], hubs[pk] + offered)
    graph.follow(read_verdicts(learner))
    texts_of = partial(read_texts, learner)
    return [pair for pk in notes for pair in graph.compare(np.array([graph.node_of[pk]]), texts_of)]


def _meanings(learner: Learner, texts: dict[int, str], embed: bool) -> dict[int, Bytes]:
    known = read_meanings(learner, texts)
    lacking = {pk: text for pk, text in texts.items() if text and pk not in known}
    if embed and lacking:
        # The next rebuild notices what is missing.
        with suppress(ModelUnavailable):
            embed_notes(learner, lacking)
            known |= read_meanings(learner, lacking)
    return known


def _store(
    stored: StoredGraph,
    graph: Graph,
    *,
    through: int,
    edits: int,
    pairs: list[Pair],
    edited: list[int],
) -> bool:
    """False if a rebuild has replaced the graph since it was read."""
    learner, before = stored.owner, read_contents(stored.contents)
    cells, directory = cells_to_store(graph, graph.take_changed_cells()), graph.directory()
    with transaction.atomic():
        learner.lock()
        row = StoredGraph.objects.filter(pk=stored.pk, contents=stored.contents)
        if not row.exists():
            return False
        contents = with_cells(learner, replace(before, directory=directory), cells)
        stamp = UUID(write_piece(learner, contents))
        row.update(contents=stamp, through=through, edits=edits)
        superseded = {stored.contents.hex, *(before.stamps - contents.stamps)}
        GraphPiece.objects.filter(pk__in=superseded).delete()
        list(record_pairs(learner, pairs, read_verdicts(learner), instead_of=edited))
    keep_graph(learner, stamp, graph)
    return True
