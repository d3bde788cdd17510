"""A learner's recall model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from flashcards.memory.context import ANSWERS_THAT_MATTER, Context, instant_features, log_odds
from flashcards.memory.curve import Curve
from flashcards.memory.log import UNKNOWN, Floats, Grade, Ints, ReviewLog
from flashcards.memory.newton import sigmoid
from flashcards.memory.prior import CURVE, Prior, shipped_prior
from flashcards.memory.state import (
    WIDTH,
    Answers,
    History,
    Memories,
    history_after,
    seeded_memories,
)
from flashcards.memory.strength import Features, features, limited
from flashcards.memory.trace import BATCH, Trace, trace
from flashcards.memory.typical import USUAL_PASS_GRADES, TypicalCards

FORMAT = 3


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


def curve_of(weights: ArrayLike) -> Curve:
    log_spread, shape, same_day_shape = np.asarray(weights)[: len(CURVE)].tolist()
    return Curve(float(np.exp(log_spread)), shape, same_day_shape)


@dataclass(frozen=True)
class RecallModel:
    weights: tuple[float, ...]
    instant_weights: tuple[float, ...]
    pass_grades: tuple[float, ...] = USUAL_PASS_GRADES  # The shares of Hard, Good and Easy.
    first_sight_days: float = 0.0  # The strength that the log warrants for a first answer.
    fitted_until_ms: int = 0

    @classmethod
    def prior(cls, prior: Prior | None = None) -> Self:
        prior = prior or shipped_prior()
        return cls(tuple(prior.scheduled.mean.tolist()), tuple(prior.instant.mean.tolist()))

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "weights": list(self.weights),
            "instant_weights": list(self.instant_weights),
            "pass_grades": list(self.pass_grades),
            "first_sight_days": self.first_sight_days,
            "fitted_until_ms": self.fitted_until_ms,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """An empty dictionary, or one in another format, gives the prior."""
        if stored.get("format") != FORMAT:
            return cls.prior()
        return cls(
            tuple(stored["weights"]),
            tuple(stored["instant_weights"]),
            tuple(stored["pass_grades"]),
            stored["first_sight_days"],
            stored["fitted_until_ms"],
        )

    @cached_property
    def curve(self) -> Curve:
        return curve_of(self.weights)

    def new(self, n: int) -> Memories:
        return np.zeros((n, WIDTH))

    def seeded(self, interval_days: ArrayLike) -> Memories:
        return seeded_memories(np.asarray(interval_days, dtype=np.float64).ravel())

    def typical(self, strength: ArrayLike, difficulty: ArrayLike) -> Memories:
        """Reviewed cards with these values, and the history that this learner's would have."""
        return self._typical_cards.at(strength, difficulty)

    def strength(self, memories: Memories) -> Floats:
        return memories[:, 0]

    def difficulty(self, memories: Memories) -> Floats:
        return History(*memories.T[1:]).difficulty

    def recall(self, strength: ArrayLike, delay_days: ArrayLike) -> Floats:
        return self.curve.recall(strength, delay_days)

    def mean_recall(self, strength: ArrayLike, delay_days: ArrayLike) -> Floats:
        return self.curve.mean_recall(strength, delay_days)

    def delay_for(self, strength: ArrayLike, recall: ArrayLike) -> Floats:
        return self.curve.delay_for(strength, recall)

    def advance(
        self,
        memories: Memories,
        delay_days: ArrayLike,
        grade: ArrayLike,
        seconds: ArrayLike | None = None,
        context: Context | None = None,
    ) -> Memories:
        """The memories after an answer. `seconds` count only against a context's usual time."""
        count = len(memories)
        delays, grades = np.full(count, delay_days, float), np.full(count, grade, np.int64)
        slowness = np.zeros(count)
        if seconds is not None and context is not None:
            slowness = context.slowness(np.full(count, seconds, float))
        advanced = np.empty((WIDTH, count))
        for first in range(0, count, BATCH):
            cards = slice(first, first + BATCH)
            previous, *history = np.ascontiguousarray(memories[cards].T)
            before = History(*history)
            answers = Answers.of(delays[cards], grades[cards], slowness[cards], before)
            after = history_after(before, answers)
            proposed = self._proposed(features(before, answers, after))
            advanced[0, cards] = limited(
                proposed,
                previous,
                after.age,
                after.answers,
                answers.delay_days,
                answers.grade,
                self.first_sight_days,
            )
            advanced[1:, cards] = after
        return advanced.T

    def instant(
        self,
        memories: Memories,
        delay_days: ArrayLike,
        context: Context,
        *,
        time_ms: int,
        deck: ArrayLike = UNKNOWN,
    ) -> Floats:
        """The chance of recalling each card if it were shown next; 0 for a new one."""
        strength = self.strength(memories)
        delays = np.full(len(memories), np.maximum(delay_days, 0), float)
        form = context.form(time_ms, np.full(len(memories), deck, np.int64), delays)
        return self._corrected(self.recall(strength, delays), delays, form) * (strength > 0)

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
    ) -> tuple[Memories, Context]:
        """One card's memory, of shape (1, width), and the context after a real answer."""
        after = self.advance(memory, delay_days, grade, seconds, context)
        if seconds is not None:
            _, context = context.timing(np.array([seconds], float))
        if self.strength(memory)[0] > 0:
            delays = np.array([delay_days], float)
            _, context = context.observing(
                np.array([time_ms]),
                np.array([deck]),
                delays,
                self.recall(self.strength(memory), delays),
                np.array([grade > Grade.AGAIN], float),
            )
        return after, context

    def replay(self, log: ReviewLog, *, rows: bool = False) -> Replay:
        traced = trace(log)
        strength = self.strengths(traced)
        tests = slice(None if rows else -ANSWERS_THAT_MATTER, None)
        recall, form, context = self.follow(traced, strength, tests)
        after, scheduled, instant = np.full((3, len(log) if rows else 0), np.nan)
        if rows:
            after[traced.row] = strength
            tested = traced.row[traced.tests]
            scheduled[tested] = recall
            instant[tested] = self._corrected(recall, traced.delay_days[traced.tests], form)
        memories = np.column_stack([strength[traced.last_step], traced.history])
        last_review_ms = log.time_ms[traced.row[traced.last_step]]
        return Replay(traced.card, memories, last_review_ms, context, after, scheduled, instant)

    def strengths(self, traced: Trace) -> Floats:
        return traced.strengths(self._proposed(traced.features), self.first_sight_days)

    def follow(
        self, traced: Trace, strength: Floats, tests: slice
    ) -> tuple[Floats, Floats, Context]:
        """For a run of tests: their scheduled recall, the form before each, the context after."""
        steps = traced.tests[tests]
        rows, delays, log = traced.row[steps], traced.delay_days[steps], traced.log
        recall = self.recall(strength[traced.before_tests[tests]], delays)
        passed = np.where(log.grade[rows] > Grade.AGAIN, 1.0, 0.0)
        form, context = traced.timed.observing(
            log.time_ms[rows], log.deck[rows], delays, recall, passed
        )
        return recall, form, context

    def _proposed(self, table: Features) -> Floats:
        log_strength = np.einsum("f,fc->c", self._strength_weights, table)
        return np.asarray(np.exp(np.minimum(log_strength, 20)))

    def _corrected(self, scheduled: Floats, delay_days: Floats, form: Floats) -> Floats:
        correction = np.array(self.instant_weights) @ instant_features(scheduled, delay_days, form)
        return sigmoid(log_odds(scheduled) + correction)

    @cached_property
    def _strength_weights(self) -> Floats:
        return np.array([weight / self.curve.shape for weight in self.weights[len(CURVE) :]])

    @cached_property
    def _typical_cards(self) -> TypicalCards:
        return TypicalCards.simulated(self.advance, self.curve, self.pass_grades)
