"""When notes were written, decks were started, and the cards of a search entered study."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import numpy as np
from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Coalesce

from flashcards.bulk import as_sql, fetch, spread
from flashcards.memory.log import Ints
from flashcards.models import Learner, Note
from flashcards.search import find_cards
from flashcards.search.sql import own_cards
from flashcards.stats.scope import integers
from flashcards.study.decks import DeckTree
from landmarks.timeline.scales import FIRST_DAY, LAST_DAY

# A row names the decks of this many of its notes.
NOTES_SAMPLED = 40

_FIRST_STUDIED = """
    SELECT id, (
        SELECT introduced_ms FROM flashcards_card AS card
        WHERE card.deck_id = deck.id AND introduced_ms IS NOT NULL
            AND card.deletion_id IS NULL AND card.batch <= %(batch)s
        ORDER BY introduced_ms LIMIT 1
    ) FROM flashcards_deck AS deck WHERE owner_id = %(owner)s AND deletion_id IS NULL
"""


@dataclass(frozen=True)
class Written:
    notes: int
    # Where most of them are, commonest first.
    deck_ids: list[int]


def days_of(learner: Learner, instants_ms: Ints | list[int]) -> Ints:
    """Within the timeline's reach, since an imported note can claim any time at all."""
    calendar = learner.calendar
    reach = calendar.start_ms(FIRST_DAY), calendar.start_ms(LAST_DAY)
    return calendar.days_of(np.asarray(instants_ms, np.int64).clip(*reach))


def written_between(learner: Learner, edges_ms: list[int]) -> list[Written]:
    own = f"""flashcards_note WHERE owner_id = {learner.pk:d} AND deletion_id IS NULL
        AND batch <= {learner.published_batch:d}"""
    rows = [
        integers(f"{own} AND created_ms >= {start:d} AND created_ms < {end:d}", "id")[0]
        for start, end in pairwise(edges_ms)
    ]
    samples = [spread(row.tolist(), NOTES_SAMPLED) for row in rows]
    sampled = own_cards(learner, (pk for sample in samples for pk in sample), by="note")
    homes = dict(sampled.values_list("note", "deck"))
    counts = (Counter(homes[pk] for pk in sample if pk in homes) for sample in samples)
    return [
        Written(len(row), [deck for deck, _count in count.most_common()])
        for row, count in zip(rows, counts, strict=True)
    ]


def deck_starts(learner: Learner, tree: DeckTree) -> dict[int, int]:
    """When a card in or below each deck was first studied, for the decks that have one."""
    starts: dict[int, int] = {}
    whose = {"owner": learner.pk, "batch": learner.published_batch}
    for deck_id, at_ms in fetch(_FIRST_STUDIED, whose):
        for pk in tree.lineage(deck_id) if at_ms is not None else ():
            starts[pk] = min(at_ms, starts.get(pk, at_ms))
    return starts


def hits_of(learner: Learner, search: str, now: datetime) -> tuple[Ints, Ints]:
    """In order of time: each found card's note, and when it was first studied, or else written."""
    written = Subquery(Note.objects.filter(pk=OuterRef("note")).values("created_ms"))
    cards = find_cards(learner=learner, query=search, now=now)
    query = as_sql(cards.values(hit=F("note"), at_ms=Coalesce("introduced_ms", written)))
    if query is None:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    notes, at_ms = integers(f"({query[0]}) AS hits", "hit", "at_ms", parameters=query[1])
    order = np.argsort(at_ms)
    return notes[order], at_ms[order]
