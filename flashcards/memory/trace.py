"""A log's features, which do not depend on any weights.

The work is done in rounds: every card's first row, then every card's second, and so on. Cards with
the most rows come first, so that those still going are always a slice, and a million reviews take
as many numpy steps as the longest history has rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from flashcards.memory.context import Context
from flashcards.memory.log import DAY_MS, Floats, Ints, ReviewLog
from flashcards.memory.state import (
    WIDTH,
    Answers,
    History,
    history_after,
    seeded_memories,
    with_pooled,
)
from flashcards.memory.strength import FEATURES, Features, features, limited

# Cards handled at once, few enough for the intermediate arrays to stay in the processor's cache.
BATCH = 8192


@dataclass(frozen=True, eq=False)
class Trace:
    """A *step* is a row of the log, numbered in the order of the rounds."""

    log: ReviewLog
    timed: Context
    # By card, in order of id.
    card: Ints
    history: Floats
    last_step: Ints
    # By step.
    round_starts: Ints
    row: Ints
    grade: Ints
    delay_days: Floats
    age_days: Floats
    answers: Floats
    features: Features
    # In time order: the steps that test a card already seen, and the step before each.
    tests: Ints
    before_tests: Ints

    def strengths(self, proposed: Floats, first_sight_days: float) -> Floats:
        """The strength after each step, given what a learner's weights propose for it."""
        strength = np.empty(len(self.row))
        current = np.zeros(len(self.card))
        for steps, cards in _batches(self.round_starts):
            grade = self.grade[steps]
            after = limited(
                proposed[steps],
                current[cards],
                self.age_days[steps],
                self.answers[steps],
                self.delay_days[steps],
                grade,
                first_sight_days,
            )
            if not grade.all():
                seed_days = self.log.seed_days[self.row[steps][grade == 0]]
                after[grade == 0] = seeded_memories(seed_days)[:, 0]
            current[cards] = strength[steps] = after
        return strength


def trace(log: ReviewLog, latest_answers: int | None = None) -> Trace:
    """With `latest_answers`, only those are tests, and only their cards are read."""
    slowness, timed = Context().timing(np.where(log.grade > 0, log.duration_ms / 1000, np.nan))
    wanted = log.grade > 0
    if latest_answers and np.count_nonzero(wanted) > latest_answers:
        wanted[: np.flatnonzero(wanted)[-latest_answers]] = False
        rows = np.flatnonzero(np.isin(log.card, log.card[wanted]))
        log, slowness, wanted = log[rows], slowness[rows], wanted[rows]

    by_card = np.argsort(log.card, kind="stable")
    sorted_cards = log.card[by_card]
    firsts = np.flatnonzero(np.diff(sorted_cards, prepend=sorted_cards[:1] - 1))
    counts = np.diff(firsts, append=len(log))
    rank = _inverse(np.argsort(-counts, kind="stable"))
    round_sizes = len(counts) - np.cumsum(np.bincount(counts))[:-1]
    round_starts = np.append(0, np.cumsum(round_sizes))
    step = np.empty(len(log), dtype=np.int64)
    step[by_card] = round_starts[np.arange(len(log)) - firsts.repeat(counts)] + rank.repeat(counts)
    row = _inverse(step)
    previous = np.arange(len(log)) - np.append(0, round_sizes)[:-1].repeat(round_sizes)

    slowness, grade, time_ms = slowness[row], log.grade[row], log.time_ms[row]
    delay_days = (time_ms - time_ms[previous]) / DAY_MS
    history = np.zeros((WIDTH - 1, len(counts)))
    table = np.empty((len(FEATURES), len(log)), dtype=np.float32)
    is_test, any_pooled = wanted[row], log.pooled_difficulty.any()
    age_days, answers_so_far = np.empty((2, len(log)))
    for steps, cards in _batches(round_starts):
        before = History(*history[:, cards])
        if any_pooled:
            before = with_pooled(before, log.pooled_difficulty[row[steps]])
        answers = Answers.of(delay_days[steps], grade[steps], slowness[steps], before)
        after = history_after(before, answers)
        table[:, steps] = features(before, answers, after)
        delay_days[steps], age_days[steps] = answers.delay_days, after.age
        answers_so_far[steps] = after.answers
        is_test[steps] &= before.base > 0
        history[:, cards] = after
        if not answers.grade.all():
            events = np.flatnonzero(answers.grade == 0)
            seeded = seeded_memories(log.seed_days[row[steps][events]])
            history[:, cards.start + events] = seeded[:, 1:].T

    tests = step[is_test[step]]
    return Trace(
        log=log,
        timed=timed,
        card=sorted_cards[firsts],
        history=history.T[rank],
        last_step=round_starts[counts - 1] + rank,
        round_starts=round_starts,
        row=row,
        grade=grade,
        delay_days=delay_days,
        age_days=age_days,
        answers=answers_so_far,
        features=table,
        tests=tests,
        before_tests=previous[tests],
    )


def _batches(round_starts: Ints) -> Iterator[tuple[slice, slice]]:
    """Slices of steps in order, each with the slice of cards that take them."""
    for start, end in pairwise(round_starts.tolist()):
        for first in range(start, end, BATCH):
            last = min(first + BATCH, end)
            yield slice(first, last), slice(first - start, last - start)


def _inverse(permutation: Ints) -> Ints:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation))
    return inverse
