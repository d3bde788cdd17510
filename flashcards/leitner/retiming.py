"""Moving due dates when the plan, the model, an exam or the days off have changed."""

from dataclasses import dataclass

import numpy as np

from flashcards.leitner import exams
from flashcards.leitner.answers import due_days
from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.exam_plans import exam_quotas, exam_seconds
from flashcards.leitner.forecast import FORECAST_DAYS, is_mistimed
from flashcards.leitner.inputs import Situation
from flashcards.leitner.plan import Plan
from flashcards.leitner.policy import longest_delay
from flashcards.memory import RecallModel

# A card whose day is off may come this much of its interval early.
EARLY_SHARE = 0.3
# From this many days before an exam, its own plan decides which of its cards are due.
RUN_UP_DAYS = 90


@dataclass(frozen=True)
class Moves:
    card: Ints
    due: Ints


def retime(plan: Plan, model: RecallModel, situation: Situation) -> Moves:
    """New due days for the cards that need them.

    A card is only ever brought forward into minutes that are free, and onto today only as
    practice for an exam. Cards answered today that are still due today are left alone.
    """
    cards, today = situation.cards, situation.today
    if not len(cards):
        return Moves(cards.id, cards.due)
    exam_day = situation.exam_days()
    delay = plan.policies.delay(cards.strength, cards.difficulty, plan.targets_of(cards.deck))
    delay = np.minimum(delay, longest_delay(model, plan.settings, cards.strength))
    wanted = due_days(plan, model, cards.strength, delay, cards.id, cards.last_review, exam_day)
    movable = (cards.due > today) | (cards.last_review < today)
    misses_exam = (cards.due >= exam_day) & (wanted < exam_day)
    too_long = (cards.due - cards.last_review > plan.settings.max_interval) & ~cards.pinned
    # What was brought forward for an exam stays there.
    stays = (cards.due < exam_day) & (wanted > cards.due)
    moving = movable & ~stays & (is_mistimed(cards, delay) | misses_exam | too_long)

    due = np.where(moving & (wanted > np.maximum(cards.due, today)), wanted, cards.due)
    days = _Days(situation, plan.review_seconds)
    days.bring_forward(due, np.flatnonzero(moving & (wanted < due)), wanted)
    # A card that found no room before its exam competes for the time there is.
    due = np.where(misses_exam & (due >= exam_day), np.maximum(wanted, today + 1), due)
    days.clear_days_off(due, cards.last_review)

    _practise(plan, model, situation, due)
    moved = due != cards.due
    return Moves(cards.id[moved], due[moved])


def _practise(plan: Plan, model: RecallModel, situation: Situation, due: Ints) -> None:
    """Give today's minutes for near exams to the cards that gain the most, changing `due`."""
    cards, today = situation.cards, situation.today
    outlooks = plan.outlook.exams if plan.outlook else {}
    near = [
        (exam, outlooks[exam.id].rehearsal)
        for exam in situation.coming_exams
        if exam.id in outlooks and outlooks[exam.id].day == exam.day <= today + RUN_UP_DAYS
    ]
    if not near:
        return
    edges = exams.Edges.of(model, plan.costs)
    claimed = np.zeros(len(cards), dtype=bool)
    gain, seconds, later = np.zeros(len(cards)), np.zeros(len(cards)), due.copy()
    for exam, rehearsal in near:
        own = ~claimed & (cards.last_review < today) & np.isin(cards.id, exam.cards)
        budget = situation.settings.seconds(today + 1, exam.day - today - 1)
        open_days = today + 1 + np.flatnonzero(budget)
        practice = exams.practice(edges, rehearsal, cards[own], today, open_days)
        gain[own], seconds[own], later[own] = practice.gain, practice.seconds, practice.later
        claimed |= own

    other_load = plan.review_seconds * (~claimed & (due <= today)).sum()
    free = exam_seconds(situation.seconds_left(1), other_load)[0] - _owed_seconds(plan, situation)
    best = np.flatnonzero(gain > exams.LEAST_PRICE)
    best = best[np.argsort(-gain[best], kind="stable")]
    chosen = best[seconds[best].cumsum() - seconds[best] / 2 < free]
    # Cards that are due but gain less make way; the rest keep their dates, to spare the log.
    making_way = claimed & (due <= today)
    making_way[chosen] = False
    due[making_way] = later[making_way]
    due[chosen] = np.minimum(due[chosen], today)


def _owed_seconds(plan: Plan, situation: Situation) -> float:
    """For the new cards that exams still need today."""
    owed = sum(
        max(0, quota - sum(deck.introduced_today for deck in situation.decks if deck.id in decks))
        for quota, decks in exam_quotas(plan, situation.today)
    )
    return owed * plan.costs.new_seconds


class _Days:
    """Changes `due` in place, counting the reviews that each coming day has room for."""

    def __init__(self, situation: Situation, review_seconds: float) -> None:
        self.today = situation.today
        self.budget = situation.settings.seconds(self.today, FORECAST_DAYS)
        self.capacity = situation.seconds_left(FORECAST_DAYS) // review_seconds

    def room(self, due: Ints) -> Floats:
        """From tomorrow, after whatever earlier days leave undone."""
        day = (due - self.today).clip(0, FORECAST_DAYS)
        spare = (self.capacity - np.bincount(day, minlength=FORECAST_DAYS + 1)[:-1]).cumsum()
        room = np.diff(np.maximum.accumulate(spare.clip(0)), prepend=0)
        room[0] = 0
        return room

    def bring_forward(self, due: Ints, which: Ints, wanted: Ints) -> None:
        """First come, first served, from the day each card is wanted."""
        which = which[np.argsort(wanted[which], kind="stable")]
        day = (wanted[which] - self.today).clip(1, FORECAST_DAYS)
        asked = np.bincount(day, minlength=FORECAST_DAYS + 1)[:-1].cumsum()
        # Half the room, since these cards and today's will themselves come back.
        offered = (self.room(due) / 2).cumsum()
        served = offered + np.minimum.accumulate(np.minimum(asked - offered, 0))
        placed = self.today + np.searchsorted(served + 1e-6, np.arange(1, len(which) + 1))
        due[which] = np.minimum(due[which], np.maximum(placed, wanted[which]))

    def clear_days_off(self, due: Ints, last_review: Ints) -> None:
        """Each card goes to the nearest day with room, or else to the first day back."""
        study_days = np.flatnonzero(self.budget)
        days_off = np.flatnonzero(self.budget[1 : study_days.max(initial=0)] == 0) + 1
        is_off = np.isin(due - self.today, days_off)
        room = self.room(due[~is_off])
        stranded = np.flatnonzero(is_off)
        for day in np.unique(due[stranded] - self.today).tolist():
            cards = stranded[due[stranded] == self.today + day]
            # The shortest intervals suffer most from a move, so they choose first.
            cards = cards[np.argsort(-last_review[cards], kind="stable")]
            back = int(study_days[study_days > day][0])
            near = study_days[(room[study_days] >= 1) & (study_days < back + 7)]
            for other in near[np.argsort(np.abs(near - day), kind="stable")].tolist():
                interval = self.today + day - last_review[cards]
                able = np.flatnonzero(day - other <= EARLY_SHARE * interval)[: int(room[other])]
                due[cards[able]] = self.today + other
                room[other] -= len(able)
                cards = np.delete(cards, able)
                if not len(cards):
                    break
            due[cards] = self.today + back
