"""Fitting the prior to many learners: the mean of their weights, and how those vary together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flashcards.memory.context import INSTANT_FEATURES
from flashcards.memory.fitting import (
    HIGHEST,
    LOWEST,
    first_sight_days,
    instant_problem,
    scheduled_problem,
)
from flashcards.memory.log import Floats, ReviewLog
from flashcards.memory.model import RecallModel
from flashcards.memory.newton import Belief, Problem, bounded_step
from flashcards.memory.prior import WEIGHTS, Prior
from flashcards.memory.trace import trace

# Before any data: a weight's centre, and how far a learner's may lie from the population's.
VAGUE = {
    "log spread": (1.1, 0.3),
    "shape": (0.75, 0.08),
    "base": (0.3, 0.07),
    "same-day shape": (0.3, 0.12),
    "constant": (-0.6, 0.6),
}
VAGUE_FEATURE = (0.0, 0.1)
VAGUE_INSTANT = (0.0, 0.15)
# No learner counts for more than this many reviews.
MOST_EVIDENCE = 3000
ROUNDS = 25
# A dozen learners cannot settle hundreds of covariances, so these shares of them are given up.
TOWARDS_INDEPENDENCE, TOWARDS_VAGUE = 0.2, 0.1


@dataclass(frozen=True, eq=False)
class Evidence:
    """One learner's loss, taken as quadratic around their own fit."""

    weights: Floats
    curvature: Floats
    pull: Floats


def evidence(log: ReviewLog) -> tuple[Evidence, Evidence]:
    """What one learner says about the scheduled weights, and about the instant ones."""
    traced = trace(log)
    scheduled = _weigh(scheduled_problem(traced), *_vague(WEIGHTS))
    model = RecallModel(
        weights=tuple(scheduled.weights.tolist()),
        instant_weights=(),
        first_sight_days=first_sight_days(traced),
    )
    return scheduled, _weigh(instant_problem(traced, model), *_vague_instant())


def fit_prior(learners: Sequence[tuple[Evidence, Evidence]]) -> Prior:
    scheduled, instant = zip(*learners, strict=True)
    unbounded = np.full(len(INSTANT_FEATURES), np.inf)
    return Prior(
        _pool(scheduled, *_vague(WEIGHTS), LOWEST, HIGHEST),
        _pool(instant, *_vague_instant(), -unbounded, unbounded),
    )


def _vague(names: Sequence[str]) -> tuple[Floats, Floats]:
    centre, width = np.array([VAGUE.get(name, VAGUE_FEATURE) for name in names]).T
    return centre, width


def _vague_instant() -> tuple[Floats, Floats]:
    centre, width = np.array([VAGUE_INSTANT] * len(INSTANT_FEATURES)).T
    return centre, width


def _weigh(whole: Problem, centre: Floats, width: Floats) -> Evidence:
    share = MOST_EVIDENCE / max(whole.importance.sum(), MOST_EVIDENCE)
    problem = replace(whole, importance=whole.importance * share)
    weights = problem.solve(Belief(centre, np.diag((3 * width) ** -2.0)), centre)
    log_odds, derivatives = problem.predict(weights)
    gradient, curvature = problem.slopes(log_odds, derivatives())
    return Evidence(weights, curvature, curvature @ weights - gradient)


def _pool(
    learners: Sequence[Evidence], centre: Floats, width: Floats, lowest: Floats, highest: Floats
) -> Belief:
    """The mean and covariance that make the learners' logs likeliest, by turns."""
    curvatures = np.array([learner.curvature for learner in learners])
    pulls = np.array([learner.pull for learner in learners])
    vague = np.diag(width**2)
    mean, precision = centre, np.linalg.inv(vague)
    anchor = precision / 1.5
    for _ in range(ROUNDS):
        doubts = np.linalg.inv(curvatures + precision)
        alone = np.einsum("lij,lj->li", doubts, pulls)
        curvature = anchor + (precision - precision @ doubts @ precision).sum(axis=0)
        gradient = curvature @ mean - anchor @ centre - precision @ alone.sum(axis=0)
        mean = mean + bounded_step(gradient, curvature, lowest - mean, highest - mean)
        offsets = alone + doubts @ (precision @ mean) - mean
        scatter = offsets.T @ offsets / len(learners) + doubts.mean(axis=0)
        precision = np.linalg.inv(
            (1 - TOWARDS_INDEPENDENCE - TOWARDS_VAGUE) * scatter
            + TOWARDS_INDEPENDENCE * np.diag(np.diag(scatter))
            + TOWARDS_VAGUE * vague
        )
    return Belief(mean.clip(lowest, highest), precision.astype(np.float64))
