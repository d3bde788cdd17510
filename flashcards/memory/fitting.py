"""Fitting the model to one learner."""

from dataclasses import dataclass, replace

import numpy as np

from flashcards.memory.log import Grade, ReviewLog
from flashcards.memory.model import RecallModel


@dataclass(frozen=True)
class Refit:
    """The log losses are on recent reviews, and NaN when there were too few to judge by."""

    model: RecallModel
    adopt: bool
    current_loss: float
    refitted_loss: float


def refit_due(rows_at_last_refit: int, rows: int) -> bool:
    """Whether the log has grown enough since the last refit, adopted or not."""
    return rows - rows_at_last_refit >= min(max(100, rows_at_last_refit // 10), 2000)


def refit(log: ReviewLog, current: RecallModel) -> Refit:
    models = [current, *(replace(current, pace=pace) for pace in (0.5, 0.7, 1.0, 1.4, 2.0))]
    recall = np.array([model.replay(log, rows=True).scheduled for model in models])
    chance = np.where(log.grade > Grade.AGAIN, recall, 1 - recall)[:, ~np.isnan(recall[0])]
    if chance.shape[1] < 50:
        return Refit(current, False, np.nan, np.nan)
    earlier, recent = np.split(-np.log(chance.clip(1e-4)), [chance.shape[1] * 4 // 5], axis=1)
    best, losses = int(earlier.sum(axis=1).argmin()), recent.mean(axis=1)
    return Refit(models[best], bool(losses[best] < losses[0]), losses[0], losses[best])
