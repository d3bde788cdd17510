"""Fitting the model to one learner."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from flashcards.memory.context import INSTANT_FEATURES, instant_features, log_odds
from flashcards.memory.curve import RECALL_AT_STRENGTH, stages
from flashcards.memory.log import Floats, Grade, Ints, ReviewLog
from flashcards.memory.model import RecallModel, curve_of
from flashcards.memory.newton import Problem
from flashcards.memory.prior import Prior, shipped_prior
from flashcards.memory.strength import FREE, RISING
from flashcards.memory.trace import Trace, trace
from flashcards.memory.typical import USUAL_PASS_GRADES

# The old scheduler chose the logged delays, and gave longer ones to cards that it knew to be easy.
# Left free, the shape can come out near 0, as if delay did no harm, and intervals would be endless.
LOWEST = np.array([np.log(0.3), 0.6, 0.1, *[0.0] * len(RISING), *[-9.0] * len(FREE)])
HIGHEST = np.array([np.log(12), 1.0, 1.0, *[9.0] * len(RISING + FREE)])

FITTED_ANSWERS = 30_000
HALF_WEIGHT_AFTER = 6000  # later reviews
SAME_DAY_WEIGHT = 0.5
BEYOND_TESTED, LONGEST_FIRST_SIGHT_DAYS = 14, 270.0
FEWEST_JUDGED, MOST_JUDGED = 20, 4000


@dataclass(frozen=True)
class Refit:
    """The log losses are on held-out recent reviews, and NaN when there were too few."""

    model: RecallModel
    adopt: bool
    current_loss: float
    refitted_loss: float


def refit_due(rows_at_last_refit: int, rows: int) -> bool:
    """Whether the log has grown enough since the last refit, adopted or not."""
    return rows >= next_refit(rows_at_last_refit)


def next_refit(rows_at_last_refit: int) -> int:
    return rows_at_last_refit + min(max(40, rows_at_last_refit // 25), 2000)


def refit(log: ReviewLog, current: RecallModel, prior: Prior | None = None) -> Refit:
    """Fit the log, and say whether that predicts recent reviews better than `current`.

    The judges are the reviews made since `current` was fitted. Each half of them is predicted by a
    trial fit that leaves that half out, so neither side has seen the answers that it is scored on.
    """
    prior = prior or shipped_prior()
    traced = trace(log, FITTED_ANSWERS)
    problem = scheduled_problem(traced)
    if len(problem.passed) < FEWEST_JUDGED:
        return Refit(current, False, np.nan, np.nan)

    rows = traced.row[traced.tests]
    unseen = np.count_nonzero(traced.log.time_ms[rows] > current.fitted_until_ms)
    judges = np.arange(len(rows))[-np.clip(unseen, FEWEST_JUDGED, MOST_JUDGED) :]
    half = np.unique(traced.log.card[rows[judges]], return_inverse=True)[1] % 2

    def loss(model: RecallModel, tests: Ints) -> float:
        strength = model.strengths(traced)[traced.before_tests[tests]]
        recall = model.recall(strength, traced.delay_days[traced.tests[tests]])
        return log_loss(problem.passed[tests], recall) * len(tests) / len(judges)

    weights, refitted_loss = np.array(current.weights), 0.0
    first_sight = first_sight_days(traced)
    for held_out in (judges[half == 0], judges[half == 1]):
        importance = problem.importance.copy()
        importance[held_out] = 0
        weights = replace(problem, importance=importance).solve(prior.scheduled, weights)
        trial = replace(current, weights=tuple(weights.tolist()), first_sight_days=first_sight)
        refitted_loss += loss(trial, held_out)
    current_loss = loss(current, judges)

    model = RecallModel(
        weights=tuple(problem.solve(prior.scheduled, weights).tolist()),
        instant_weights=current.instant_weights,
        pass_grades=_pass_grades(log),
        first_sight_days=first_sight,
        fitted_until_ms=int(log.time_ms[-1]),
    )
    instant = instant_problem(traced, model).solve(prior.instant, np.array(model.instant_weights))
    model = replace(model, instant_weights=tuple(instant.tolist()))
    return Refit(model, refitted_loss < current_loss, current_loss, refitted_loss)


def log_loss(passed: Floats, recall: Floats) -> float:
    chance = np.clip(np.where(passed, recall, 1 - recall), 1e-4, 1 - 1e-4)
    return float(-np.log(chance).sum() / max(len(chance), 1))


def scheduled_problem(traced: Trace) -> Problem:
    """The curve and the strength weights. The limits on strength are left out of the fit."""
    moment, same_day, spaced = stages(traced.delay_days[traced.tests])
    table = traced.features[:, traced.before_tests]
    # Log wear is linear in every weight but the spread, whose row `derivatives` fills in.
    design = np.vstack([np.zeros(len(moment)), spaced, same_day, -table])

    def predict(weights: Floats) -> tuple[Floats, Callable[[], Floats]]:
        curve = curve_of(weights)
        worn = curve.scale * np.exp(np.clip(moment + weights @ design, -10, 10))
        hazard = np.log1p(worn) / curve.spread
        forgotten = -np.expm1(-hazard)

        def derivatives() -> Floats:
            saturation = worn / (1 + worn)
            slopes = design * (-saturation / curve.spread / forgotten)
            rescaling = -np.log(RECALL_AT_STRENGTH) * (1 + 1 / curve.scale)
            slopes[0] = (hazard - saturation * rescaling) / forgotten
            return np.asarray(slopes)

        return -hazard - np.log(forgotten), derivatives

    return Problem(predict, *_outcomes(traced), LOWEST, HIGHEST)


def instant_problem(traced: Trace, model: RecallModel) -> Problem:
    recall, form, _ = model.follow(traced, model.strengths(traced), slice(None))
    design = instant_features(recall, traced.delay_days[traced.tests], form)
    scheduled = log_odds(recall)
    bound = np.full(len(INSTANT_FEATURES), 3.0)
    return Problem(
        lambda weights: (scheduled + weights @ design, lambda: design),
        *_outcomes(traced),
        -bound,
        bound,
    )


def _outcomes(traced: Trace) -> tuple[Floats, Floats]:
    """Whether each fitted review passed, and how much it counts."""
    steps = traced.tests
    spaced = np.minimum(4 * traced.delay_days[steps], 1)
    importance = SAME_DAY_WEIGHT + (1 - SAME_DAY_WEIGHT) * spaced
    later = importance.sum() - np.cumsum(importance)
    passed = np.where(traced.grade[steps] > Grade.AGAIN, 1.0, 0.0)
    return passed, importance / (1 + later / HALF_WEIGHT_AFTER)


def first_sight_days(traced: Trace) -> float:
    """How far the log can vouch for a first pass, going by the delays that have tested one."""
    before = traced.before_tests
    once_seen = (before < len(traced.card)) & (traced.grade[before] > Grade.AGAIN)
    delays = np.append(traced.delay_days[traced.tests[once_seen]], np.zeros(5))
    return min(BEYOND_TESTED * float(np.quantile(delays, 0.85)), LONGEST_FIRST_SIGHT_DAYS)


def _pass_grades(log: ReviewLog) -> tuple[float, ...]:
    counts = np.bincount(log.grade[-MOST_JUDGED:], minlength=Grade.EASY + 1)[Grade.HARD :]
    smoothed = counts + 20 * np.array(USUAL_PASS_GRADES)
    return tuple((smoothed / smoothed.sum()).tolist())
