"""Grouping like notes, into cells for searching and into topics for the map."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from recommender.related.core.cells import Directory, Numbers, Topics
from recommender.related.core.space import Space
from recommender.text import spellings, word_columns
from recommender.vectors import Ids, Vectors, unit

MOST_TOPICS = 24
CELL_SIZE = 256
_SAMPLE_EACH, _LEAST_SAMPLE = 30, 5000
_ROUNDS = 10
_ROWS_AT_ONCE = 4096
_TEXTS_READ, _WORDS_READ, _WORDS_KEPT = 150, 300, 4
_RIVALS = 3
_CHANGE_FOR_A_NEW_MAP = 0.05

type RowReader = Callable[[Ids], Vectors]


def cluster(
    read: RowReader, size: int, count: int, seeds: Vectors | None = None
) -> Generator[None, None, tuple[Vectors, Ids]]:
    """Spherical k-means on a sample: up to `count` centres, and the nearest one for each row."""
    random = np.random.default_rng(0)
    sample = read(random.permutation(size)[: max(_LEAST_SAMPLE, _SAMPLE_EACH * count)])
    if seeds is None or seeds.shape != (count, sample.shape[1]):
        seeds = _spread_out(sample[: 8 * count + 500], count, random)
    centres = unit(seeds)
    for _round in range(_ROUNDS):
        nearest = (sample @ centres.T).argmax(axis=1)
        members = sparse.csr_array(
            (np.ones(len(sample), np.float32), (nearest, np.arange(len(sample))))
        )
        centres = unit((members @ sample)[np.unique(nearest)])
        yield
    parts = []
    for start in range(0, size, _ROWS_AT_ONCE):
        rows = read(np.arange(start, min(size, start + _ROWS_AT_ONCE)))
        parts.append((rows @ centres.T).argmax(axis=1))
        yield
    used, nearest = np.unique(np.concatenate(parts), return_inverse=True)
    return centres[used], nearest


def _spread_out(rows: Vectors, count: int, random: np.random.Generator) -> Vectors:
    """The seeds of k-means++."""
    chosen, distances = [0], np.ones(len(rows))
    while len(chosen) < count:
        distances = np.minimum(distances, np.maximum(1 - rows @ rows[chosen[-1]], 1e-6))
        chosen.append(random.choice(len(rows), p=distances**2 / (distances**2).sum()))
    return rows[chosen]


def find_cells(read: RowReader, size: int) -> Generator[None, None, tuple[Vectors, Numbers]]:
    """A cluster far above the usual size, as of identical notes, is cut into several cells."""
    centres, nearest = yield from cluster(read, size, -(-size // CELL_SIZE))
    cells, origins = np.zeros(size, np.int16), list[int]()
    for number in range(len(centres)):
        members = np.flatnonzero(nearest == number)
        for part in np.array_split(members, -(-len(members) // (3 * CELL_SIZE))):
            cells[part] = len(origins)
            origins.append(number)
    return centres[origins], cells


def find_topics(
    read: RowReader, ids: Ids, texts: Sequence[str], space: Space, before: Directory | None
) -> Generator[None, None, tuple[Topics, Numbers]]:
    count = min(MOST_TOPICS, max(1, round((len(ids) / 5) ** 0.5)))
    # While the notes are much the same, so is the map.
    alike = before and len(np.setxor1d(ids, before.ids)) < _CHANGE_FOR_A_NEW_MAP * len(ids)
    start = before.topics.centres if before and alike else None
    centres, nearest = yield from cluster(read, len(ids), count, start)
    # A topic takes the number of the old one that it shares most notes with, so that a sitting
    # or a saved search that names it goes on meaning the same.
    shared = np.zeros((len(centres), MOST_TOPICS))
    if before:
        _both, here, there = np.intersect1d(ids, before.ids, return_indices=True)
        np.add.at(shared, (nearest[here], before.topic_of[there] - 1), 1)
    numbers = (linear_sum_assignment(shared, maximize=True)[1] + 1).astype(np.int16)
    counts, written = [], dict[str, str]()
    for topic in range(len(centres)):
        members = np.flatnonzero(nearest == topic).tolist()
        found = [spellings(texts[at]) for at in members[:: -(-len(members) // _TEXTS_READ)]]
        tally = Counter(word for each in found for word in each)
        counts.append({word: count / len(found) for word, count in tally.most_common(_WORDS_READ)})
        written |= {word: shown for each in found for word, shown in each.items()}
        yield
    names = [[written[word] for word in words] for words in _telling_words(counts, space)]
    return Topics(numbers, centres, names), numbers[nearest]


def _telling_words(topics: list[dict[str, float]], space: Space) -> Iterator[list[str]]:
    """Given the share of each topic's notes that have a word: those that set it apart."""
    for topic in topics:
        words = list(topic)
        share = np.array(list(topic.values()))
        overall = np.exp(-space.rarity[word_columns(words)].astype(np.float64))
        # "The" is rare in a collection that is mostly vocabulary, but common in several topics.
        others = np.array([[t.get(word, 0) for word in words] for t in topics if t is not topic])
        rivals = np.sort(others, axis=0)[-_RIVALS:].sum(axis=0) / _RIVALS
        scores = share**0.5 * np.log(share / np.maximum(overall, rivals))
        kept: list[str] = []
        for word in [words[at] for at in np.argsort(-scores, kind="stable")[: 5 * _WORDS_KEPT]]:
            if not any(word[:5] in other or other[:5] in word for other in kept):
                kept.append(word)
        yield kept[:_WORDS_KEPT]
