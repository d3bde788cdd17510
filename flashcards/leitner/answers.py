"""When a card comes back after an answer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.inputs import NO_EXAM, Phase
from flashcards.leitner.plan import Plan
from flashcards.leitner.policy import Calendar, draw, jitter_window, longest_delay
from flashcards.memory import Grade, Memories, RecallModel

GRADES = np.array(list(Grade))
# By the phase before, then by grade. A card with no step to take waits whole days.
STEP_SECONDS = np.array([[60, 300, 600, 0], [60, 0, 0, 0], [600, 0, 0, 0], [60, 0, 0, 0]])
STEP_PHASE = np.array([Phase.LEARNING, Phase.LEARNING, Phase.RELEARNING, Phase.RELEARNING])
# A card that would be below this on the day of its exam is seen again first.
EXAM_RECALL = 0.97
# That last review falls within this share of the time left.
EXAM_STRETCH = 0.3


@dataclass(frozen=True)
class Outcomes:
    """By card, then by grade from Again to Easy. One of `seconds` and `days` is 0."""

    phase: Ints
    seconds: Ints
    days: Ints


def after_each_grade(model: RecallModel, memories: Memories, delay_days: ArrayLike) -> Memories:
    """Four rows for each card, as `outcomes` takes them."""
    delays = np.broadcast_to(np.asarray(delay_days), len(memories))
    return model.advance(
        memories.repeat(4, axis=0), delays.repeat(4), np.tile(GRADES, len(memories))
    )


def outcomes(
    plan: Plan,
    model: RecallModel,
    after: Memories,
    *,
    phase: ArrayLike,
    card: ArrayLike,
    deck: ArrayLike,
    today: ArrayLike,
    exam_day: ArrayLike = NO_EXAM,
) -> Outcomes:
    """What each of the four buttons does to each card.

    `after` has four rows a card: its memory after Again, Hard, Good and Easy. Seeing all four is
    what lets a better grade never give a shorter interval. The other arguments are scalars or
    have an entry a card; `card` is its id, which seeds the jitter.
    """
    strength = model.strength(after).reshape(-1, 4)

    def column(values: ArrayLike) -> Ints:
        return np.broadcast_to(np.asarray(values, dtype=np.int64), len(strength))[:, None]

    before, answered = column(phase)[:, 0], column(today)
    difficulty = model.difficulty(after).reshape(-1, 4)
    delay = plan.policies.delay(strength, difficulty, plan.targets_of(column(deck)))
    due = due_days(plan, model, strength, delay, column(card), answered, column(exam_day))
    seconds = STEP_SECONDS[before]
    days = np.maximum.accumulate(np.where(seconds > 0, 0, due - answered), axis=1)
    return Outcomes(np.where(seconds > 0, STEP_PHASE[before, None], Phase.REVIEW), seconds, days)


def due_days(
    plan: Plan,
    model: RecallModel,
    strength: Floats,
    delay: Floats,
    card: Ints,
    answered: Ints,
    exam_day: Ints,
) -> Ints:
    """The study day on which each card falls due, about `delay` after the day it was answered."""
    if not strength.size:
        return np.zeros(strength.shape, dtype=np.int64)
    start, end = jitter_window(delay, longest_delay(model, plan.settings, strength))
    calendar = Calendar(plan.settings, int(answered.min()), int((answered + end).max()))
    fraction = draw(card, answered)
    due = calendar.choose(answered + start, answered + end, fraction)
    latest = answered + plan.settings.max_interval

    days_left = exam_day - answered
    if (days_left > 1).any():
        fading = model.recall(strength, np.maximum(days_left, 0)) < EXAM_RECALL
        needed = fading & (days_left > 1) & (due >= exam_day)
        last_stretch = exam_day - np.maximum(EXAM_STRETCH * days_left, 1)
        due = np.where(needed, calendar.choose(last_stretch, exam_day, fraction), due)
        latest = np.where(needed, np.minimum(latest, exam_day - 1), latest)

    # Days off may have pushed a card too late: it then comes before them, if it can.
    in_time = calendar.last_study_day(latest)
    due = np.where((due > latest) & (in_time > answered), in_time, due)
    return np.clip(due, answered + 1, answered + plan.settings.max_interval)
