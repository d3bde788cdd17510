"""A learner's decks as the scheduler sees them: what each inherits, and the limits on it."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, Self

from flashcards import leitner
from flashcards.bulk import fetch
from flashcards.models import LEVEL_SEPARATOR, ArrivalLimit, Deck, Learner

_DECKS = """
    SELECT id, name, key, priority, recall_target, most_new_per_day FROM flashcards_deck
    WHERE owner_id = %s AND batch <= %s AND deletion_id IS NULL
"""
_LIMITS = """
    SELECT learner_id, deck_id, new_per_day, being_learned FROM flashcards_arrivallimit
    WHERE learner_id = %s OR (learner_id IS NULL AND deck_id IS NULL)
        OR deck_id IN (SELECT id FROM flashcards_deck WHERE owner_id = %s)
"""


class DeckRow(NamedTuple):
    id: int
    name: str
    key: str
    priority: int | None
    recall_target: float | None
    most_new_per_day: int | None


class LimitRow(NamedTuple):
    learner_id: int | None
    deck_id: int | None
    new_per_day: int | None
    being_learned: int | None


def limit_rows(learner: Learner) -> list[LimitRow]:
    return [LimitRow(*row) for row in fetch(_LIMITS, [learner.pk, learner.pk])]


class DeckTree:
    def __init__(self, rows: Iterable[DeckRow]) -> None:
        self.rows = {row.id: row for row in rows}

    @classmethod
    def of(cls, learner: Learner) -> Self:
        return cls(DeckRow(*row) for row in fetch(_DECKS, [learner.pk, learner.published_batch]))

    @cached_property
    def parents(self) -> dict[int, int | None]:
        ids = {row.key: row.id for row in self.rows.values()}
        return {pk: ids.get(key.rpartition(LEVEL_SEPARATOR)[0]) for key, pk in ids.items()}

    def lineage(self, deck_id: int | None) -> Iterator[int]:
        """The deck, then its ancestors from the nearest up."""
        while deck_id in self.rows:
            yield deck_id
            deck_id = self.parents[deck_id]

    def under(self, deck_id: int) -> frozenset[int]:
        """The deck and all below it."""
        return frozenset(pk for pk in self.rows if deck_id in self.lineage(pk))

    def nearest[Value](self, deck_id: int, values: Mapping[int, Value], default: Value) -> Value:
        return next((values[pk] for pk in self.lineage(deck_id) if pk in values), default)

    def for_planner(self, counts: Mapping[int, leitner.DeckCounts]) -> list[leitner.Deck]:
        rows = self.rows.values()
        priorities = {row.id: row.priority for row in rows if row.priority is not None}
        targets = {row.id: row.recall_target for row in rows if row.recall_target is not None}
        parts, normal = self._parts_of_shares(counts, priorities), Deck.Priority.NORMAL.value
        return [
            leitner.Deck(
                id=pk,
                new_cards=count.new,
                priority=parts[pk] * self.nearest(pk, priorities, normal) / normal,
                target=self.nearest(pk, targets, None),
                introduced_today=count.introduced,
            )
            for pk, count in counts.items()
        ]

    def _parts_of_shares(
        self, counts: Mapping[int, leitner.DeckCounts], own_priority: Container[int]
    ) -> dict[int, float]:
        """Subdecks with no priority of their own divide one share, so that they end together."""
        holders = {
            pk: next((up for up in lineage if up in own_priority), lineage[-1])
            for pk in counts
            for lineage in [list(self.lineage(pk)) or [pk]]
        }
        cards = {pk: count.new + count.introduced for pk, count in counts.items()}
        totals: Counter[int] = Counter()
        for pk, holder in holders.items():
            totals[holder] += cards[pk]
        return {pk: max(1, cards[pk]) / max(1, totals[holder]) for pk, holder in holders.items()}

    def limits(self, admins: Iterable[LimitRow]) -> list[leitner.Limit]:
        """The admin's limits, and the learner's own caps, which can only lower them."""
        # The site's row first, so that the learner's overrides it.
        rows = sorted(admins, key=lambda row: row.learner_id is not None)
        arrivals = {row.deck_id: row.new_per_day for row in rows if row.new_per_day is not None}
        weak = {row.deck_id: row.being_learned for row in rows if row.being_learned is not None}
        return [
            *(
                leitner.Limit(decks, most_new=most)
                for decks, most in self._pools(arrivals, ArrivalLimit.DEFAULT_NEW_PER_DAY)
            ),
            *(leitner.Limit(decks, most_learning=most) for decks, most in self._pools(weak, None)),
            *(
                leitner.Limit(self.under(row.id), most_new=row.most_new_per_day)
                for row in self.rows.values()
                if row.most_new_per_day is not None
            ),
        ]

    def _pools(
        self, caps: Mapping[int | None, int], default: int | None
    ) -> Iterator[tuple[frozenset[int], int]]:
        """A cap covers all below it together, except decks that were given a higher one."""
        overall = caps.get(None, default)
        of_decks = {pk: most for pk, most in caps.items() if pk in self.rows}
        own = {pk: self.nearest(pk, of_decks, 0) for pk in self.rows} if of_decks else {}
        if overall is not None:
            yield frozenset(pk for pk in self.rows if own.get(pk, 0) <= overall), overall
        for deck_id, most in of_decks.items():
            yield frozenset(pk for pk in self.under(deck_id) if own[pk] <= most), most
