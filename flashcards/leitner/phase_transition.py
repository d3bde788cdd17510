"""The paper's queue network, simulated with real delays in place of their mean."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from flashcards.leitner.arrays import Floats
from flashcards.leitner.sprint import SprintRates


@dataclass(frozen=True)
class ThroughputCurve:
    """Cards a second offered and mastered, and the mean number in play."""

    arrival_rates: Floats
    throughput: Floats
    in_play: Floats
    threshold: float


def throughput_curve(
    rates: SprintRates,
    *,
    most_in_play: int | None = None,
    points: int = 16,
    turns: int = 4000,
    runs: int = 3,
    seed: int = 0,
) -> ThroughputCurve:
    """Simulate arrival rates up to twice the predicted threshold, `runs` times `turns` each."""
    highest = min(2 * rates.arrival_rate, 0.9 * rates.pace.budget)
    arrival_rates = np.linspace(0, highest, points + 1)[1:]
    cap = math.inf if most_in_play is None else most_in_play
    results = np.mean(
        [
            # The same draws at every rate keep the curve smooth.
            [_run(rates, rate, cap, turns, seed=(seed, run)) for rate in arrival_rates]
            for run in range(runs)
        ],
        axis=0,
    )
    return ThroughputCurve(arrival_rates, results[:, 0], results[:, 1], rates.arrival_rate)


def _run(
    rates: SprintRates, arrival_rate: float, cap: float, turns: int, seed: tuple[int, int]
) -> tuple[float, float]:
    """Turns come at the budget's rate; one spent on an empty box or a refused arrival is lost."""
    random = np.random.default_rng(seed)
    budget, difficulty = rates.pace.budget, rates.pace.difficulty
    reviews = np.array(rates.review_rates) * (budget - arrival_rate) / sum(rates.review_rates)
    times = random.exponential(1 / budget, turns).cumsum()
    served = random.choice(len(reviews) + 1, turns, p=np.append(arrival_rate, reviews) / budget)
    # A card in box k is recalled while its delay is under k times this.
    patience = random.exponential(1 / difficulty, turns)

    boxes: list[deque[float]] = [deque() for _ in range(len(reviews) + 2)]
    mastered = boxes[-1]
    arrived = card_turns = 0
    for now, box, limit in zip(times.tolist(), served.tolist(), patience.tolist(), strict=True):
        in_play = arrived - len(mastered)
        card_turns += in_play
        if box == 0 and in_play < cap:
            boxes[1].append(now)
            arrived += 1
        elif boxes[box]:
            recalled = now - boxes[box].popleft() < box * limit
            boxes[box + 1 if recalled else max(1, box - 1)].append(now)
    return len(mastered) / times[-1], card_turns / turns
