"""Cairn under test: arrays stand in for the database, and every decision is the product's."""

import math

import numpy as np

from flashcards import leitner
from flashcards.leitner import Phase
from flashcards.leitner.answers import GRADES
from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.planner import make_plan
from flashcards.leitner.simulation.study import FIRST_DAY, Course, Scheduler
from flashcards.memory import Context, RecallModel, refit, refit_due

DECK = 1
# The site replans daily. To save time the simulation does so on these days, then at its own pace.
EARLY_REPLANS = (0, 3, 7, 14)
# No slider is previewed here, so only the targets that recall could give way to are solved.
TARGETS = (0.85,)


class Cairn(Scheduler):
    def __init__(self, course: Course, target: float = leitner.Settings.target) -> None:
        super().__init__(course)
        self.settings = leitner.Settings(minutes=(course.minutes,) * 7, target=target)
        self.limits = [leitner.Limit(frozenset({DECK}), most_new=course.most_new)]
        self.exam_day = FIRST_DAY + course.days if course.exam else leitner.NO_EXAM
        self.model, self.context, self.rows_at_refit = RecallModel.prior(), Context(), 0
        self.memories = self.model.new(course.cards)
        self.last_time = np.zeros(course.cards)
        self.answered_today = 0
        self.plan = leitner.provisional_plan(self.model, self.settings, FIRST_DAY)
        self.plans: dict[int, leitner.Plan] = {}

    def start_day(self, today: int) -> None:
        day, self.answered_today = today - FIRST_DAY, 0
        if day in EARLY_REPLANS or day % self.course.replan_days == 0:
            costs = self._learn_from_log()
            self.plan = make_plan(self.model, self._situation(today, costs), TARGETS)
            self.plans[day] = self.plan
        if day in self.plans or self.course.exam:
            moves = leitner.retime(self.plan, self.model, self._situation(today, self.plan.costs))
            self.due[moves.card] = moves.due

    def next_cards(self, today: int, spent_seconds: float) -> Ints:
        due, new = self.due_cards(today), self.new_cards()
        counts = leitner.DeckCounts(due=len(due), new=len(new), introduced=self.introduced(today))
        left = leitner.allowance(
            self.plan, {DECK: counts}, today=today, spent_seconds=spent_seconds, limits=self.limits
        )
        if left.ahead:
            early = np.flatnonzero((self.due > today) & (self.last_day < today))
            due = np.append(due, early[np.argsort(self.due[early], kind="stable")])
        reviews = due[: left.reviews.get(DECK, 0) + left.ahead]
        new = new[: left.new.get(DECK, 0)]
        candidates = [
            *(leitner.Candidate(card, Phase.REVIEW, self.due[card]) for card in reviews.tolist()),
            *(leitner.Candidate(card, Phase.NEW, card) for card in new.tolist()),
        ]
        # The site asks again after every answer; here, after half of the minutes left.
        share = (self.course.minutes - spent_seconds / 60) / max(2 * left.minutes, 1e-9)
        picked = leitner.pick(
            candidates,
            now=0,
            reviews_left=len(reviews),
            new_left=len(new),
            answered_today=self.answered_today,
            count=max(3, math.ceil(min(share, 1) * len(candidates))),
        )
        self.answered_today += len(picked)
        return np.array([card.id for card in picked], dtype=np.int64)

    def days_until_due(self, cards: Ints, time: Floats, grade: Ints, seconds: Floats) -> Ints:
        delay = np.where(self.phase[cards] == Phase.NEW, 0, time - self.last_time[cards])
        after = self.model.advance(
            self.memories[cards].repeat(4, axis=0),
            delay.repeat(4),
            np.tile(GRADES, len(cards)),
            seconds=seconds.repeat(4),
            context=self.context,
        )
        outcomes = leitner.outcomes(
            self.plan,
            self.model,
            after,
            phase=self.phase[cards],
            card=cards,
            deck=DECK,
            today=int(time[0]),
            exam_day=self.exam_day,
        )
        pressed = 4 * np.arange(len(cards)) + grade - 1
        self.memories[cards], self.last_time[cards] = after[pressed], time
        return outcomes.days.ravel()[pressed]

    def _learn_from_log(self) -> leitner.Costs:
        log = self.log()
        if refit_due(self.rows_at_refit, len(log)):
            result, self.rows_at_refit = refit(log, self.model), len(log)
            if result.adopt:
                self.model = result.model
        if len(log):
            replay = self.model.replay(log)
            self.memories[replay.card], self.context = replay.memories, replay.context
        return leitner.measure_costs(log)

    def _situation(self, today: int, costs: leitner.Costs) -> leitner.Situation:
        seen, new = np.flatnonzero(self.phase != Phase.NEW), len(self.new_cards())
        cards = leitner.Cards(
            id=seen,
            deck=np.full(len(seen), DECK),
            strength=self.model.strength(self.memories[seen]),
            difficulty=self.model.difficulty(self.memories[seen]),
            last_review=self.last_day[seen],
            due=self.due[seen],
            pinned=np.zeros(len(seen), dtype=bool),
        )
        exams = [leitner.Exam(1, self.exam_day, seen, {DECK: new})] if self.course.exam else []
        decks = [leitner.Deck(DECK, new)]
        return leitner.Situation(today, self.settings, costs, cards, decks, exams, self.limits)
