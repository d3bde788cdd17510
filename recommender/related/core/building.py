"""Making a graph in a batch, from notes or from its stored cells, in short steps."""

from collections.abc import Generator, Iterable
from itertools import chain
from typing import Any

import numpy as np

from flashcards.steps import finish, retold
from recommender.related.core.cells import Cell, Directory, Index, Topics
from recommender.related.core.clusters import find_cells, find_topics
from recommender.related.core.graph import (
    NO_CELL,
    SMOOTHING,
    Graph,
    Links,
    hub_weight,
    link_weights,
)
from recommender.related.core.likeness import Pair
from recommender.related.core.propagation import Propagation, adjacency, propagate
from recommender.related.core.records import Notes, Verdicts
from recommender.related.core.space import TEXTS_AT_ONCE, Space, fit_space
from recommender.vectors import Bytes, Ids, Vectors

type Steps[Result] = Generator[float, None, Result]
# For each edge: the place of its note, the key of its hub, and its weight.
type Edges = tuple[Ids, Ids, Vectors]


def _at[Result](share: float, steps: Generator[Any, None, Result]) -> Steps[Result]:
    return retold(steps, lambda _progress: share)


def represent(notes: Notes, verdicts: Verdicts, smoothing: float = SMOOTHING) -> Steps[Graph]:
    """The graph with all its weights renewed, and with no cells or topics yet."""
    space = yield from _at(0.05, fit_space(notes.texts, notes.meanings))
    attributes = np.zeros((len(notes.ids), space.width), np.int8)
    for start in range(0, len(attributes), TEXTS_AT_ONCE):
        part = slice(start, start + TEXTS_AT_ONCE)
        attributes[part] = space.attributes(notes.texts[part], notes.meanings[part])
        yield 0.1 + 0.15 * start / len(attributes)
    places = np.repeat(np.arange(len(notes.ids)), [len(hubs) for hubs in notes.hubs])
    hubs = np.fromiter(chain.from_iterable(notes.hubs), np.int64)
    _keys, which, degrees = np.unique(hubs, return_inverse=True, return_counts=True)
    edges = places, hubs, hub_weight(degrees)[which]
    links = link_weights(verdicts, set(notes.ids))
    solving = _solve(space, np.array(notes.ids, np.int64), attributes, edges, links, smoothing)
    # The solver makes a longer copy, and memory peaks soon after.
    del attributes
    return (yield from _at(0.3, solving))


def build(
    notes: Notes, verdicts: Verdicts, before: Directory | None = None
) -> Steps[tuple[Graph, list[Pair]]]:
    """The graph of at least one note, and its look-alikes."""
    graph = yield from represent(notes, verdicts)
    size, read = len(notes.ids), graph.representations
    graph.centres, graph.cells[:size] = yield from _at(0.4, find_cells(read, size))
    finding = find_topics(read, graph.keys[:size], notes.texts, graph.space, before)
    graph.topics, graph.topic_of[:size] = yield from _at(0.5, finding)
    texts = dict(zip(notes.ids, notes.texts, strict=True))
    pairs = {}
    for number in range(len(graph.centres)):
        for pair in graph.compare(graph.members(number), lambda _ids: texts):
            pairs[pair.first, pair.second] = pair
        yield 0.55 + 0.45 * number / len(graph.centres)
    return graph, list(pairs.values())


def restore(index: Index, attributes: Iterable[Bytes]) -> Graph:
    """The graph as it was stored, frozen weights included. `attributes` are those of each cell."""
    directory = index.directory
    cells = index.read_cells(list(range(len(directory.centres))))
    ids = np.concatenate([cell.ids for cell in cells])
    pairs = [(first, second) for first, second in directory.links.tolist()]
    links = dict(zip(pairs, directory.link_weights.tolist(), strict=True))
    rows = np.concatenate(list(attributes))
    graph = finish(_solve(index.space, ids, rows, _edges_in(cells), links, SMOOTHING))
    listed = np.searchsorted(directory.ids, ids)
    graph.cells[: len(ids)] = directory.cells[listed]
    graph.topic_of[: len(ids)] = directory.topic_of[listed]
    graph.crowding[: len(ids)] = np.concatenate([cell.crowding for cell in cells])
    graph.centres, graph.topics = directory.centres, directory.topics
    return graph


def index_of(graph: Graph) -> Index:
    """What a search would read if the graph were stored now."""
    cells = [graph.cell(number) for number in range(len(graph.centres))]
    return Index(graph.space, graph.directory(), lambda numbers: [cells[n] for n in numbers])


def _edges_in(cells: list[Cell]) -> Edges:
    counts = np.concatenate([np.diff(cell.edge_starts) for cell in cells])
    return (
        np.repeat(np.arange(len(counts)), counts),
        np.concatenate([cell.edge_hubs for cell in cells]),
        np.concatenate([cell.edge_weights for cell in cells]),
    )


def _solve(
    space: Space, ids: Ids, attributes: Bytes, edges: Edges, links: Links, smoothing: float
) -> Steps[Graph]:
    places, hubs, weights = edges
    hub_keys, hub_places = np.unique(hubs, return_inverse=True)
    keys = np.concatenate([ids, hub_keys])
    node_of = {key: node for node, key in enumerate(keys.tolist())}
    ends = np.array([[node_of[note] for note in pair] for pair in links], np.int64).reshape(-1, 2)
    matrix = adjacency(
        len(keys),
        np.concatenate([places, ends[:, 0]]),
        np.concatenate([len(ids) + hub_places, ends[:, 1]]),
        np.concatenate([weights, list(links.values())]),
    )
    attributes = np.pad(attributes, ((0, len(hub_keys)), (0, 0)))
    rows = np.zeros(attributes.shape, np.float32)
    for start in range(0, len(ids), TEXTS_AT_ONCE):
        part = slice(start, start + TEXTS_AT_ONCE)
        rows[part] = space.directions(attributes[part])
    yield from propagate(matrix, smoothing, rows, leaves=np.arange(len(keys)) < len(ids))
    no_centres = np.zeros((0, space.width), np.float32)
    return Graph(
        space=space,
        propagation=Propagation(matrix, smoothing, rows),
        node_of=node_of,
        links=links,
        keys=keys,
        attributes=attributes,
        cells=np.full(len(keys), NO_CELL, np.int16),
        topic_of=np.zeros(len(keys), np.int16),
        crowding=np.zeros(len(keys), np.float32),
        centres=no_centres,
        topics=Topics(np.zeros(0, np.int16), no_centres, []),
    )
