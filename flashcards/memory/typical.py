"""The history to expect of a card, given only its strength and difficulty.

A planner knows a card by those two numbers. To tell it where such a card goes next, a few hundred
cards are studied in simulation, and the rest of their history is regressed on the two.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from flashcards.memory.curve import Curve
from flashcards.memory.log import Floats, Grade
from flashcards.memory.state import STRONGEST, WEAKEST, WIDTH, History, Memories
from flashcards.memory.strength import TRUSTED_PER_DAY_OF_AGE

USUAL_PASS_GRADES = (0.12, 0.78, 0.10)
CARDS, REVIEWS = 400, 16
FIRST_SIGHT_RECALL = 0.7
REPEAT_DAYS = 0.004
HORIZON_DAYS = 3000
COUNTS = [
    History._fields.index(name)
    for name in ("age", "answers", "passes", "lapses", "stumbles", "failures_today", "hards")
]


@dataclass(frozen=True, eq=False)
class TypicalCards:
    coefficients: Floats

    @classmethod
    def simulated(
        cls,
        advance: Callable[[Memories, ArrayLike, ArrayLike], Memories],
        curve: Curve,
        pass_grades: tuple[float, ...],
    ) -> Self:
        random = np.random.default_rng(0)
        memories, delay = np.zeros((CARDS, WIDTH)), np.zeros(CARDS)
        recall = np.full(CARDS, FIRST_SIGHT_RECALL)
        seen = []
        for review in range(REVIEWS):
            passed = random.random(CARDS) < recall
            grade = np.where(passed, Grade.HARD + random.choice(3, CARDS, p=pass_grades), 1)
            memories = advance(memories, delay, grade)
            repeated = ~passed if review else grade < Grade.EASY
            memories[repeated] = advance(memories[repeated], REPEAT_DAYS, Grade.GOOD)
            seen.append(memories[History(*memories.T[1:]).age < HORIZON_DAYS])
            delay = np.maximum(curve.delay_for(memories[:, 0], random.uniform(0.8, 0.93, CARDS)), 1)
            recall = curve.recall(memories[:, 0], delay)

        strength, *columns = np.concatenate(seen).T
        history = np.array(columns)
        basis = _basis(strength, History(*columns).difficulty)
        history[0], history[COUNTS] = np.log(history[0]), np.log1p(history[COUNTS])
        # The ridge keeps the answer tame where this learner would have no cards.
        gram = basis @ basis.T + np.diag([0, 0, *[1.0] * (len(basis) - 2)])
        return cls(np.linalg.lstsq(gram, basis @ history.T)[0].T)

    def at(self, strength: ArrayLike, difficulty: ArrayLike) -> Memories:
        days, hardness = (np.ravel(each) for each in np.broadcast_arrays(strength, difficulty))
        history = self.coefficients @ _basis(days, hardness)
        history[0] = np.exp(history[0]).clip(WEAKEST, STRONGEST)
        history[COUNTS] = np.expm1(history[COUNTS].clip(0, 10))
        likely = History(*history)
        age = np.maximum(likely.age, days / TRUSTED_PER_DAY_OF_AGE)
        return np.column_stack([days, *likely._replace(difficulty=hardness, age=age)])


def _basis(strength: Floats, difficulty: Floats) -> Floats:
    size = np.log(np.clip(strength, 0.05, STRONGEST))
    return np.array(
        [
            np.ones(len(size)),
            size,
            np.log1p(strength / 3),
            difficulty,
            difficulty**3,
            size * difficulty,
        ]
    )
