"""The schedulers that Cairn is compared with."""

import math

import numpy as np

from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.inputs import Phase
from flashcards.leitner.simulation.fsrs import Fsrs
from flashcards.leitner.simulation.study import DAY_MS, FIRST_DAY, Course, Scheduler
from flashcards.memory import Grade

REFIT_DAYS = 30
# More than any card is likely to take, so that a batch does not overrun the day.
CARD_SECONDS = 45


class Baseline(Scheduler):
    """Reviews oldest first, then as many new cards as the minutes and the limit allow."""

    def next_cards(self, today: int, spent_seconds: float) -> Ints:
        course = self.course
        most_new = None if course.most_new is None else course.most_new - self.introduced(today)
        cards = np.append(self.due_cards(today), self.new_cards()[:most_new])
        return cards[: max(0, math.ceil((60 * course.minutes - spent_seconds) / CARD_SECONDS))]


class FsrsScheduler(Baseline):
    """FSRS-6 at a fixed retention. Each month it is refitted and every card is rescheduled."""

    def __init__(self, course: Course, retention: float) -> None:
        super().__init__(course)
        self.retention, self.law = retention, Fsrs()
        self.stability, self.difficulty = np.zeros((2, course.cards))

    def start_day(self, today: int) -> None:
        if today == FIRST_DAY or (today - FIRST_DAY) % REFIT_DAYS:
            return
        log = self.log()
        day = log.time_ms // DAY_MS
        self.law = Fsrs.fitted(log.card, day, log.grade)
        self.stability[:] = 0
        order = np.argsort(log.card, kind="stable")
        nth = np.arange(len(log)) - np.searchsorted(log.card[order], log.card[order])
        for depth in range(nth.max() + 1):
            rows = order[nth == depth]
            self._advance(log.card[rows], day[rows], log.grade[rows])
        self.due = self.last_day + self._interval(self.stability)

    def days_until_due(self, cards: Ints, time: Floats, grade: Ints, seconds: Floats) -> Ints:
        self._advance(cards, time.astype(np.int64), grade)
        return self._interval(self.stability[cards])

    def _advance(self, cards: Ints, day: Ints, grade: Ints) -> None:
        gap = np.where(self.stability[cards] > 0, day - self.last_day[cards], 0)
        self.stability[cards], self.difficulty[cards] = self.law.advance(
            self.stability[cards], self.difficulty[cards], gap, grade
        )
        self.last_day[cards] = day

    def _interval(self, stability: Floats) -> Ints:
        return self.law.interval(stability, self.retention).round().clip(1, 36500).astype(np.int64)


class Sm2(Baseline):
    """Wozniak's SM-2, with Hard, Good and Easy as its qualities 3, 4 and 5."""

    def __init__(self, course: Course) -> None:
        super().__init__(course)
        self.easiness = np.full(course.cards, 2.5)
        self.interval = np.ones(course.cards, dtype=np.int64)

    def days_until_due(self, cards: Ints, time: Floats, grade: Ints, seconds: Floats) -> Ints:
        passed = (self.phase[cards] == Phase.REVIEW) & (grade > Grade.AGAIN)
        missing = Grade.EASY - grade
        change = passed * (0.1 - missing * (0.08 + missing * 0.02))
        self.easiness[cards] = np.maximum(1.3, self.easiness[cards] + change)
        last = self.interval[cards]
        longer = np.where(last == 1, 6, np.ceil(last * self.easiness[cards]))
        self.interval[cards] = np.where(passed, longer, 1)
        return self.interval[cards]


class Ladder(Baseline):
    """Leitner's boxes: a pass doubles the wait, and a lapse starts again from one day."""

    def __init__(self, course: Course) -> None:
        super().__init__(course)
        self.interval = np.ones(course.cards, dtype=np.int64)

    def days_until_due(self, cards: Ints, time: Floats, grade: Ints, seconds: Floats) -> Ints:
        passed = (self.phase[cards] == Phase.REVIEW) & (grade > Grade.AGAIN)
        self.interval[cards] = np.where(passed, 2 * self.interval[cards], 1)
        return self.interval[cards]
