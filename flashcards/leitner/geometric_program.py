"""Reddy et al.'s static planning problem, solved to its global optimum."""

import math

import cvxpy as cp

from flashcards.leitner.solving import solve
from flashcards.leitner.sprint import SPRINT_BOXES, Pace, SprintRates


def solve_sprint(pace: Pace, boxes: int = SPRINT_BOXES) -> SprintRates:
    """The review rates that carry the most arrivals through the boxes.

    In terms of each box's flow of failures the paper's constraints are posynomials, which makes
    this a geometric program. It is solved for a budget of 1 and scaled back.
    """
    if boxes < 1 or not all(0 < x < math.inf for x in (pace.budget, pace.difficulty)):
        raise ValueError("The boxes, the budget and the difficulty must all be above zero.")
    difficulty = pace.difficulty / pace.budget
    arrivals = cp.Variable(pos=True)
    failures = [cp.Variable(pos=True) for _ in range(boxes)]
    # What climbs out of a box either leaves for good or falls back from the box above.
    successes = [*(arrivals + fallen for fallen in failures[1:]), arrivals]
    reviews = [
        passed + failed + (difficulty / box) * passed / failed
        for box, (passed, failed) in enumerate(zip(successes, failures, strict=True), start=1)
    ]
    problem = cp.Problem(cp.Maximize(arrivals), [sum(reviews, arrivals) <= 1])
    solve(problem, gp=True, solver=cp.CLARABEL)

    def rate(flow: cp.Expression) -> float:
        return pace.budget * float(flow.value)  # type: ignore[arg-type]

    return SprintRates(
        pace=pace,
        arrival_rate=rate(arrivals),
        review_rates=tuple(map(rate, reviews)),
        flows=tuple(rate(s) + rate(f) for s, f in zip(successes, failures, strict=True)),
    )
