"""Measuring a learner's answer times, grades and short-term forgetting from their log."""

import numpy as np

from flashcards.leitner.arrays import Bools, Floats, Ints
from flashcards.leitner.inputs import Costs
from flashcards.leitner.sprint import SPRINT_BOXES, Pace
from flashcards.memory import Grade, ReviewLog

# Habits change, so only the latest answers count.
RECENT = 5000
# The defaults weigh as much as this many of the learner's own answers.
PRIOR_ANSWERS = 10
# An answer outside this span was a slip of the thumb, or the learner was away.
SHORTEST_SECONDS, LONGEST_SECONDS = 0.5, 120.0
SAME_SITTING_SECONDS = 4 * 3600
SPRINT_DELAY_SECONDS = 900


def measure_costs(log: ReviewLog) -> Costs:
    """Takes the whole log, or at least the whole history of each card in it."""
    usual = Costs()
    rows = np.flatnonzero(np.isin(log.card, log.card[-RECENT:]))
    rows = rows[np.argsort(log.card[rows], kind="stable")]
    card, grade = log.card[rows], log.grade[rows]
    counted = (rows >= len(log) - RECENT) & (grade > 0)
    if not counted.any():
        return usual
    gap = np.diff(log.time_ms[rows], prepend=0) / 1000
    same_card = np.append(False, card[1:] == card[:-1])
    after_reset = np.roll((grade == 0) & np.isnan(log.seed_days[rows]), 1)
    first = ~same_card | after_reset
    repeat = ~first & (gap < SAME_SITTING_SECONDS) & (np.roll(grade, 1) > 0)
    spaced = counted & ~first & ~repeat
    lapsed = grade == Grade.AGAIN

    seconds = (log.duration_ms[rows] / 1000).clip(SHORTEST_SECONDS, LONGEST_SECONDS)
    timed = counted & (log.duration_ms[rows] > 0)
    # A sitting's repeats belong to its first answer, until the card is passed: later ones are
    # sprints or extra practice, which the plan does not ask for.
    owed = repeat & (np.roll(lapsed, 1) | np.roll(first, 1))
    visit = (~owed).cumsum() - 1
    visit_seconds = np.bincount(visit, np.nan_to_num(seconds))[visit]

    def mean(values: Floats, chosen: Bools, default: float) -> float:
        return _shrunk(values[chosen & timed].sum(), int((chosen & timed).sum()), default)

    # A slow or quick learner is likely to be so at what they have not yet done.
    speed = mean(seconds, counted, usual.pass_seconds) / usual.pass_seconds
    step_seconds = mean(seconds, repeat, speed * usual.step_seconds)
    in_sprint = repeat & counted & (gap < SPRINT_DELAY_SECONDS)
    return Costs(
        new_seconds=mean(visit_seconds, first, speed * usual.new_seconds),
        pass_seconds=mean(seconds, spaced & ~lapsed, speed * usual.pass_seconds),
        lapse_seconds=mean(visit_seconds, spaced & lapsed, speed * usual.lapse_seconds),
        step_seconds=step_seconds,
        first_grades=_mix(grade[counted & first] - Grade.AGAIN, usual.first_grades),
        pass_grades=_mix(grade[spaced & ~lapsed] - Grade.HARD, usual.pass_grades),
        pace=Pace(1 / step_seconds, _forgetting_rate(gap, lapsed, in_sprint)),
    )


def _shrunk(total: float, count: float, default: float) -> float:
    return float((total + PRIOR_ANSWERS * default) / (count + PRIOR_ANSWERS))


def _mix(grades: Ints, usual: tuple[float, ...]) -> tuple[float, ...]:
    counts = np.bincount(grades, minlength=len(usual)).tolist()
    return tuple(_shrunk(n, len(grades), share) for n, share in zip(counts, usual, strict=True))


def _forgetting_rate(gap: Floats, lapsed: Bools, in_sprint: Bools) -> float:
    """The most likely θ in `exp(-θ · delay / box)`, each run of repeats starting in box 1."""
    exposure, box, previous = [], 1, -2
    for row in np.flatnonzero(in_sprint).tolist():
        box = box if row == previous + 1 else 1
        exposure.append(max(gap[row], 1) / box)
        box, previous = max(1, box - 1) if lapsed[row] else min(SPRINT_BOXES, box + 1), row
    rates = np.geomspace(1e-5, 0.1, 400)
    hazard, failed = np.outer(rates, exposure), lapsed[in_sprint]
    likelihood = np.log(-np.expm1(-hazard[:, failed])).sum(axis=1) - hazard[:, ~failed].sum(axis=1)
    # A gamma prior, worth one lapse, whose mode is the paper's value.
    prior = np.log(rates) - rates / Pace().difficulty
    return float(rates[(likelihood + prior).argmax()])
