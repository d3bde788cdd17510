"""Safavi's two tests: whether neighbours are what people linked, and whether they predict tags."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from flashcards.steps import finish
from recommender.related.core.building import build, index_of, represent
from recommender.related.core.ranking import note_query, rank
from recommender.related.core.records import Kind, Notes
from recommender.vectors import Bytes

LISTED = 10
_TAGS_PREDICTED = 5
_VOTERS = 20
_MOST_TESTED = 1000


@dataclass
class Item:
    """What all the posts about one item say of it. It stands for a note."""

    text: str
    tags: set[str] = field(default_factory=set)
    people: set[str] = field(default_factory=set)
    decks: set[str] = field(default_factory=set)


def _notes(items: Sequence[Item], meanings: Bytes) -> Notes:
    hubs = [
        [
            *map(Kind.TAG.key, item.tags),
            *map(Kind.PERSON.key, item.people),
            *map(Kind.DECK.key, item.decks),
        ]
        for item in items
    ]
    return Notes(range(len(items)), [item.text for item in items], hubs, meanings)


def neighbours(items: Sequence[Item], meanings: Bytes) -> list[list[int]]:
    """For each item, the places of its nearest others, as a learner would be shown them."""
    notes = _notes(items, meanings)
    index, texts = index_of(finish(build(notes, {}))[0]), dict(enumerate(notes.texts))
    lists = []
    for place, text in texts.items():
        query = note_query(index, place, text)
        assert query
        matches = rank(index, query, lambda _ids: texts, count=LISTED, without=[place])
        lists.append([match.id for match in matches])
    return lists


def recall_and_mrr(
    lists: Mapping[int, Sequence[int]], links: Iterable[tuple[int, int]]
) -> tuple[int, float, float]:
    """How many items have a link, and the means over those."""
    linked = defaultdict[int, set[int]](set)
    for first, second in links:
        if first in lists and second in lists and first != second:
            linked[first].add(second)
            linked[second].add(first)
    recall = reciprocal = 0.0
    for item, wanted in linked.items():
        hits = [place for place, other in enumerate(lists[item], 1) if other in wanted]
        recall += len(hits) / len(wanted)
        reciprocal += 1 / hits[0] if hits else 0
    return len(linked), recall / max(1, len(linked)), reciprocal / max(1, len(linked))


def tag_recall(items: Sequence[Item], meanings: Bytes, smoothing: float) -> float | None:
    """Recall@5 for the last fifth, whose tags are left out of the graph and voted on by others."""
    known = int(len(items) * 0.8)
    tested = [place for place in range(known, len(items)) if items[place].tags][:_MOST_TESTED]
    if not (known and tested):
        return None
    hidden = [*items[:known], *(replace(item, tags=set()) for item in items[known:])]
    graph = finish(represent(_notes(hidden, meanings), {}, smoothing))
    voters = graph.representations(np.arange(known))
    total = 0.0
    for place, row in zip(tested, graph.representations(np.array(tested)), strict=True):
        likeness, votes = voters @ row, Counter[str]()
        for voter in np.argsort(-likeness)[:_VOTERS]:
            votes.update(dict.fromkeys(sorted(items[voter].tags), max(likeness[voter], 0) ** 2))
        predicted = {tag for tag, _votes in votes.most_common(_TAGS_PREDICTED)}
        total += len(predicted & items[place].tags) / len(items[place].tags)
    return total / len(tested)
