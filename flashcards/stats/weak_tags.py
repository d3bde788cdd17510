"""The tags whose cards go worst."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count, QuerySet

from flashcards.memory.log import Floats, Ints
from flashcards.models import NoteTag
from flashcards.stats.scope import Scope, integers
from flashcards.stats.summaries import Reading
from flashcards.stats.summary import Summary
from flashcards.stats.traces import Records, ranges

MOST_LISTED = 6
FEWEST_CARDS = 3
# A tag's pass rate starts from the overall one, which weighs as much as this many reviews.
PRIOR_REVIEWS = 10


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
    order = np.argsort(cards["note"], kind="stable")
    notes, weights = cards["note"][order], weights[:, order]
    sums = _sums_by_tag(notes, weights, summary.tagged_notes, summary.tags)
    usual = float(weights[3].sum() / max(1, weights[2].sum())) or 1.0

    learner = scope.learner
    links = NoteTag.objects.filter(batch__lte=learner.published_batch)
    newer = NoteTag.objects.filter(pk__gt=int(summary.last_link)).values("tag")
    stale = set(learner.tags.filter(pk__in=newer).values_list("pk", flat=True))
    checked: set[int] = set()
    while True:
        if stale:
            live = _sums_by_tag(notes, weights, *_links(links.filter(tag__in=stale)))
            sums = np.vstack([sums[~np.isin(sums[:, 0], list(stale))], live])
        checked |= stale
        listed = _weakest(sums[~np.isin(sums[:, 0], scope.own_tag_ids)], usual)
        stale = _lost_notes(summary, {int(row[0]) for row in listed} - checked)
        if not (stale and reading.stored):
            break
    names = dict(learner.tags.filter(pk__in=[row[0] for row in listed]).values_list("pk", "name"))
    return [
        WeakTag(names[int(tag)], round(count), known / count, passes / reviews if reviews else None)
        for tag, count, known, reviews, passes in listed
        if int(tag) in names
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


def _weakest(sums: Floats, usual_pass_rate: float) -> list[list[float]]:
    sums = sums[sums[:, 1] >= FEWEST_CARDS]
    tag, cards, known, reviews, passes = sums.T
    pass_rate = (passes + PRIOR_REVIEWS * usual_pass_rate) / (reviews + PRIOR_REVIEWS)
    order = np.lexsort((tag, known / cards * pass_rate))
    weakest: list[list[float]] = sums[order[:MOST_LISTED]].tolist()
    return weakest


def _links(links: QuerySet[NoteTag]) -> tuple[Ints, Ints]:
    notes, tags = integers(links, "note", "tag")
    order = np.argsort(notes)
    return notes[order], tags[order]


def _lost_notes(summary: Summary, tag_ids: set[int]) -> set[int]:
    """Of tags with no link newer than the summary, those that now have another number of them."""
    counts = dict(NoteTag.objects.filter(tag__in=tag_ids).values_list("tag").annotate(Count("pk")))
    return {pk for pk in tag_ids if counts.get(pk, 0) != np.count_nonzero(summary.tags == pk)}
