"""Fitting the prior to many learners: the mean of their weights, and how those vary together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flashcards.memory.context import INSTANT_FEATURES
from flashcards.memory.fitting import instant_problem, scheduled_problem
from flashcards.memory.log import Floats
from flashcards.memory.model import RecallModel
from flashcards.memory.newton import Belief, Problem, bounded_step
from flashcards.memory.prior import WEIGHTS, Prior
from flashcards.memory.trace import Trace

# Before any data: a weight's centre, and how far a learner's may lie from the population's.
VAGUE = {
    "log spread": (0.5, 0.5),
    "shape": (0.6, 0.12),
    "same-day shape": (0.3, 0.12),
    "constant": (-0.6, 0.6),
}
VAGUE_FEATURE = (0.0, 0.1)
VAGUE_INSTANT = (0.0, 0.15)
# No learner counts for more than this many reviews.
MOST_EVIDENCE = 3000
ROUNDS = 8
# A dozen learners cannot settle hundreds of covariances, so these shares of them are given up.
TOWARDS_INDEPENDENCE, TOWARDS_VAGUE = 0.2, 0.1


def fit_prior(learners: Sequence[Trace]) -> Prior:
    centre, width = np.array([VAGUE.get(name, VAGUE_FEATURE) for name in WEIGHTS]).T
    scheduled, fits = _pool([scheduled_problem(traced) for traced in learners], centre, width)
    problems = [
        instant_problem(traced, RecallModel(tuple(weights.tolist()), instant_weights=()))
        for traced, weights in zip(learners, fits, strict=True)
    ]
    centre, width = np.array([VAGUE_INSTANT] * len(INSTANT_FEATURES)).T
    return Prior(scheduled, _pool(problems, centre, width)[0])


def _pool(problems: list[Problem], centre: Floats, width: Floats) -> tuple[Belief, list[Floats]]:
    """Expectation-maximisation, with each learner's loss taken as quadratic near their own fit."""
    fits, curvatures, pulls = [], [], []
    for whole in problems:
        share = MOST_EVIDENCE / max(whole.importance.sum(), MOST_EVIDENCE)
        problem = replace(whole, importance=whole.importance * share)
        weights = problem.solve(Belief(centre, np.diag((3 * width) ** -2.0)), centre)
        log_odds, derivatives = problem.predict(weights)
        gradient, curvature = problem.slopes(log_odds, derivatives())
        fits.append(weights)
        curvatures.append(curvature)
        pulls.append(curvature @ weights - gradient)

    lowest, highest = problems[0].lowest, problems[0].highest
    vague = np.diag(width**2)
    mean, precision = centre, np.linalg.inv(vague)
    anchor = precision / 1.5
    for _ in range(ROUNDS):
        doubts = np.linalg.inv(np.array(curvatures) + precision)
        alone = np.einsum("lij,lj->li", doubts, pulls)
        curvature = anchor + (precision - precision @ doubts @ precision).sum(axis=0)
        gradient = curvature @ mean - anchor @ centre - precision @ alone.sum(axis=0)
        mean = mean + bounded_step(gradient, curvature, lowest - mean, highest - mean)
        offsets = alone + doubts @ (precision @ mean) - mean
        scatter = offsets.T @ offsets / len(problems) + doubts.mean(axis=0)
        precision = np.linalg.inv(
            (1 - TOWARDS_INDEPENDENCE - TOWARDS_VAGUE) * scatter
            + TOWARDS_INDEPENDENCE * np.diag(np.diag(scatter))
            + TOWARDS_VAGUE * vague
        )
    return Belief(mean.clip(lowest, highest), precision), fits
