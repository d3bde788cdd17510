"""An exam's share of the minutes, and what its rehearsal means for the learner."""

import math
from collections.abc import Mapping

import numpy as np

from flashcards.leitner.arrays import Floats
from flashcards.leitner.exams import BUDGET_SCALES, Edges, rehearse
from flashcards.leitner.inputs import Exam, Settings, Situation
from flashcards.leitner.intake import most_new_per_day
from flashcards.leitner.plan import ExamOutlook, ExamPlan, Plan
from flashcards.memory import RecallModel

# Each day, new cards come at least at the pace that would finish in this share of the time left.
INTRODUCTION_SHARE = 0.5
# The part of each day that exams may claim whatever else is due.
LEAST_SHARE = 0.5
# An exam further off is planned as if it were this far.
FURTHEST_DAYS = 730


def exam_seconds(budget: Floats, other_load: Floats | float) -> Floats:
    return np.maximum(budget - other_load, LEAST_SHARE * budget)


def exam_outlooks(
    model: RecallModel, situation: Situation, other_load: Floats, learning_days: float
) -> dict[int, ExamOutlook]:
    """`other_load` is the seconds a day that cards outside any exam will take, and
    `learning_days` how long a new card counts as being learned."""
    if not situation.coming_exams:
        return {}
    edges, settings, today = Edges.of(model, situation.costs), situation.settings, situation.today
    if not settings.mean_seconds:
        settings = Settings(days_off=settings.days_off)
    outlooks = {}
    for exam in situation.coming_exams:
        cards = situation.cards[np.isin(situation.cards.id, exam.cards)]
        new_cards = {deck: count for deck, count in exam.new_cards.items() if count}
        if not len(cards) and not new_cards:
            continue
        days = min(exam.day - today, FURTHEST_DAYS)
        budget = np.outer(BUDGET_SCALES, settings.seconds(today, days))
        budget[:, 0] = np.maximum(budget[:, 0] - situation.spent_seconds, 0)
        others = other_load[np.minimum(np.arange(days), len(other_load) - 1)]
        budget = exam_seconds(budget, others) * _share_among_exams(situation, exam, days)
        most_new = most_new_per_day(new_cards, situation.limits, learning_days) * (budget[-1] > 0)
        outlooks[exam.id] = ExamOutlook(
            day=exam.day,
            new_cards=new_cards,
            minutes=BUDGET_SCALES * settings.mean_seconds / 60,
            rehearsal=rehearse(edges, cards, sum(new_cards.values()), today, budget, most_new),
        )
    return outlooks


def _share_among_exams(situation: Situation, exam: Exam, days: int) -> Floats:
    """Each day's part for this exam among those still to come, by their cards and nearness."""
    dates = situation.today + np.arange(days)

    def urgency(one: Exam, cards: int) -> Floats:
        return np.asarray((one.day > dates) * cards / np.maximum(one.day - dates, 1))

    own = urgency(exam, max(1, len(exam.cards) + sum(exam.new_cards.values())))
    rivals = (
        urgency(
            other,
            len(np.setdiff1d(other.cards, exam.cards))
            + sum(max(0, n - exam.new_cards.get(d, 0)) for d, n in other.new_cards.items()),
        )
        for other in situation.coming_exams
        if other.id != exam.id
    )
    return own / sum(rivals, own)


def exam_plan(outlook: ExamOutlook, settings: Settings, today: int) -> ExamPlan:
    rehearsal, minutes = outlook.rehearsal, max(settings.mean_seconds / 60, 1e-3)
    log_minutes = np.log(outlook.minutes)
    log_forgotten = np.log(np.maximum(1 - rehearsal.recall, 1e-6))
    recall = 1 - math.exp(np.interp(math.log(minutes), log_minutes, log_forgotten))
    if minutes < outlook.minutes[0]:
        known = [rehearsal.recall_unstudied, recall]
        recall = float(np.interp(minutes, [0, outlook.minutes[0]], known))

    tried = np.union1d(np.geomspace(outlook.minutes[0], outlook.minutes[-1], 200), [minutes])
    tried = tried[tried >= outlook.minutes[0]]
    fitting = np.interp(np.log(tried), log_minutes, log_forgotten) <= math.log(1 - settings.target)
    fitting &= np.interp(np.log(tried), log_minutes, rehearsal.missed_cards) < 1
    needed = float(tried[fitting.argmax()]) if fitting.any() else None

    budget = settings.seconds(today, rehearsal.day - today)
    new_cards = sum(outlook.new_cards.values())
    time_left = 1 - budget.cumsum() / max(float(budget.sum()), 1.0)
    steady = new_cards * (1 - time_left.clip(0) ** (1 / INTRODUCTION_SHARE))
    rehearsed = rehearsal.new[outlook.nearest_budget(settings)].cumsum()
    by_then = np.ceil(np.maximum(rehearsed, steady) - 0.01).clip(0, new_cards)
    return ExamPlan(
        day=outlook.day,
        recall=recall,
        fits=needed is not None and needed <= minutes,
        minutes_needed=None if needed is None else float(math.ceil(needed - 0.01)),
        new_cards=outlook.new_cards,
        new_by_day=np.diff(by_then, prepend=0),
    )


def exam_quotas(plan: Plan, day: int) -> list[tuple[int, Mapping[int, float]]]:
    """For each coming exam, soonest first: the least new cards on this day, and their decks."""
    return [
        (round(exam.new_by_day[day - plan.day]), exam.new_cards)
        for exam in sorted(plan.exams.values(), key=lambda exam: exam.day)
        if 0 <= day - plan.day < len(exam.new_by_day)
    ]
