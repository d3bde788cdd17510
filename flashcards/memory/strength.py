"""A card's strength after an answer: a weighted sum of features, held within safe limits.

Whatever the weights, a better grade gives at least the same strength, and so does a pass after a
longer delay. Between a lapse and a pass that follows from the limits. Among passes it follows from
the features: those that depend on the grade or the delay rise with both and never weigh below 0.
"""

import numpy as np
from numpy.typing import NDArray

from flashcards.memory.log import Floats, Grade, Ints
from flashcards.memory.state import STRONGEST, WEAKEST, Answers, History

type Features = NDArray[np.float32]

RISING = (
    "base",
    "base beyond a day",
    "ease",
    "passes",
    "age",
    "recent merit",
    "few lapses",
    "few stumbles",
    "few failures today",
    "delay passed",
    "good",
    "easy",
    "easy at first sight",
)
FREE = (
    "constant",
    "passed",
    "stumbled",
    "first sight",
    "passed at first sight",
    "slowness",
    "slowness of a pass",
    "hesitation before a pass",
    "earlier slowness",
    "earlier difficulty",
    "earlier difficulty of a lapse",
    "earlier hards",
    "earlier merit",
    "earlier age",
    "began with again",
    "began with easy",
    "lasting merit",
    "spaced slowness",
    "earlier repeats",
    "earlier lapses",
    "earlier failures today",
    "slowness squared",
    "earlier passes",
)
FEATURES = RISING + FREE

# The least strength, in days, of a card passed at first sight.
UNSEEN_STRENGTH = 0.35
KEPT_BY_A_LAPSE = 0.7
# Indexed by grade: the days gained for each day of delay, and the strength within reach of repeats.
GAINED_AT_LEAST = np.array([0, 0, 0.15, 0.5, 0.9])
GAINED_AT_MOST = np.array([0, 0, 8.0, 10.0, 14.0])
CRAMMED_AT_MOST = np.array([0, 0, 4.0, 6.0, 10.0])
TRUSTED_PER_DAY_OF_AGE = 100
CREDIT_KEPT = 0.55  # by each further answer


def features(before: History, answers: Answers, after: History) -> Features:
    """A row for each of FEATURES and a column for each card, on roughly equal scales."""
    new, passed, slowness = before.base == 0, answers.passed, answers.slowness
    easy = answers.grade == Grade.EASY.value
    rows = (
        np.log(np.maximum(after.base, WEAKEST)),
        np.log1p(after.base),
        -3 * after.difficulty,
        np.log1p(after.passes),
        np.log1p(after.age),
        3 * after.recent_merit,
        -np.log1p(after.lapses),
        -np.log1p(after.stumbles),
        -np.log1p(after.failures_today),
        passed * np.log1p(answers.delay_days * 1440) / 4,
        answers.grade >= Grade.GOOD.value,
        easy,
        new & easy,
        np.ones(len(new)),
        passed,
        after.stumbles - before.stumbles,
        new,
        new & passed,
        slowness,
        passed * slowness,
        passed * np.maximum(slowness, 0),
        2 * before.recent_slowness,
        3 * before.difficulty,
        3 * before.difficulty * ~passed,
        np.log1p(before.hards),
        3 * before.recent_merit,
        np.log1p(before.age),
        np.maximum(-before.first_merit, 0),
        3 * np.maximum(before.first_merit, 0),
        5 * before.lasting_merit,
        before.spaced_slowness,
        np.log1p(np.maximum(before.answers - before.passes - before.lapses - before.stumbles, 0)),
        np.log1p(before.lapses),
        np.log1p(before.failures_today),
        slowness**2 / 2,
        np.log1p(before.passes),
    )
    return np.array(rows, dtype=np.float32)


def limited(
    proposed: Floats,
    previous: Floats,
    age_days: Floats,
    answers: Floats,
    delay_days: Floats,
    grade: Ints,
    first_sight_days: float,
) -> Floats:
    """Only time can make a card much stronger, and only a lapse makes an established one weaker.

    `first_sight_days` lifts the limit on a first answer, for a learner whose log shows that those
    last. A card that is then repeated at once has shown nothing yet, and that credit fades.
    """
    credit = first_sight_days * CREDIT_KEPT ** (answers - 1)
    trusted = CRAMMED_AT_MOST[-1] + credit + TRUSTED_PER_DAY_OF_AGE * age_days
    previous = np.where(previous > 0, np.minimum(previous, trusted), UNSEEN_STRENGTH)
    least = previous + GAINED_AT_LEAST[grade] * np.minimum(delay_days, previous)
    crammed = CRAMMED_AT_MOST[grade]
    earned = np.maximum(previous, crammed) + GAINED_AT_MOST[grade] * delay_days
    most = np.maximum(earned, crammed + credit)
    strength = np.where(
        grade > Grade.AGAIN.value,
        np.minimum(np.maximum(proposed, least), most),
        np.minimum(proposed, KEPT_BY_A_LAPSE * previous),
    )
    return np.asarray(np.minimum(np.maximum(strength, WEAKEST), STRONGEST))
