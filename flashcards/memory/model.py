"""A learner's recall model."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from flashcards.memory.context import Context
from flashcards.memory.log import DAY_MS, UNKNOWN, Floats, Grade, Ints, ReviewLog
from flashcards.memory.state import DIFFICULTY, STRENGTH, WIDTH, Memories

FORMAT = 1
LOG_RECALL_AT_STRENGTH = np.log(0.9)
FIRST_STRENGTH = np.array([0, 0.02, 0.4, 2.0, 8.0])
FIRST_DIFFICULTY = np.array([0, 0.7, 0.55, 0.3, 0.1])
DIFFICULTY_STEP = np.array([0, 0.3, 0.12, -0.02, -0.15])
GROWTH = np.array([0, 0, 0.5, 1.0, 1.6])
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(8)


@dataclass(frozen=True, eq=False)
class Replay:
    """Each card of a log, by ascending id, and the learner's context after the last row.

    The last three arrays have an entry per row of the log, and are empty unless `rows=True` was
    asked for. Predictions are NaN where the card was new or the row is not an answer.
    """

    card: Ints
    memories: Memories
    last_review_ms: Ints
    context: Context
    strength_after: Floats
    scheduled: Floats
    instant: Floats


@dataclass(frozen=True)
class RecallModel:
    shape: float = 0.6
    pace: float = 1.0

    @classmethod
    def prior(cls) -> Self:
        return cls()

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """An empty dictionary, or one in another format, gives the prior."""
        if stored.get("format") != FORMAT:
            return cls.prior()
        return cls(stored["shape"], stored["pace"])

    def new(self, n: int) -> Memories:
        return np.zeros((n, WIDTH))

    def seeded(self, interval_days: ArrayLike) -> Memories:
        return self.typical(interval_days, 0.4)

    def typical(self, strength: ArrayLike, difficulty: ArrayLike) -> Memories:
        return np.column_stack(np.broadcast_arrays(strength, difficulty)).astype(np.float64)

    def strength(self, memories: Memories) -> Floats:
        return memories[:, STRENGTH]

    def difficulty(self, memories: Memories) -> Floats:
        return memories[:, DIFFICULTY]

    def recall(self, strength: ArrayLike, delay_days: ArrayLike) -> Floats:
        ratio = np.maximum(delay_days, 0) / np.maximum(strength, 1e-12)
        return np.asarray(np.exp(LOG_RECALL_AT_STRENGTH * ratio**self.shape))

    def mean_recall(self, strength: ArrayLike, delay_days: ArrayLike) -> Floats:
        delays = np.asarray(delay_days)[..., None] * (NODES + 1) / 2
        return self.recall(np.asarray(strength)[..., None], delays) @ NODE_WEIGHTS / 2

    def delay_for(self, strength: ArrayLike, recall: ArrayLike) -> Floats:
        ratio = (np.log(recall) / LOG_RECALL_AT_STRENGTH) ** (1 / self.shape)
        return np.asarray(np.asarray(strength) * ratio)

    def advance(
        self,
        memories: Memories,
        delay_days: ArrayLike,
        grade: ArrayLike,
        seconds: ArrayLike | None = None,
        context: Context | None = None,
        deck: ArrayLike = UNKNOWN,
    ) -> Memories:
        grade = np.asarray(grade, dtype=np.int64)
        strength, difficulty = memories.T
        effort = 1 - self.recall(strength, delay_days) ** 2
        room = self.pace * 24 * (1.1 - difficulty) * (strength + 0.1) ** -0.2
        passed = np.maximum(strength * (1 + GROWTH[grade] * room * effort), GROWTH[grade] / 2)
        lapsed = np.minimum(strength, 0.3 * np.sqrt(strength))
        after = np.where(grade == Grade.AGAIN, lapsed, passed).clip(0.005, 36500)
        step = DIFFICULTY_STEP[grade]
        harder = difficulty + step * np.where(step > 0, 1 - difficulty, difficulty)
        new = strength == 0
        return self.typical(
            np.where(new, FIRST_STRENGTH[grade], after),
            np.where(new, FIRST_DIFFICULTY[grade], harder),
        )

    def instant(
        self,
        memories: Memories,
        delay_days: ArrayLike,
        context: Context,
        *,
        time_ms: int,
        deck: ArrayLike = UNKNOWN,
    ) -> Floats:
        return self.recall(self.strength(memories), delay_days) ** float(np.exp(-context.form))

    def answer(
        self,
        memory: Memories,
        context: Context,
        *,
        time_ms: int,
        delay_days: float,
        grade: int,
        seconds: float | None = None,
        deck: int = UNKNOWN,
        note: int = UNKNOWN,
    ) -> tuple[Memories, Context]:
        """One card's memory, of shape (1, width), and the context after a real answer."""
        if memory[0, STRENGTH]:
            expected = self.recall(self.strength(memory), delay_days)[0]
            context = Context(float(0.98 * context.form + 0.05 * ((grade > 1) - expected)))
        return self.advance(memory, delay_days, grade), context

    def replay(self, log: ReviewLog, *, rows: bool = False) -> Replay:
        cards, index = np.unique(log.card, return_inverse=True)
        order = np.argsort(index, kind="stable")
        counts = np.bincount(index, minlength=len(cards))
        starts = np.cumsum(counts) - counts
        memories, last = self.new(len(cards)), np.zeros(len(cards), np.int64)
        after, scheduled = np.zeros(len(log)), np.full(len(log), np.nan)
        for depth in range(counts.max(initial=0)):
            card = np.flatnonzero(counts > depth)
            row = order[starts[card] + depth]
            before, grade = memories[card], log.grade[row]
            delay = (log.time_ms[row] - last[card]) / DAY_MS
            known = (self.strength(before) > 0) & (grade > 0)
            scheduled[row[known]] = self.recall(self.strength(before), delay)[known]
            seeded = self.seeded(np.nan_to_num(log.seed_days[row]))
            advanced = self.advance(before, delay, grade)
            memories[card] = np.where(grade[:, None] > 0, advanced, seeded)
            last[card], after[row] = log.time_ms[row], self.strength(memories[card])
        surprise = ((log.grade > 1) - scheduled)[~np.isnan(scheduled)]
        context = Context(float(0.05 * surprise @ 0.98 ** np.arange(len(surprise))[::-1]))
        kept = slice(None if rows else 0)
        return Replay(cards, memories, last, context, after[kept], scheduled[kept], scheduled[kept])
