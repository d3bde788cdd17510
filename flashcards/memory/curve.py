"""The forgetting curve: exponential forgetting, averaged over the uncertainty in its rate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from flashcards.memory.log import DAY_SECONDS, Floats

RECALL_AT_STRENGTH = 0.9
# Logs show a quick drop in the first seconds, then little loss until the learner has slept.
LOG_MOMENT = float(np.log(10 / DAY_SECONDS))
LOG_OVERNIGHT = float(np.log(0.5))
TINY = 1e-100

# Gauss-Legendre in the square root of time, which puts the nodes where the curve bends.
_ROOTS, _WEIGHTS = np.polynomial.legendre.leggauss(10)
_SHARES_OF_DELAY = ((_ROOTS + 1) / 2) ** 2
_SHARE_WEIGHTS = _WEIGHTS * (_ROOTS + 1) / 2


def stages(delay_days: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The logarithm of a delay, as its parts in the first seconds, the same day, and after."""
    log_delay = np.log(np.maximum(delay_days, TINY))
    moment = np.minimum(log_delay - LOG_MOMENT, 0)
    spaced = np.maximum(log_delay, LOG_OVERNIGHT)
    return moment, log_delay - moment - spaced, spaced


@dataclass(frozen=True)
class Curve:
    """`recall = (1 + c · wear) ** (-1 / spread)`, where `wear = (delay / strength) ** shape`.

    That is `exp(-rate · wear)` averaged over a gamma-distributed rate whose variance, relative to
    its mean, is `spread`. Within half a day, wear grows by the power `same_day_shape` instead.
    """

    spread: float
    shape: float
    same_day_shape: float

    @property
    def scale(self) -> float:
        """The `c` that makes recall 90% at a wear of 1."""
        return float(RECALL_AT_STRENGTH**-self.spread - 1)

    def log_time(self, moment: Floats, same_day: Floats, spaced: Floats) -> Floats:
        """The logarithm of wear for a strength of one day."""
        return moment + self.same_day_shape * same_day + self.shape * spaced

    def recall(self, strength: ArrayLike, delay_days: ArrayLike) -> Floats:
        log_strength = np.log(np.maximum(strength, TINY))
        wear = np.exp(self.log_time(*stages(delay_days)) - self.shape * log_strength)
        recall = (1 + self.scale * wear) ** (-1 / self.spread)
        return np.asarray(recall * (np.asarray(strength) > 0))

    def mean_recall(self, strength: ArrayLike, delay_days: ArrayLike) -> Floats:
        delays = np.asarray(delay_days)[..., None] * _SHARES_OF_DELAY
        return np.asarray(self.recall(np.asarray(strength)[..., None], delays) @ _SHARE_WEIGHTS)

    def delay_for(self, strength: ArrayLike, recall: ArrayLike) -> Floats:
        wear = (np.maximum(recall, 1e-6) ** -self.spread - 1) / self.scale
        log_time = np.log(np.maximum(wear * np.asarray(strength) ** self.shape, TINY))
        overnight = self.shape * LOG_OVERNIGHT
        moment = overnight + self.same_day_shape * (LOG_MOMENT - LOG_OVERNIGHT)
        log_delay = (
            np.maximum(log_time, overnight) / self.shape
            + (np.clip(log_time, moment, overnight) - overnight) / self.same_day_shape
            + np.minimum(log_time - moment, 0)
        )
        return np.asarray(np.exp(log_delay))
