"""An admin's limits on new cards. The queue reads them afresh for every card."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from flashcards.models import ArrivalLimit, Learner
from flashcards.study.changes import collection_changed
from flashcards.study.decks import LimitRow, limit_rows
from flashcards.study.replanning import ACTIVE_WITHIN


@dataclass(frozen=True)
class Caps:
    new_per_day: int
    being_learned: int | None


def site_limit() -> ArrivalLimit:
    """Until it is first asked for, the same defaults hold without a row."""
    defaults = {"new_per_day": ArrivalLimit.DEFAULT_NEW_PER_DAY}
    return ArrivalLimit.objects.get_or_create(learner=None, deck=None, defaults=defaults)[0]


def subject_of(limit: ArrivalLimit) -> Learner | None:
    return limit.deck.owner if limit.deck else limit.learner


@transaction.atomic
def save_limit(*, limit: ArrivalLimit, now: datetime) -> None:
    limit.save()
    _replan_under(limit, now)


@transaction.atomic
def remove_limit(*, limit: ArrivalLimit, now: datetime) -> None:
    _replan_under(limit, now)
    limit.delete()


def _replan_under(limit: ArrivalLimit, now: datetime) -> None:
    """Forecasts and exams depend on the limits. Those long away are replanned on their return."""
    subject = subject_of(limit)
    active = Learner.objects.filter(storedplan__made_at__gt=now - ACTIVE_WITHIN)
    for learner in [subject] if subject else active:
        collection_changed(learner)


def rows_with(limit: ArrivalLimit, learner: Learner) -> list[LimitRow]:
    """The limits on a learner, were this one saved."""
    row = LimitRow(limit.learner_id, limit.deck_id, limit.new_per_day, limit.being_learned)
    return [other for other in limit_rows(learner) if other[:2] != row[:2]] + [row]


def caps_at(limit: ArrivalLimit, rows: list[LimitRow], lineage: list[int]) -> Caps:
    """What holds at the limit's own level, once it has inherited what it leaves empty."""
    subject = subject_of(limit)
    by_level = {row[:2]: row for row in rows}
    levels = [*((None, pk) for pk in lineage), (subject and subject.pk, None), (None, None)]
    nearest_first = [by_level[level] for level in levels if level in by_level]
    arrivals = (row.new_per_day for row in nearest_first if row.new_per_day is not None)
    weak = (row.being_learned for row in nearest_first if row.being_learned is not None)
    return Caps(next(arrivals, ArrivalLimit.DEFAULT_NEW_PER_DAY), next(weak, None))
