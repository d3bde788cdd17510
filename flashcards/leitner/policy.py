"""How long a card waits, and which day that puts it on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.boxes import nearest_states
from flashcards.leitner.inputs import Settings
from flashcards.memory import RecallModel

LOWEST_RECALL = 0.7
JITTER = 0.15


@dataclass(frozen=True)
class Policies:
    """The linear program's delay for every state, at each of a rising series of recall targets."""

    targets: Floats
    log_stretch: Floats  # By target and state: the log of delay over strength.

    def blend(self, targets: ArrayLike) -> Floats:
        """The weight of each solved target in each of `targets`, along a new last axis."""
        levels = np.arange(len(self.targets))
        level = np.interp(np.asarray(targets), self.targets, levels)
        return np.asarray(np.maximum(0, 1 - np.abs(np.subtract.outer(level, levels))))

    def delay(self, strength: Floats, difficulty: Floats, target: ArrayLike) -> Floats:
        level = np.interp(np.asarray(target), self.targets, np.arange(len(self.targets)))
        low, high = np.floor(level).astype(np.int64), np.ceil(level).astype(np.int64)
        states, weights = nearest_states(strength, difficulty)
        below = (self.log_stretch[low, states] * weights).sum(axis=0)
        above = (self.log_stretch[high, states] * weights).sum(axis=0)
        return np.asarray(strength * np.exp(below + (above - below) * (level - low))).clip(1)


def longest_delay(model: RecallModel, settings: Settings, strength: Floats) -> Floats:
    return model.delay_for(strength, LOWEST_RECALL).clip(1, settings.max_interval)


def jitter_window(delay: Floats, longest: Floats) -> tuple[Floats, Floats]:
    """The days after an answer, as a span whose whole parts are the candidates."""
    delay = np.minimum(delay, longest)
    reach = np.maximum(JITTER * delay, np.minimum(delay / 3, 1)).clip(0.5)
    return np.maximum(delay + 0.5 - reach, 1), np.minimum(
        delay + 0.5 + reach, np.floor(longest) + 1
    )


def draw(card: Ints, day: ArrayLike) -> Floats:
    """A number in [0, 1) that is the same whenever this card is answered on this day."""
    mixed = card.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.asarray(day, np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(multiplier)
    return np.asarray((mixed >> np.uint64(11)) / 2.0**53)


class Calendar:
    """Study time laid end to end, so that a day is chosen in proportion to its minutes."""

    def __init__(self, settings: Settings, first_day: int, last_day: int) -> None:
        self._first = first_day
        after_days_off = max(settings.days_off, default=0) + 1
        count = max(last_day, min(after_days_off, last_day + 366)) - first_day + 8
        seconds = settings.seconds(first_day, count)
        self._seconds = seconds if seconds.any() else np.ones(count)
        self._elapsed = np.append(0, self._seconds.cumsum())

    def choose(self, start: ArrayLike, end: ArrayLike, fraction: Floats) -> Ints:
        """The day `fraction` of the way through the span's study time, or else the next one."""
        low, high = self._time_at(start), self._time_at(end)
        day = np.searchsorted(self._elapsed, low + fraction * (high - low), side="right") - 1
        return self._first + day

    def last_study_day(self, latest: ArrayLike) -> Ints:
        """On or before `latest`; the day before the calendar starts if there is none."""
        elapsed = self._time_at(np.asarray(latest) + 1.0)
        return self._first + np.searchsorted(self._elapsed, elapsed, side="left") - 1

    def _time_at(self, day: ArrayLike) -> Floats:
        offset = (np.asarray(day) - self._first).clip(0, len(self._seconds) - 1)
        whole = offset.astype(np.int64)
        return np.asarray(self._elapsed[whole] + (offset - whole) * self._seconds[whole])
