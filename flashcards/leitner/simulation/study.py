"""One learner studying day after day under one scheduler."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from flashcards.leitner.answers import STEP_PHASE, STEP_SECONDS
from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.inputs import Phase
from flashcards.leitner.network import DAY_SECONDS
from flashcards.leitner.simulation.learners import Learner
from flashcards.memory import ReviewLog

FIRST_DAY = 739_621  # A Monday.
SITTING = 0.4  # When study starts, as a part of the day.
DAY_MS = 1000 * DAY_SECONDS


@dataclass(frozen=True)
class Course:
    cards: int
    days: int
    minutes: float
    most_new: int | None = None
    exam: bool = False  # On the morning after the last day.
    replan_days: int = 7


class Scheduler(ABC):
    """All share one set of same-day steps, so that they differ only in whole days."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.phase = np.full(course.cards, Phase.NEW)
        self.due, self.last_day, self.first_day = np.zeros((3, course.cards), dtype=np.int64)
        self._rows: list[tuple[Ints, Floats, Ints, Floats]] = []

    def start_day(self, today: int) -> None:
        return

    @abstractmethod
    def next_cards(self, today: int, spent_seconds: float) -> Ints:
        """Some of what is left for today; none ends the day."""

    @abstractmethod
    def days_until_due(self, cards: Ints, time: Floats, grade: Ints, seconds: Floats) -> Ints:
        """Take in the answers. What is said of a card that has a step to take is ignored."""

    def answer(self, cards: Ints, time: Floats, grade: Ints, seconds: Floats) -> Ints:
        """The seconds until each card's next step, or 0 if it is done for today."""
        today, before = int(time[0]), self.phase[cards]
        self.due[cards] = today + self.days_until_due(cards, time, grade, seconds)
        step: Ints = STEP_SECONDS[before, grade - 1]
        self.phase[cards] = np.where(step > 0, STEP_PHASE[before], Phase.REVIEW)
        self.first_day[cards[before == Phase.NEW]] = today
        self.last_day[cards] = today
        self._rows.append((cards, time, grade, seconds))
        return step

    def log(self) -> ReviewLog:
        if not self._rows:
            return ReviewLog.of([], [], [])
        card, time, grade, seconds = map(np.concatenate, zip(*self._rows, strict=True))
        order = np.argsort(time, kind="stable")
        return ReviewLog.of(card[order], time[order] * DAY_MS, grade[order], 1000 * seconds[order])

    def due_cards(self, today: int) -> Ints:
        due = np.flatnonzero((self.phase == Phase.REVIEW) & (self.due <= today))
        return due[np.argsort(self.due[due], kind="stable")]

    def new_cards(self) -> Ints:
        return np.flatnonzero(self.phase == Phase.NEW)

    def introduced(self, today: int) -> int:
        return int(np.count_nonzero(self.first_day == today))


@dataclass(frozen=True)
class Record:
    """By day. `known` is the true recall summed over the `seen` cards, half a day after study."""

    seconds: Floats
    seen: Floats
    known: Floats
    forgotten_at_end: float  # Of all the course's cards, on the morning after.

    def mean_recall(self, days: slice = slice(None)) -> float:
        return float(self.known[days].sum() / self.seen[days].sum())


def study(learner: Learner, scheduler: Scheduler) -> Record:
    course = scheduler.course
    seconds, seen, known = np.zeros((3, course.days))
    for day in range(course.days):
        today = FIRST_DAY + day
        scheduler.start_day(today)
        while len(cards := scheduler.next_cards(today, float(seconds[day]))):
            time = np.full(len(cards), today + SITTING + seconds[day] / DAY_SECONDS)
            while len(cards):
                grade, taken = learner.answer(cards, time)
                step = scheduler.answer(cards, time, grade, taken)
                seconds[day] += taken.sum()
                cards, time = cards[step > 0], (time + step / DAY_SECONDS)[step > 0]
        recall = learner.recall(learner.seen, today + SITTING + 0.5)
        seen[day], known[day] = len(recall), recall.sum()
    at_end = learner.recall(learner.seen, FIRST_DAY + course.days + SITTING).sum()
    return Record(seconds, seen, known, float(1 - at_end / course.cards))
