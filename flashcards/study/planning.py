"""Reading the stored plan. Nothing here waits for a solver."""

from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any

from flashcards.bulk import fetch
from flashcards.leitner import Plan, Settings, provisional_plan
from flashcards.leitner.forecast import FORECAST_DAYS
from flashcards.models import Learner, StoredPlan
from flashcards.study.changes import collection_changed
from flashcards.study.memories import mind_of

_STATUS = """
    SELECT version, tried_day, problem, more_day, more_until_seconds FROM flashcards_storedplan
    WHERE owner_id = %s
"""
_SETTLED_VERSION = """
    SELECT version FROM flashcards_storedplan AS stored WHERE owner_id = %s AND NOT EXISTS (
        SELECT 1 FROM flashcards_job
        WHERE owner_id = stored.owner_id AND kind = 'replan' AND state IN ('waiting', 'running')
    )
"""


@dataclass(frozen=True)
class PlanInForce:
    plan: Plan
    problem: str
    more_until_seconds: float


def settings_of(learner: Learner, today: int) -> Settings:
    horizon = today + FORECAST_DAYS
    breaks = learner.days_off.filter(last__gte=date.fromordinal(today))
    days_off = frozenset(
        day
        for off in breaks
        for day in range(max(today, off.first.toordinal()), min(horizon, off.last.toordinal()) + 1)
    )
    return _with_preferences(Settings(days_off=days_off), learner)


def _with_preferences(settings: Settings, learner: Learner) -> Settings:
    return replace(
        settings,
        minutes=tuple(map(float, learner.minutes_by_weekday)),
        target=learner.recall_target,
        max_interval=learner.max_interval_days,
    )


def plan_in_force(learner: Learner, today: int) -> PlanInForce:
    """The last good plan under the learner's present minutes; asks for today's if it is older."""
    rows = fetch(_STATUS, [learner.pk]) or [(None, 0, "", 0, 0.0)]
    [(version, tried_day, problem, more_day, more_until_seconds)] = rows
    if tried_day < today:
        collection_changed(learner)
    if version is None:
        plan = provisional_plan(mind_of(learner).model, settings_of(learner, today), today)
    else:
        plan = _stored_plan(learner.pk, version)
        plan = replace(plan, settings=_with_preferences(plan.settings, learner))
    return PlanInForce(plan, problem, more_until_seconds if more_day == today else 0.0)


def settled_version(learner: Learner) -> str:
    """Stays the same while cards, minutes and limits do. Empty while a change awaits its plan."""
    return "".join(str(version or "") for (version,) in fetch(_SETTLED_VERSION, [learner.pk]))


@lru_cache(maxsize=256)
def _stored_plan(owner_id: int, version: Any) -> Plan:
    stored: Any = StoredPlan.objects.values_list("plan", flat=True).get(owner=owner_id)
    return Plan.from_dict(stored)
