"""Today's work by deck, and a deck's boxes as they stand."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from flashcards import leitner
from flashcards.bulk import numeric_columns
from flashcards.days import DAY_MS, to_ms
from flashcards.leitner.census import box_totals
from flashcards.models import LEVEL_SEPARATOR, Card
from flashcards.study.memories import mind_of
from flashcards.study.workload import Workload

# Deeper levels are listed while the whole list stays this short.
_COMFORTABLE_ROWS = 30
_NUMBER = re.compile(r"[0-9]+")


@dataclass
class DeckWork:
    """A deck together with those below it."""

    id: int
    name: str
    depth: int
    minutes: float = 0.0
    due: int = 0
    new: int = 0
    unseen: int = 0
    decks_inside: int = 0
    children_listed: bool = False


def work_by_deck(work: Workload) -> dict[int, DeckWork]:
    """Every deck, each before its children, in alphabetical order."""
    tree, left = work.tree, work.left
    decks = {}
    for row in sorted(tree.rows.values(), key=lambda row: _natural_order(row.key)):
        levels = row.name.split(LEVEL_SEPARATOR)
        decks[row.id] = DeckWork(row.id, levels[-1], len(levels) - 1)
    for pk, count in work.counts.items():
        for holder in map(decks.__getitem__, tree.lineage(pk)):
            holder.minutes += left.seconds.get(pk, 0) / 60
            holder.due += left.reviews.get(pk, 0) + count.steps
            holder.new += left.new.get(pk, 0)
            holder.unseen += count.new
            holder.decks_inside += holder.id != pk
    return decks


def _natural_order(key: str) -> list[str]:
    """Unit 2 comes before Unit 10."""
    return _NUMBER.sub(lambda number: number[0].zfill(12), key).split(LEVEL_SEPARATOR)


def listed_decks(work: Workload) -> list[DeckWork]:
    """The decks below the one that is open, or all of them, as deep as is comfortable."""
    decks, opened = work_by_deck(work), work.scope.deck_id
    below = [deck for pk, deck in decks.items() if pk != opened and pk in work.waiting]
    sizes = Counter(deck.depth for deck in below)
    top = deepest = min(sizes, default=0)
    while sizes[deepest + 1] and sum(sizes[d] for d in range(deepest + 2)) <= _COMFORTABLE_ROWS:
        deepest += 1
    return [
        replace(deck, depth=deck.depth - top, children_listed=deck.depth < deepest)
        for deck in below
        if deck.depth <= deepest
    ]


def boxes_now(work: Workload, now: datetime) -> list[leitner.Box]:
    """The cards in scope, at the stored plan's rates."""
    # The decks are the learner's own; naming the owner too would mean reading past the index.
    seen = Card.objects.filter(
        deck__in=list(work.waiting),
        batch__lte=work.learner.published_batch,
        deletion=None,
        suspended=False,
        strength__isnull=False,
    )
    deck, strength, difficulty, last_review_ms = numeric_columns(
        seen, "deck", "strength", "difficulty", "last_review_ms"
    )
    waited = np.maximum(to_ms(now) - last_review_ms, 0) / DAY_MS
    model = mind_of(work.learner).model
    totals = box_totals(work.plan, model, deck.astype(np.int64), strength, difficulty, waited)
    return replace(work.plan, box_totals=totals).boxes()
