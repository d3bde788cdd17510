"""Making a plan. This imports the solvers, so only the worker should import it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flashcards.leitner.boxes import LEARNED_STRENGTH
from flashcards.leitner.census import box_totals
from flashcards.leitner.exam_plans import exam_outlooks
from flashcards.leitner.forecast import load_curves
from flashcards.leitner.geometric_program import solve_sprint
from flashcards.leitner.inputs import NO_EXAM, Situation
from flashcards.leitner.linear_program import solve_policies
from flashcards.leitner.plan import Outlook, Plan
from flashcards.leitner.projection import preview
from flashcards.memory import RecallModel

# Solved besides the learner's own target: for decks, for sliders, and for recall to give way to.
TARGETS = (0.8, 0.85, 0.89, 0.92, 0.94, 0.96, 0.975, 0.99)


def make_plan(model: RecallModel, situation: Situation, targets: Sequence[float] = TARGETS) -> Plan:
    """Raises `PlanningError` if a solver fails."""
    settings, cards, target = situation.settings, situation.cards, situation.settings.target
    solved = solve_policies(model, situation, sorted({*targets, target}))
    policies = solved.policies
    curves = load_curves(model, situation, policies)

    rates = 1 / policies.delay(cards.strength, cards.difficulty, target)
    shares = rates / rates.sum()
    decks, deck_row = np.unique(cards.deck, return_inverse=True)
    in_exams = float(shares[situation.exam_days() != NO_EXAM].sum())
    other_load = (1 - in_exams) * policies.blend(target) @ curves.load
    learning_days = max(1.0, float((policies.blend(target) @ curves.newcomer_learning).sum()))
    overdue = np.count_nonzero(cards.due < situation.today)
    outlook = Outlook(
        mean_recall=solved.mean_recall,
        pass_rate=solved.pass_rate,
        load=curves.load,
        newcomer_load=curves.newcomer_load,
        newcomer_learning=curves.newcomer_learning,
        load_shares=dict(zip(decks.tolist(), np.bincount(deck_row, shares).tolist(), strict=True)),
        learning=dict(Counter(cards.deck[cards.strength < LEARNED_STRENGTH].tolist())),
        overdue_seconds=float(overdue * situation.costs.pass_seconds),
        spent_seconds=float(situation.spent_seconds),
        exams=exam_outlooks(model, situation, other_load, learning_days),
        exam_load_share=in_exams,
    )
    bare = Plan(situation.today, settings, situation.costs, policies, target, target, target)
    plan = preview(replace(bare, outlook=outlook), settings, situation.decks, situation.limits)
    return replace(
        plan,
        box_totals=box_totals(
            plan,
            model,
            cards.deck,
            cards.strength,
            cards.difficulty,
            situation.today - cards.last_review,
        ),
        sprint=solve_sprint(situation.costs.pace),
    )
