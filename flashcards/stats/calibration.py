"""Predictions of recall set against what happened."""

from dataclasses import dataclass

import numpy as np

from flashcards.leitner.costs import SAME_SITTING_SECONDS
from flashcards.memory import Grade, RecallModel, ReviewLog, refit
from flashcards.memory.log import Bools, Floats

BAND_FLOORS = (0, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.96)
# Habits change, so only the latest entries of the log count.
RECENT_ENTRIES = 10_000
# With fewer reviews, a band's pass rate is mostly luck.
FEWEST_IN_BAND = 20
# A shorter history is tested whole, on the model that every learner starts with.
FEWEST_TO_FIT = 1000


@dataclass(frozen=True)
class Band:
    reviews: int
    predicted: float
    actual: float


@dataclass(frozen=True)
class Calibration:
    overall: Band
    bands: list[Band]


def tabulate(predicted: Floats, passed: Bools) -> Floats:
    """For each band of predictions: its reviews, the passes expected, and those that came."""
    band = np.searchsorted(BAND_FLOORS, predicted, side="right") - 1
    sums = [np.bincount(band, weights, len(BAND_FLOORS)) for weights in (None, predicted, passed)]
    return np.column_stack(sums).astype(np.float64)


def calibration(table: Floats) -> Calibration | None:
    def band(reviews: float, expected: float, passes: float) -> Band:
        return Band(round(reviews), expected / reviews, passes / reviews)

    bands = [band(*row) for row in table.tolist() if row[0] >= FEWEST_IN_BAND]
    return Calibration(band(*table.sum(axis=0).tolist()), bands) if bands else None


def backtest(history: ReviewLog) -> Floats:
    """The latest reviews, as predicted by a model that was fitted only to those before them."""
    if not len(history):
        return tabulate(np.zeros(0), np.zeros(0, np.bool_))
    model, cut = RecallModel.prior(), 0
    if len(history) > FEWEST_TO_FIT:
        cut = len(history) - min(len(history) // 4, RECENT_ENTRIES)
        fitted = refit(history[:cut], model)
        model = fitted.model if fitted.adopt else model
    tested = len(history) - cut
    history = history[np.isin(history.card, history.card[cut:])]
    predicted = model.replay(history, rows=True).scheduled
    order, rested = np.argsort(history.card, kind="stable"), np.zeros(len(history), np.bool_)
    rested[order] = np.diff(history.time_ms[order], prepend=0) >= 1000 * SAME_SITTING_SECONDS
    rested[:-tested] = False
    rows = rested & ~np.isnan(predicted)
    return tabulate(predicted[rows], history.grade[rows] > Grade.AGAIN)
