"""The few cards from which the picker chooses."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from operator import itemgetter
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from flashcards.bulk import as_sql, chunks, fetch
from flashcards.leitner import Candidate, pick
from flashcards.leitner.picker import APART
from flashcards.models import Card, LookAlikes
from flashcards.models.look_alikes import listed_ids
from flashcards.study.counts import (
    ANSWERED,
    AVAILABLE,
    IS_NEW,
    IS_REVIEW,
    IS_STEP,
    day_parameters,
)
from flashcards.study.workload import Workload

_COLUMNS = "id", "note_id", "deck_id", "phase", "due_ms", "position"
_LOOK_ALIKES = "SELECT others FROM flashcards_lookalikes WHERE note_id = flashcards_card.note_id"
_SELECT = f"SELECT {', '.join(_COLUMNS)}, ({_LOOK_ALIKES}) AS others FROM flashcards_card"
_ANSWERED_NOTES = f"""
    SELECT (SELECT note_id FROM flashcards_card WHERE id = answer.card_id) {ANSWERED}
    ORDER BY time_ms DESC LIMIT 500
"""
# Rows read beyond those needed, so that there is something to put between siblings.
_SPARE = 12
_SIBLINGS = 4
_IS_DUE = f"{IS_REVIEW} AND due_ms < %(end)s"

type Row = tuple[Any, ...]


def ordered_ids(work: Workload, *, now_ms: int, count: int) -> list[int]:
    """The next cards of the day. Tomorrow's leave out those that today will take."""
    today = work.before
    taken = ordered_ids(today, now_ms=now_ms, count=today.cards) if today else []
    source = _Source(work, frozenset(taken))
    answered = [note for (note,) in fetch(_ANSWERED_NOTES, source.parameters)]
    reviews_left = work.reviews
    candidates = [
        *source.steps(count),
        *source.reviews(min(count, reviews_left)),
        *source.new(count, answered),
    ]
    picked = pick(
        candidates,
        now=now_ms / 1000,
        reviews_left=reviews_left,
        new_left=work.new,
        answered_today=work.answers,
        recent=[frozenset({note}) for note in reversed(answered[:APART])],
        count=count,
    )
    return [candidate.id for candidate in picked]


class _Source:
    def __init__(self, work: Workload, skip: frozenset[int]) -> None:
        self.work, self.skip = work, skip
        self._note_of: dict[int, int] = {}
        self.parameters = day_parameters(work.learner, work.day)
        search = work.scope.cards
        self.matching = None if search is None else as_sql(search.order_by().values("pk"))

    def steps(self, count: int) -> list[Candidate]:
        decks = {pk: count + _SPARE for pk, waiting in self.work.waiting.items() if waiting.steps}
        return [_candidate(row) for row in self._first_of_each(decks, IS_STEP, "due_ms")]

    def reviews(self, count: int) -> list[Candidate]:
        if not count:
            return []
        work, wanted = self.work, count + _SPARE
        due = {pk: wanted for pk, waiting in work.waiting.items() if waiting.due}
        first = sorted(self._for_exam(due, _IS_DUE, "due_ms"), key=itemgetter(4, 0))[:wanted]
        found = {row[0]: _candidate(row, for_exam=True) for row in first}
        rows = self._oldest(_IS_DUE, wanted) if work.left.reviews else []
        if work.ahead and len(rows) < wanted:
            rows += self._rows(work.not_yet_due(), min(wanted, work.ahead))
        return list({**{row[0]: _candidate(row) for row in rows}, **found}.values())

    def new(self, count: int, answered_notes: list[int]) -> Iterator[Candidate]:
        """Each deck's share. Siblings and look-alikes wait for another day, if others can go."""
        work = self.work
        shares = {pk: min(count, share) for pk, share in work.left.new.items() if share}
        wanted = {
            pk: _SIBLINGS * (share + work.counts[pk].introduced) for pk, share in shares.items()
        }
        by_deck: dict[int, dict[int, Candidate]] = {pk: {} for pk in shares}
        for row in sorted(self._for_exam(wanted, IS_NEW, "position"), key=itemgetter(5, 0)):
            by_deck[row[2]][row[0]] = _candidate(row, for_exam=True)
        for row in sorted(self._first_of_each(wanted, IS_NEW, "position"), key=itemgetter(5, 0)):
            by_deck[row[2]].setdefault(row[0], _candidate(row))
        for pk, found in by_deck.items():
            seen = Counter[Hashable](set(answered_notes))
            turns = {}
            for card in found.values():
                turns[card] = not card.for_exam, sum(seen[note] for note in card.groups)
                seen[self._note_of[card.id]] += 1
            yield from sorted(turns, key=turns.__getitem__)[: shares[pk]]

    def _for_exam(self, decks: dict[int, int], condition: str, order: str) -> list[Row]:
        exams = self.work.exams
        reached = {pk: most for pk, most in decks.items() if exams.may_reach(pk)}
        return self._first_of_each(reached, f"{condition} AND {exams.sql}", order)

    def _rows(self, cards: QuerySet[Card], count: int) -> list[Row]:
        others = LookAlikes.objects.filter(note=OuterRef("note")).values("others")
        rows = cards.values_list(*_COLUMNS, Subquery(others))
        return self._unskipped(rows[: count + len(self.skip)])

    def _unskipped(self, rows: Iterable[Row]) -> list[Row]:
        kept = [row for row in rows if row[0] not in self.skip]
        self._note_of.update(row[:2] for row in kept)
        return kept

    def _oldest(self, condition: str, count: int) -> list[Row]:
        if self.work.opened is not None:
            decks = {pk: count for pk, waiting in self.work.waiting.items() if waiting.due}
            return self._first_of_each(decks, condition, "due_ms")
        return self._fetch([self._first("owner_id = %(owner)s", condition, "due_ms", count)])

    def _first_of_each(self, decks: dict[int, int], condition: str, order: str) -> list[Row]:
        """One short walk along the index for each deck."""
        return self._fetch(
            self._first(f"deck_id = {pk:d}", condition, order, most) for pk, most in decks.items()
        )

    def _first(self, place: str, condition: str, order: str, count: int) -> str:
        # The plus keeps SQLite on the index that is already in order.
        matching = "AND +id IN (SELECT id FROM matching)" if self.matching else ""
        return f"""SELECT * FROM ({_SELECT} WHERE {place} AND {AVAILABLE} AND {condition} {matching}
            ORDER BY {order} LIMIT {count + len(self.skip):d}) AS first_cards"""

    def _fetch(self, selects: Iterable[str]) -> list[Row]:
        rows: list[Row] = []
        # SQLite joins at most 500 selects.
        for part in chunks(selects, 200):
            sql = " UNION ALL ".join(part) % self.parameters
            if self.matching:
                search, values = self.matching
                rows += fetch(f"WITH matching (id) AS MATERIALIZED ({search}) {sql}", values)
            else:
                rows += fetch(sql, None)
        return self._unskipped(rows)


def _candidate(row: Row, *, for_exam: bool = False) -> Candidate:
    pk, note_id, _deck_id, phase, due_ms, position, look_alikes = row
    groups = frozenset([note_id, *listed_ids(look_alikes)])
    return Candidate(pk, phase, position if due_ms is None else due_ms / 1000, groups, for_exam)
