"""Logistic fits under a Gaussian belief about the weights, within bounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flashcards.memory.log import Floats

# From weights to each review's log odds of recall, and a function that gives their derivatives.
type Predictor = Callable[[Floats], tuple[Floats, Callable[[], Floats]]]

MOST_STEPS = 25
# A step that promises less than this, in nats over the whole log, is the last.
SETTLED = 0.5


@dataclass(frozen=True, eq=False)
class Belief:
    """How the weights vary from learner to learner."""

    mean: Floats
    precision: Floats

    def penalty(self, weights: Floats) -> float:
        return float((weights - self.mean) @ self.precision @ (weights - self.mean) / 2)


@dataclass(frozen=True, eq=False)
class Problem:
    predict: Predictor
    passed: Floats
    importance: Floats
    lowest: Floats
    highest: Floats

    def loss(self, log_odds: Floats) -> float:
        return float(self.importance @ (np.log1p(np.exp(log_odds)) - self.passed * log_odds))

    def slopes(self, log_odds: Floats, derivatives: Floats) -> tuple[Floats, Floats]:
        """The gradient of the loss, and its expected curvature."""
        recall = sigmoid(log_odds)
        scaled = derivatives * np.sqrt(self.importance * recall * (1 - recall))
        return derivatives @ (self.importance * (recall - self.passed)), scaled @ scaled.T

    def solve(self, belief: Belief, start: Floats) -> Floats:
        """The most probable weights. Steps are halved until they help: whole ones can diverge."""
        weights = np.clip(start, self.lowest, self.highest)
        log_odds, derivatives = self.predict(weights)
        cost = self.loss(log_odds) + belief.penalty(weights)
        for _ in range(MOST_STEPS):
            gradient, curvature = self.slopes(log_odds, derivatives())
            gradient += belief.precision @ (weights - belief.mean)
            step = bounded_step(
                gradient,
                curvature + belief.precision,
                self.lowest - weights,
                self.highest - weights,
            )
            for share in 0.5 ** np.arange(8):
                tried = np.clip(weights + share * step, self.lowest, self.highest)
                log_odds, derivatives = self.predict(tried)
                if (tried_cost := self.loss(log_odds) + belief.penalty(tried)) < cost:
                    break
            else:
                break
            weights, cost = tried, tried_cost
            if -gradient @ step < 2 * SETTLED:
                break
        return weights


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def bounded_step(gradient: Floats, curvature: Floats, lowest: Floats, highest: Floats) -> Floats:
    """Minimise a quadratic in a box that holds 0, by pinning and freeing one weight at a time."""
    step = np.zeros(len(gradient))
    pinned = ((lowest >= 0) & (gradient > 0)) | ((highest <= 0) & (gradient < 0))
    for _ in range(4 * len(step)):
        free = np.flatnonzero(~pinned)
        move = np.linalg.solve(curvature[free][:, free], -(gradient + curvature @ step)[free])
        room = np.where(move > 0, highest[free], lowest[free]) - step[free]
        reach = np.abs(room) / np.maximum(np.abs(move), 1e-30)
        step[free] += reach.min(initial=1) * move
        if reach.min(initial=1) < 1:
            pinned[free[reach.argmin()]] = True
            continue
        slope = gradient + curvature @ step
        pull = pinned * np.where(step - lowest < highest - step, -slope, slope)
        if pull.max() < 1e-9:
            break
        pinned[pull.argmax()] = False
    return step
