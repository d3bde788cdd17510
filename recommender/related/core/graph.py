"""One learner's notes and hubs with their representations, edited online."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from recommender.related.core.cells import Cell, Decks, Directory, Numbers, Topics, nearest_cells
from recommender.related.core.clusters import MOST_TOPICS
from recommender.related.core.likeness import Pair, compare
from recommender.related.core.propagation import Propagation
from recommender.related.core.records import Kind, TextReader, Verdicts
from recommender.related.core.space import Space
from recommender.vectors import Bytes, Ids, Vectors, quantised

SMOOTHING = 1.0
NO_CELL = -1
_LINK_WEIGHT = 1.0
# I + λL stays positive definite while a node's negative weights add up to less than 1 / 2λ.
_PUSH_WEIGHT, _MOST_PUSHES = -0.1, 4
_SPARE_NODES = 256
_COMPARED_WITH = 1500
# A stored row is written again once it may be this far from the true one.
_NOTICEABLE = 0.02

type Links = dict[tuple[int, int], float]


def hub_weight(degree: Ids) -> Vectors:
    """Without this, a tag on half of the notes would make them all alike."""
    weights: Vectors = (degree**-0.5).astype(np.float32)
    return weights


def link_weights(verdicts: Verdicts, known: Collection[int]) -> Links:
    pushes = Counter[int]()
    weights: Links = {}
    for pair, related in reversed(list(verdicts.items())):
        if not all(note in known for note in pair):
            continue
        if related:
            weights[pair] = _LINK_WEIGHT
        elif max(pushes[note] for note in pair) < _MOST_PUSHES:
            pushes.update(pair)
            weights[pair] = float(np.float32(_PUSH_WEIGHT))
    return weights


@dataclass
class Graph:
    """Every array has a row for each node. Hubs, spare nodes and removed notes are in no cell."""

    space: Space
    propagation: Propagation
    node_of: dict[int, int]
    links: Links
    keys: Ids
    attributes: Bytes
    cells: Numbers
    topic_of: Numbers
    crowding: Vectors
    centres: Vectors
    topics: Topics
    _edited_cells: set[int] = field(default_factory=set)

    def representations(self, nodes: Ids) -> Vectors:
        rows = self.propagation.rows(nodes)
        # The meaning that reaches a note from its hubs alone would make it their twin.
        blank = ~self.space.has_meaning(self.attributes[nodes])
        rows[blank, self.space.word_width :] = 0
        return self.space.directions(rows)

    def hubs_of(self, note_id: int) -> list[int]:
        node = self.node_of.get(note_id)
        keys = [] if node is None else self.keys[list(self.propagation.neighbours(node))].tolist()
        return [key for key in keys if key >= Kind.TAG.key(0)]

    def put(self, note_id: int, attributes: Bytes, hubs: Collection[int]) -> None:
        """Add a note or change it. An edge keeps the weight that it was given when it was added."""
        node = self._set(note_id, attributes, hubs)
        row = self.representations(np.array([node]))[0]
        self.cells[node] = (self.centres @ row).argmax()
        self.topic_of[node] = self.topics.numbers[(self.topics.centres @ row).argmax()]
        self._edited_cells.add(int(self.cells[node]))

    def remove(self, note_id: int) -> None:
        if note_id in self.node_of:
            node = self._set(note_id, np.zeros(self.space.width, np.int8), [])
            self.cells[node] = NO_CELL

    def follow(self, verdicts: Verdicts) -> None:
        """Bring the edges between notes into line with what the learner has said."""
        judged = {note for pair in verdicts for note in pair} & self.node_of.keys()
        wanted = link_weights(verdicts, {n for n in judged if self.cells[self.node_of[n]] >= 0})
        # Removals go first, so that no note ever has too many negative edges.
        for links, others, sign in ((self.links, wanted, -1), (wanted, self.links, 1)):
            for (first, second), weight in links.items() - others.items():
                self.propagation.change_edge(
                    self.node_of[first], self.node_of[second], sign * weight
                )
        self.links = wanted

    def compare(self, nodes: Ids, texts_of: TextReader) -> list[Pair]:
        """Measures the crowding of notes that lie close together, and finds their look-alikes."""
        middle = self.representations(nodes).mean(axis=0)
        near = nearest_cells(self.centres, self._sizes(), middle, _COMPARED_WITH)
        others = np.flatnonzero(np.isin(self.cells, [*near, self.cells[nodes[0]]]))
        own = self.keys[nodes], self.attributes[nodes]
        self.crowding[nodes], pairs = compare(
            self.space, *own, self.keys[others], self.attributes[others], texts_of
        )
        return pairs

    def take_changed_cells(self) -> list[int]:
        moved = self.cells[self.propagation.moved > _NOTICEABLE].tolist()
        changed = sorted({*moved, *self._edited_cells} - {NO_CELL})
        self.propagation.moved[np.isin(self.cells, changed)] = 0
        self._edited_cells = set()
        return changed

    def members(self, number: int) -> Ids:
        return np.flatnonzero(self.cells == number)

    def cell(self, number: int) -> Cell:
        nodes = self.members(number)
        rows = self.representations(nodes)
        edges = self.propagation.weights[nodes]
        to_hub = self.keys[edges.indices] >= Kind.TAG.key(0)
        return Cell(
            ids=self.keys[nodes],
            rows=quantised(rows),
            scales=np.abs(rows).max(axis=1) / 127,
            crowding=self.crowding[nodes],
            edge_starts=np.concatenate([[0], np.cumsum(to_hub)])[edges.indptr],
            edge_hubs=self.keys[edges.indices[to_hub]],
            edge_weights=edges.data[to_hub].astype(np.float32),
        )

    def directory(self) -> Directory:
        notes = np.flatnonzero(self.cells >= 0)
        notes = notes[np.argsort(self.keys[notes])]
        return Directory(
            ids=self.keys[notes],
            cells=self.cells[notes],
            topic_of=self.topic_of[notes],
            centres=self.centres,
            sizes=self._sizes(),
            topics=self.topics,
            decks=self._decks(),
            links=np.array(list(self.links), np.int64).reshape(-1, 2),
            link_weights=np.array(list(self.links.values()), np.float32),
        )

    def _decks(self) -> Decks:
        nodes = np.flatnonzero(self.keys >= Kind.DECK.key(0))
        edges = self.propagation.weights[nodes].tocoo()
        counts = np.zeros((len(nodes), MOST_TOPICS + 1), np.int32)
        np.add.at(counts, (edges.row, self.topic_of[edges.col]), 1)
        rows = quantised(self.space.directions(self.propagation.rows(nodes)))
        return Decks(self.keys[nodes] - Kind.DECK.key(0), rows, counts)

    def _sizes(self) -> Ids:
        return np.bincount(self.cells[self.cells >= 0], minlength=len(self.centres))

    def _set(self, note_id: int, attributes: Bytes, hubs: Collection[int]) -> int:
        node, wanted = self._node(note_id), {self._node(hub) for hub in hubs}
        self._edited_cells.add(int(self.cells[node]))
        if (attributes != self.attributes[node]).any():
            new, old = self.space.directions(np.array([attributes, self.attributes[node]]))
            self.propagation.change_attributes(node, new - old)
            self.attributes[node] = attributes
        edges = self.propagation.neighbours(node)
        for hub in {self.node_of[key] for key in self.hubs_of(note_id)} - wanted:
            self.propagation.change_edge(node, hub, -edges[hub])
        for hub in wanted - edges.keys():
            degree = np.diff(self.propagation.weights.indptr[hub : hub + 2]) + 1
            self.propagation.change_edge(node, hub, float(hub_weight(degree)[0]))
        return node

    def _node(self, key: int) -> int:
        node = self.node_of.setdefault(key, len(self.node_of))
        if node == len(self.propagation):
            more = (0, _SPARE_NODES)
            self.propagation.add_nodes(_SPARE_NODES)
            self.keys = np.pad(self.keys, more)
            self.attributes = np.pad(self.attributes, (more, (0, 0)))
            self.cells = np.pad(self.cells, more, constant_values=NO_CELL)
            self.topic_of = np.pad(self.topic_of, more)
            self.crowding = np.pad(self.crowding, more)
        self.keys[node] = key
        return node
