"""What the plan expects, to set a learner's results against."""

from dataclasses import dataclass

import numpy as np

from flashcards.leitner import Plan, pass_rate_for
from flashcards.memory import RecallModel
from flashcards.memory.log import Floats, Ints
from flashcards.stats.scope import Scope
from flashcards.study.planning import plan_in_force

FORECAST_DAYS = 28


@dataclass(frozen=True)
class Outlook:
    target: float
    pass_rate: float
    # By day, from today.
    minutes: Floats
    budget: Floats
    # False when `minutes` covers only the reviews that already have a date.
    planned: bool


def outlook_of(scope: Scope, model: RecallModel, due_ms: Ints, today: int) -> Outlook:
    learner = scope.learner
    plan = plan_in_force(learner, today).plan
    minutes = plan.forecast_minutes[max(0, today - plan.day) :][:FORECAST_DAYS]
    # The plan forecasts the learner's load as a whole.
    planned = scope.everything and len(minutes) == FORECAST_DAYS
    if not planned:
        ends_ms = [learner.calendar.start_ms(today + n) for n in range(1, FORECAST_DAYS)]
        due = np.bincount(np.searchsorted(ends_ms, due_ms, side="right"), minlength=FORECAST_DAYS)
        minutes = due * plan.review_seconds / 60
    target = scope.recall_target
    return Outlook(
        target=target,
        pass_rate=_pass_rate(plan, model, scope, target),
        minutes=minutes,
        budget=plan.settings.seconds(today, FORECAST_DAYS) / 60,
        planned=planned,
    )


def _pass_rate(plan: Plan, model: RecallModel, scope: Scope, target: float) -> float:
    if plan.outlook is None:
        return pass_rate_for(model, target)
    if scope.deck is None:
        return plan.pass_rate
    in_force = plan.decks[scope.deck.pk].target if scope.deck.pk in plan.decks else target
    return float(plan.policies.blend(in_force) @ plan.outlook.pass_rate)
