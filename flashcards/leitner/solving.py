"""The one place where a solver is run. Importing this module imports cvxpy."""

from typing import Any

import cvxpy as cp

from flashcards.leitner.plan import PlanningError


def solve(problem: cp.Problem, **options: Any) -> None:
    try:
        problem.solve(**options)  # type: ignore[no-untyped-call]
    except (cp.SolverError, ValueError) as error:  # cvxpy refuses NaN with a ValueError.
        raise PlanningError(f"The solver failed: {error}") from error
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise PlanningError(f"The solver found the plan {problem.status}.")
