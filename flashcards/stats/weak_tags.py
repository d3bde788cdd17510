"""The tags whose cards go worst."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from flashcards.bulk import fetch
from flashcards.memory.log import Floats, Ints
from flashcards.stats.scope import Scope, integers, listed
from flashcards.stats.summaries import Reading
from flashcards.stats.traces import Records, ranges

MOST_LISTED = 6
FEWEST_CARDS = 3
# A tag's pass rate starts from the overall one, which weighs as much as this many reviews.
PRIOR_REVIEWS = 10

# Nested, so that the database starts from the few newest links and not from the learner's tags.
_GAINED_NOTES = """
    SELECT id FROM flashcards_tag
    WHERE id IN (SELECT tag_id FROM flashcards_notetag WHERE id > %s) AND owner_id = %s
"""
_SIZES = """
    SELECT id, name, (SELECT COUNT(*) FROM flashcards_notetag WHERE tag_id = flashcards_tag.id)
    FROM flashcards_tag WHERE id IN ({})
"""


@dataclass(frozen=True)
class WeakTag:
    name: str
    cards: int
    recall: float
    pass_rate: float | None


def weakest_tags(scope: Scope, reading: Reading, cards: Records, recall: Floats) -> list[WeakTag]:
    """By recall now and pass rate together, so that both neglect and difficulty show."""
    summary = reading.summary
    weights = np.array([np.ones(len(cards)), recall, cards["reviews"], cards["passes"]])
    sums = _sums_by_tag(cards["note"], weights, summary.tagged_notes, summary.tags)
    usual = float(weights[3].sum() / max(1, weights[2].sum())) or 1.0

    learner, checked = scope.learner, set[int]()
    stale = {pk for (pk,) in fetch(_GAINED_NOTES, [int(summary.last_link), learner.pk])}
    while True:
        if stale:
            live = _sums_by_tag(cards["note"], weights, *_links(stale, learner.published_batch))
            sums = np.vstack([sums[~np.isin(sums[:, 0], list(stale))], live])
        checked |= stale
        weakest = _weakest(sums[~np.isin(sums[:, 0], scope.own_tag_ids)], usual)
        ids = {row[0] for row in weakest}
        found = {pk: (name, size) for pk, name, size in fetch(_SIZES.format(listed(ids)), [])}
        # With no link newer than the summary, a tag is unchanged if it has as many as it had.
        stale = {pk for pk in ids - checked if found.get(pk, ("", 0))[1] != summary.tag_sizes[pk]}
        if not (stale and reading.stored):
            break
    return [
        WeakTag(found[tag][0], round(count), known / count, passes / reviews if reviews else None)
        for tag, count, known, reviews, passes in weakest
        if tag in found
    ]


def _sums_by_tag(notes: Ints, weights: Floats, tagged_notes: Ints, tags: Ints) -> Floats:
    """A row for each tag on these notes: its id, then the sum of each kind of weight."""
    first = np.searchsorted(tagged_notes, notes)
    lengths = np.searchsorted(tagged_notes, notes, side="right") - first
    tag = tags[ranges(first, lengths)]
    if not len(tag):
        return np.zeros((0, 1 + len(weights)))
    offset = tag - tag.min()
    used = np.flatnonzero(np.bincount(offset))
    sums = [np.bincount(offset, weight.repeat(lengths))[used] for weight in weights]
    return np.column_stack([used + tag.min(), *sums])


def _weakest(sums: Floats, usual_pass_rate: float) -> list[list[Any]]:
    sums = sums[sums[:, 1] >= FEWEST_CARDS]
    tag, cards, known, reviews, passes = sums.T
    pass_rate = (passes + PRIOR_REVIEWS * usual_pass_rate) / (reviews + PRIOR_REVIEWS)
    order = np.lexsort((tag, known / cards * pass_rate))
    return [[int(row[0]), *row[1:]] for row in sums[order[:MOST_LISTED]].tolist()]


def _links(tag_ids: set[int], batch: int) -> tuple[Ints, Ints]:
    links = f"flashcards_notetag WHERE tag_id IN ({listed(tag_ids)}) AND batch <= {batch:d}"
    notes, tags = integers(links, "note_id", "tag_id")
    order = np.argsort(notes)
    return notes[order], tags[order]
