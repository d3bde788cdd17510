"""One card's memory as a row of numbers: its strength, then a summary of its history.

The summary follows fixed rules, the same for every learner, so a log is summarised once however
many weights are tried on it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from flashcards.memory.log import Bools, Floats, Grade, Ints

Memories = Floats

WEAKEST, STRONGEST = 1e-3, 36_500.0
# A review this long after the last counts half as a spaced one and half as a same-day repeat.
HALF_SPACED_DAYS = 0.2

# Indexed by grade.
FIRST_BASE = np.array([0, 0.2, 1.2, 2.4, 8.0])
FIRST_DIFFICULTY = np.array([0, 0.6, 0.45, 0.15, 0.0])
GROWTH = np.array([0, 0, 0.6, 1.0, 1.8])
HARDENING = np.array([0, 0.65, 0.33, 0, -0.33])
MERIT = np.array([0, -1.0, -0.3, 0, 0.3])


class History(NamedTuple):
    """All zeros for a new card, but for any `difficulty` that other people's answers suggest."""

    base: Floats  # A rough strength in days, which the learner's weights correct.
    difficulty: Floats
    age: Floats  # Days since the first answer.
    answers: Floats
    passes: Floats  # Spaced ones, as are the lapses.
    lapses: Floats
    stumbles: Floats  # Failures at first sight or on a same-day repeat.
    failures_today: Floats
    hards: Floats
    first_merit: Floats
    recent_merit: Floats
    lasting_merit: Floats
    recent_slowness: Floats
    spaced_slowness: Floats  # At first sight and in spaced reviews, leaving out repeats.


WIDTH = 1 + len(History._fields)


class Answers(NamedTuple):
    delay_days: Floats
    grade: Ints
    slowness: Floats  # The logarithm of the time taken over the learner's usual; 0 if unknown.
    passed: Bools
    spacing: Floats  # From 0 for an immediate repeat to 1 for a review on another day.

    @classmethod
    def of(cls, delay_days: Floats, grade: Ints, slowness: Floats, before: History) -> Answers:
        delay_days = np.maximum(delay_days, 0) * (before.base > 0)
        spacing = 1 - 1 / (1 + (delay_days / HALF_SPACED_DAYS) ** 2)
        return cls(delay_days, grade, slowness, grade > Grade.AGAIN.value, spacing)


def history_after(before: History, answers: Answers) -> History:
    delay_days, grade, slowness, passed, spacing = answers
    new, failed, merit = before.base == 0, ~passed, MERIT[grade]
    hardened = 0.997 * np.maximum(before.difficulty + HARDENING[grade] * (1 - before.difficulty), 0)
    first_difficulty = np.maximum(FIRST_DIFFICULTY[grade] + before.difficulty, 0)
    lapse = spacing * failed
    return History(
        base=np.where(new, FIRST_BASE[grade], _base_after(before, answers)),
        difficulty=np.where(new, first_difficulty, hardened),
        age=before.age + delay_days,
        answers=before.answers + 1,
        passes=before.passes + spacing * passed,
        lapses=before.lapses + lapse,
        stumbles=before.stumbles + (failed - lapse),
        failures_today=before.failures_today * (1 - spacing) + failed,
        hards=before.hards + (grade == Grade.HARD.value),
        first_merit=np.where(new, merit, before.first_merit),
        recent_merit=0.6 * before.recent_merit + 0.4 * merit,
        recent_slowness=0.7 * before.recent_slowness + 0.3 * slowness,
        lasting_merit=0.9 * before.lasting_merit + 0.1 * merit,
        spaced_slowness=before.spaced_slowness
        + (spacing / 2 + new) * (slowness - before.spaced_slowness),
    )


def _base_after(before: History, answers: Answers) -> Floats:
    """The spacing effect: a pass adds more when more had faded, less to a hard or strong card."""
    base = np.maximum(before.base, WEAKEST)
    faded = 1 - (1 + answers.delay_days / base) ** -0.15
    spaced_gain = (52 - 47 * before.difficulty) * base**0.83 * faded
    repeat_gain = 0.1 * np.maximum(1.5 - base, 0)
    grown = base + GROWTH[answers.grade] * (spaced_gain + repeat_gain)
    savings = 1.4 * ((base + 1) ** 0.26 - 1) * np.exp(1.6 * faded) + (1 - answers.spacing) * base
    shrunk = np.minimum(base * (0.35 + 0.55 * answers.spacing), savings)
    after = np.where(answers.passed, grown, np.maximum(shrunk, 0.01))
    return np.asarray(np.minimum(after, STRONGEST))


def seeded_memories(interval_days: Floats) -> Memories:
    """An ordinary past for cards known only by their interval, or a new card where that is NaN."""
    known = interval_days > 0
    days = np.where(known, interval_days, 1).clip(WEAKEST, STRONGEST)
    # Under the prior, a card of that strength has about this base.
    base = np.minimum(days * np.sqrt(1 + days / 4), STRONGEST)
    history = History(*np.zeros((WIDTH - 1, len(days))))._replace(
        base=base,
        difficulty=np.full(len(days), 0.3),
        age=days,
        answers=2 + np.log1p(days),
        passes=np.log1p(days),
    )
    return np.where(known[:, None], np.column_stack([days, *history]), 0.0)


def with_pooled(before: History, pooled_difficulty: Floats) -> History:
    """A card that has been answered has taken it in already."""
    return before._replace(
        difficulty=np.where(before.base == 0, pooled_difficulty, before.difficulty)
    )


def pack(memories: Memories) -> list[bytes]:
    """The bytes to store, one item per card."""
    rows = np.ascontiguousarray(memories, dtype="<f8")
    packed: list[bytes] = rows.view(f"V{8 * WIDTH}").ravel().tolist()
    return packed


def unpack(
    stored: Iterable[bytes | memoryview], pooled_difficulty: Sequence[float] = ()
) -> Memories:
    """The memories of several cards. Empty bytes stand for a new card."""
    new = bytes(8 * WIDTH)
    rows = np.frombuffer(b"".join([row or new for row in stored]), dtype="<f8")
    memories = rows.reshape(-1, WIDTH).astype(np.float64)
    if any(pooled_difficulty):
        memories.T[1:] = with_pooled(History(*memories.T[1:]), np.array(pooled_difficulty))
    return memories
