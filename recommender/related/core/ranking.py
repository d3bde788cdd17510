"""The notes nearest to a note or to some text."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from recommender.related.core.cells import Index, nearest_cells
from recommender.related.core.records import TextReader
from recommender.vectors import Vectors

_NOTES_SCANNED = 8000
_SHORTLISTED_BEYOND = 30
_SHARED_HUBS_BONUS = 0.08
# A note that is near everything says little about any one thing.
_CROWDING_PENALTY = 0.15


@dataclass(frozen=True)
class Query:
    text: str
    row: Vectors
    # The weight of the edge to each of its hubs.
    hubs: dict[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Match:
    id: int
    score: float
    # What `score` lost because this note is near so many others.
    penalty: float
    # The cosine of the two texts' own words, and of their representations' meanings.
    words: float
    meaning: float
    # The rarest first.
    shared_hubs: list[int]


def note_query(index: Index, note_id: int, text: str) -> Query | None:
    number = index.directory.cell_of(note_id)
    if number is None:
        return None
    (cell,) = index.read_cells([number])
    place = int(np.flatnonzero(cell.ids == note_id)[0])
    return Query(text, cell.rows[place] * cell.scales[place], cell.hubs(place))


def text_query(index: Index, text: str, meaning: Vectors | None) -> Query:
    """Text that is in no note has no edges, so it is its own representation."""
    space = index.space
    if meaning is None or meaning.shape != space.centre.shape:
        meaning = np.zeros_like(space.centre)
    return Query(text, space.directions(space.attributes([text], meaning[None]))[0])


def rank(
    index: Index, query: Query, texts_of: TextReader, *, count: int, without: Collection[int] = ()
) -> list[Match]:
    space, directory = index.space, index.directory
    numbers = nearest_cells(directory.centres, directory.sizes, query.row, _NOTES_SCANNED)
    if not (numbers and query.row.any()):
        return []
    cells = index.read_cells(numbers)
    # A query with no embedding is matched by its words alone.
    by_meaning = bool(space.has_meaning(query.row))
    word_share = space.word_share if by_meaning else 1.0
    row = query.row * np.float32(word_share / space.word_share)
    ids = np.concatenate([cell.ids for cell in cells])
    scores = np.concatenate(
        [
            cell.rows.astype(np.float32) @ row * cell.scales - _CROWDING_PENALTY * cell.crowding
            for cell in cells
        ]
    )
    # Projected words are far noisier than an embedding, so more of their matches are checked.
    wanted = count + _SHORTLISTED_BEYOND * (1 if by_meaning else 2)
    allowed = np.flatnonzero(~np.isin(ids, list(without)))
    if len(allowed) > wanted:
        allowed = allowed[np.argpartition(-scores[allowed], wanted)[:wanted]]
    texts = texts_of(ids[allowed].tolist())
    shortlist = np.array([at for at in allowed if ids[at] in texts], np.int64)

    # The texts give the cosine of words exactly, so the projection's error can be taken out.
    words = space.words([query.text, *(texts[pk] for pk in ids[shortlist].tolist())])
    projected = space.directions(words.projected(space.word_width)) / space.word_share**0.5
    exact = words.dot_first()[1:]
    corrected = scores[shortlist] + word_share * (exact - projected[1:] @ projected[0])

    starts = np.cumsum([0, *(len(cell.ids) for cell in cells)])
    homes = np.searchsorted(starts, shortlist, side="right") - 1
    own_hubs, split = _by_rarity(query.hubs, len(directory.ids)), space.word_width
    matches = []
    for at, home, score, cosine in zip(shortlist, homes, corrected, exact, strict=True):
        cell, place = cells[home], at - starts[home]
        hubs = _by_rarity(cell.hubs(place), len(directory.ids))
        shared = {hub: own_hubs[hub] * hubs[hub] for hub in own_hubs.keys() & hubs.keys()}
        meaning = cell.rows[place, split:] @ row[split:] * cell.scales[place]
        matches.append(
            Match(
                id=int(ids[at]),
                score=float(score + _SHARED_HUBS_BONUS * sum(shared.values())),
                penalty=_CROWDING_PENALTY * float(cell.crowding[place]),
                words=float(cosine),
                meaning=float(meaning / (1 - word_share)) if by_meaning else 0.0,
                shared_hubs=sorted(shared, key=lambda hub: (-shared[hub], hub)),
            )
        )
    return sorted(matches, key=lambda match: (-match.score, match.id))[:count]


def _by_rarity(edges: dict[int, float], notes: int) -> dict[int, float]:
    """Inverse frequencies of length 1; an edge's weight tells how many notes its hub had."""
    rarities = {hub: math.log(max(1.01, notes * weight**2)) for hub, weight in edges.items()}
    length = math.hypot(*rarities.values())
    return {hub: rarity / length for hub, rarity in rarities.items()}
