"""The scheduler. Every decision is made here; callers load rows and store results.

A day is the learner's own date as `date.toordinal()`. Nothing here reads a clock, and nothing
exported here imports a solver: `planner` and `geometric_program` do.

In the worker, each day and after any change:

    costs = measure_costs(log)
    situation = Situation(today, Settings(...), costs, Cards.from_rows(rows), decks, exams, limits)
    plan = planner.make_plan(model, situation)    # PlanningError: keep the last plan
    moves = retime(plan, model, situation)        # store moves.due for moves.card
    plan.to_dict(), Plan.from_dict(stored)        # until there is one: provisional_plan(...)

In a request:

    left = allowance(plan, {deck: DeckCounts(...)}, today=..., spent_seconds=..., limits=...)
    pick(candidates, now=..., reviews_left=..., new_left=...)
    after = after_each_grade(model, memories, delay_days)
    outcomes(plan, model, after, phase=..., card=..., deck=..., today=..., exam_day=...)

Candidates are all cards in a step, the oldest due reviews, and each deck's first `left.new[deck]`
new cards, those of an exam first. A card's `exam_day` is that of its next exam. After a change of
settings, `replace(plan, settings=...)` obeys the new minutes until the worker has replanned.

For pages: `plan.boxes(decks)`, `box_of`, `preview` for sliders and limits, `daily_curve` and
`throughput_curve` for admins, and `target_for` to convert Anki's desired retention. A sprint is
`Sprint.start(plan.sprint, card_ids)`, then `next_card` and `answer` in turn.
"""

from flashcards.leitner.allowance import Allowance, DeckCounts, allowance
from flashcards.leitner.answers import Outcomes, after_each_grade, outcomes
from flashcards.leitner.boxes import BOX_FLOORS, BOXES, LEARNED_STRENGTH, box_of
from flashcards.leitner.costs import measure_costs
from flashcards.leitner.inputs import (
    NO_EXAM,
    Cards,
    Costs,
    Deck,
    Exam,
    Limit,
    Phase,
    Settings,
    Situation,
)
from flashcards.leitner.phase_transition import ThroughputCurve, throughput_curve
from flashcards.leitner.picker import Candidate, pick
from flashcards.leitner.plan import (
    Box,
    DeckPlan,
    ExamPlan,
    Plan,
    PlanningError,
    pass_rate_for,
    provisional_plan,
    target_for,
)
from flashcards.leitner.projection import DailyCurve, daily_curve, preview
from flashcards.leitner.retiming import Moves, retime
from flashcards.leitner.sprint import Pace, Sprint, SprintRates

__all__ = [
    "BOXES",
    "BOX_FLOORS",
    "LEARNED_STRENGTH",
    "NO_EXAM",
    "Allowance",
    "Box",
    "Candidate",
    "Cards",
    "Costs",
    "DailyCurve",
    "Deck",
    "DeckCounts",
    "DeckPlan",
    "Exam",
    "ExamPlan",
    "Limit",
    "Moves",
    "Outcomes",
    "Pace",
    "Phase",
    "Plan",
    "PlanningError",
    "Settings",
    "Situation",
    "Sprint",
    "SprintRates",
    "ThroughputCurve",
    "after_each_grade",
    "allowance",
    "box_of",
    "daily_curve",
    "measure_costs",
    "outcomes",
    "pass_rate_for",
    "pick",
    "preview",
    "provisional_plan",
    "retime",
    "target_for",
    "throughput_curve",
]
