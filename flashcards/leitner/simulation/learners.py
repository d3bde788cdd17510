"""Learners whose true memory no scheduler can see. Times are in days."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from scipy.special import expit, ndtr, ndtri

from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.policy import draw
from flashcards.leitner.simulation.fsrs import Fsrs
from flashcards.memory import Grade

SECONDS_SPREAD = 0.5
# How far the grade of a pass, or of a first sight, shows a card's hidden ease.
GRADE_CORRELATION = 0.5
# ACT-R counts a trace's age in seconds, which pass 40 times slower between sittings.
TICKS_A_DAY = 86_400 / 40


@dataclass(frozen=True)
class Profile:
    """Fitted to one real log by `fit_learners`."""

    log: str
    first_grades: list[float]
    pass_grades: list[float]
    step_grades: list[float]
    seconds: dict[str, float]  # Of a first sight, a pass, a lapse and a step.
    fsrs: list[float]
    act_r: dict[str, float]


def profiles() -> list[Profile]:
    stored = files(__package__).joinpath("learners.json").read_text()
    return [Profile(**profile) for profile in json.loads(stored)]


class Learner(ABC):
    """A card's nth answer has the same luck under every scheduler."""

    def __init__(self, profile: Profile, cards: int, seed: int) -> None:
        self.profile, self.seed = profile, seed
        self.last_review = np.full(cards, np.nan)
        self.answers = np.zeros(cards, dtype=np.int64)
        self.spaced_answers = np.zeros(cards, dtype=np.int64)
        self.ease = np.zeros(cards)

    @property
    def seen(self) -> Ints:
        return np.flatnonzero(self.answers)

    @abstractmethod
    def recall(self, cards: Ints, time: Floats | float) -> Floats:
        """The true chance, for cards that have been seen."""

    @abstractmethod
    def _learn(self, cards: Ints, time: Floats, grade: Ints) -> None: ...

    def answer(self, cards: Ints, time: Floats) -> tuple[Ints, Floats]:
        """Each card's grade and the seconds that it took."""
        profile, new = self.profile, self.answers[cards] == 0
        step = np.floor(time) == np.floor(self.last_review[cards])
        spaced = ~new & ~step
        turn = np.where(spaced, 2 * self.spaced_answers[cards] + 1, 2 * self.answers[cards])
        luck, whim, haste = (draw(cards + (3 * self.seed + k) * 2**20, turn) for k in range(3))
        shown = GRADE_CORRELATION * self.ease[cards]
        spread = np.sqrt(1 - GRADE_CORRELATION**2 * self.ease.any())
        rank = ndtr(shown + spread * ndtri(whim))

        def drawn(shares: list[float], quantile: Floats) -> Ints:
            return np.searchsorted(np.cumsum(shares)[:-1], quantile)

        grade = Grade.AGAIN + np.where(
            new, drawn(profile.first_grades, rank), drawn(profile.step_grades, luck)
        )
        passed = luck[spaced] < self.recall(cards[spaced], time[spaced])
        grade[spaced] = np.where(passed, Grade.HARD + drawn(profile.pass_grades, rank[spaced]), 1)
        usual = np.select(
            [new, step, grade == Grade.AGAIN],
            [profile.seconds[kind] for kind in ("first", "step", "lapse")],
            profile.seconds["pass"],
        )
        self._learn(cards, time, grade)
        self.last_review[cards] = time
        self.answers[cards] += 1
        self.spaced_answers[cards] += spaced
        return grade, usual * np.exp(SECONDS_SPREAD * ndtri(haste) - SECONDS_SPREAD**2 / 2)


class FsrsLearner(Learner):
    def __init__(self, profile: Profile, cards: int, seed: int) -> None:
        super().__init__(profile, cards, seed)
        self.law = Fsrs(profile.fsrs)
        self.stability, self.difficulty = np.zeros((2, cards))

    def recall(self, cards: Ints, time: Floats | float) -> Floats:
        return self.law.recall(self.stability[cards], np.maximum(time - self.last_review[cards], 0))

    def _learn(self, cards: Ints, time: Floats, grade: Ints) -> None:
        days = np.nan_to_num(np.floor(time) - np.floor(self.last_review[cards])).astype(np.int64)
        self.stability[cards], self.difficulty[cards] = self.law.advance(
            self.stability[cards], self.difficulty[cards], days, grade
        )


@dataclass(frozen=True)
class ActR:
    """Pavlik and Anderson's spacing model: each study leaves a trace that fades as a power law,
    the faster the more active the memory was. Each card also has a hidden ease."""

    least_decay: float
    massing: float
    threshold: float
    noise: float
    ease_spread: float

    def activity(self, times: Floats, decays: Floats, now: Floats | float) -> Floats:
        """By card, over its traces. An unused trace has a decay of 0."""
        age = 1 + np.maximum(np.asarray(now)[..., None] - times, 0) * TICKS_A_DAY
        return np.asarray((np.exp(-decays * np.log(age)) * (decays > 0)).sum(axis=1))

    def decay(self, activity: Floats) -> Floats:
        return self.least_decay + self.massing * activity

    def recall(self, activity: Floats, ease: Floats) -> Floats:
        margin = (np.log(activity) - self.threshold) / self.noise
        return expit(margin + self.ease_spread * ease)


class ActRLearner(Learner):
    def __init__(self, profile: Profile, cards: int, seed: int) -> None:
        super().__init__(profile, cards, seed)
        self.law = ActR(**profile.act_r)
        self.ease = np.random.default_rng(seed).standard_normal(cards)
        self.times, self.decays = np.zeros((2, cards, 8))

    def recall(self, cards: Ints, time: Floats | float) -> Floats:
        return self.law.recall(self._activity(cards, time), self.ease[cards])

    def _activity(self, cards: Ints, time: Floats | float) -> Floats:
        # Most cards have few traces, so those with many are summed apart.
        activity, now = np.zeros(len(cards)), np.broadcast_to(time, len(cards))
        few = self.answers[cards] <= 16
        for group, width in ((few, 16), (~few, None)):
            own = cards[group]
            times, decays = self.times[own, :width], self.decays[own, :width]
            activity[group] = self.law.activity(times, decays, now[group])
        return activity

    def _learn(self, cards: Ints, time: Floats, grade: Ints) -> None:
        if self.answers.max() == self.times.shape[1]:
            self.times, self.decays = np.pad([self.times, self.decays], [(0, 0), (0, 0), (0, 8)])
        trace = self.answers[cards]
        self.decays[cards, trace] = self.law.decay(self._activity(cards, time))
        self.times[cards, trace] = time


KINDS: dict[str, type[Learner]] = {"fsrs6": FsrsLearner, "act_r": ActRLearner}
