"""Living through a log as the site would, and scoring the predictions made on the way."""

from dataclasses import dataclass

import numpy as np

from flashcards.memory.fitting import next_refit, refit
from flashcards.memory.log import DAY_MS, Floats, Ints, ReviewLog
from flashcards.memory.model import RecallModel
from flashcards.memory.prior import Prior

ROLLOVER_MS = 4 * 3_600_000
RUNS = 6


@dataclass(frozen=True, eq=False)
class Predictions:
    """By row of the log; NaN on a card's first."""

    scheduled: Floats
    instant: Floats


def predict(log: ReviewLog, prior: Prior) -> Predictions:
    """Start from the prior, refit when due, and adopt a refit only when it says so.

    A scheduled prediction is made when the card's previous review is, by the model of that time:
    no later refit improves it.
    """
    scheduled, instant = np.full((2, len(log)), np.nan)
    previous = previous_rows(log)
    delay_days = (log.time_ms - log.time_ms[previous]) / DAY_MS
    model, start, end = RecallModel.prior(prior), 0, 0
    while start < len(log):
        end = min(next_refit(end), len(log))
        refitted = refit(log[:end], model, prior)
        if refitted.adopt or end == len(log):
            replay = model.replay(log[:end], rows=True)
            instant[start:end] = replay.instant[start:]
            rows = np.flatnonzero((previous >= start) & (previous < end))
            scheduled[rows] = model.recall(replay.strength_after[previous[rows]], delay_days[rows])
            model, start = refitted.model, end
    return Predictions(scheduled, instant)


def previous_rows(log: ReviewLog) -> Ints:
    """For each row, the same card's row before it, or -1."""
    order = np.argsort(log.card, kind="stable")
    previous = np.full(len(log), -1)
    previous[order[1:]] = np.where(np.diff(log.card[order]) == 0, order[:-1], -1)
    return previous


def scored_runs(log: ReviewLog) -> list[Ints]:
    """Each card's first review of a day, other than its very first, cut into runs by time.

    The first run is for training only.
    """
    previous = previous_rows(log)
    day = (log.time_ms - ROLLOVER_MS) // DAY_MS
    return np.array_split(np.flatnonzero((previous >= 0) & (day > day[previous])), RUNS)


def auc(passed: Floats, recall: Floats) -> float:
    """The chance that a pass was given a higher recall than a lapse; NaN without one of each."""
    passes, lapses = recall[passed > 0], np.sort(recall[passed == 0])
    if not (len(passes) and len(lapses)):
        return np.nan
    below = np.searchsorted(lapses, passes, "left") + np.searchsorted(lapses, passes, "right")
    return float(below.mean() / (2 * len(lapses)))
