"""The published FSRS-6 memory model on arrays, and Anki's optimiser for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import fsrs_rs_python as reference
import numpy as np

from flashcards.leitner.arrays import Floats, Ints
from flashcards.memory import Grade

LONGEST_HISTORY = 256


@dataclass(frozen=True)
class Fsrs:
    weights: Sequence[float] = tuple(reference.DEFAULT_PARAMETERS)

    @classmethod
    def fitted(cls, card: Ints, day: Ints, grade: Ints) -> Fsrs:
        """From a log in time order."""
        histories: defaultdict[int, list[reference.FSRSReview]] = defaultdict(list)
        last_day: dict[int, int] = {}
        items = []
        for one, today, rating in zip(card.tolist(), day.tolist(), grade.tolist(), strict=True):
            gap = today - last_day.get(one, today)
            last_day[one] = today
            histories[one].append(reference.FSRSReview(rating, gap))
            if gap and len(histories[one]) <= LONGEST_HISTORY:
                items.append(reference.FSRSItem(histories[one]))
        return cls(reference.FSRS(reference.DEFAULT_PARAMETERS).compute_parameters(items))

    def recall(self, stability: Floats, days: Floats | Ints) -> Floats:
        decay = -self.weights[20]
        return np.asarray((1 + (0.9 ** (1 / decay) - 1) * days / stability) ** decay)

    def interval(self, stability: Floats, retention: float) -> Floats:
        decay = -self.weights[20]
        return np.asarray(stability * (retention ** (1 / decay) - 1) / (0.9 ** (1 / decay) - 1))

    def advance(
        self, stability: Floats, difficulty: Floats, days: Ints, grade: Ints
    ) -> tuple[Floats, Floats]:
        """A new card has a stability of 0."""
        new = stability == 0
        stability, difficulty = np.where(new, 1, stability), np.where(new, 1, difficulty)
        spaced = np.where(
            grade == Grade.AGAIN,
            self._lapsed(stability, difficulty, days),
            self._passed(stability, difficulty, days, grade),
        )
        later = np.where(days == 0, self._repeated(stability, grade), spaced)
        step, reversion = self.weights[6:8]
        moved = difficulty - step * (grade - Grade.GOOD) * (10 - difficulty) / 9
        reverted = moved + reversion * (self._first_difficulty(np.array(Grade.EASY)) - moved)
        return (
            np.where(new, np.take(self.weights, grade - 1), later).clip(0.001, 36500),
            np.where(new, self._first_difficulty(grade), reverted).clip(1, 10),
        )

    def _first_difficulty(self, grade: Ints) -> Floats:
        after_again, slope = self.weights[4:6]
        return np.asarray(after_again + 1 - np.exp(slope * (grade - 1)))

    def _passed(self, stability: Floats, difficulty: Floats, days: Ints, grade: Ints) -> Floats:
        scale, saturation, spacing = self.weights[8:11]
        hard, easy = self.weights[15:17]
        effort = np.expm1(spacing * (1 - self.recall(stability, days)))
        growth = np.exp(scale) * (11 - difficulty) * stability**-saturation * effort
        return np.asarray(stability * (1 + growth * np.take([1, hard, 1, easy], grade - 1)))

    def _lapsed(self, stability: Floats, difficulty: Floats, days: Ints) -> Floats:
        scale, hardness, savings, spacing = self.weights[11:15]
        kept = scale * difficulty**-hardness * ((stability + 1) ** savings - 1)
        ceiling = stability / np.exp(self.weights[17] * self.weights[18])
        effort = np.exp(spacing * (1 - self.recall(stability, days)))
        return np.asarray(np.minimum(kept * effort, ceiling))

    def _repeated(self, stability: Floats, grade: Ints) -> Floats:
        slope, offset, saturation = self.weights[17:20]
        growth = np.exp(slope * (grade - Grade.GOOD + offset)) * stability**-saturation
        return stability * np.where(grade >= Grade.HARD, np.maximum(growth, 1), growth)
