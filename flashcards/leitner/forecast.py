"""The work that each policy brings, day by day, found by running flow through the network."""

from dataclasses import dataclass

import numpy as np

from flashcards.leitner import network
from flashcards.leitner.arrays import Bools, Floats, Ints
from flashcards.leitner.boxes import LEARNED_STRENGTH, STATE_DIFFICULTY, STATE_STRENGTH, STATES
from flashcards.leitner.inputs import Cards, Situation
from flashcards.leitner.policy import Policies, draw, jitter_window, longest_delay
from flashcards.memory import RecallModel

FORECAST_DAYS = 364
DISCOUNT_DAYS = 180.0
SAMPLE = 3000
JITTER_POINTS = 6
# A due date stands until the plan wants an interval this many times longer or shorter.
TOLERANCE = 1.4


@dataclass(frozen=True)
class Curves:
    """By target and day; see `Outlook`."""

    load: Floats
    newcomer_load: Floats
    newcomer_learning: Floats


def is_mistimed(cards: Cards, delay: Floats) -> Bools:
    interval = np.maximum(cards.due - cards.last_review, 1)
    astray = np.abs(np.log(interval / delay)) > np.log(TOLERANCE)
    return np.asarray(astray & (np.abs(interval - delay) > 2) & ~cards.pinned)


def even_sample(order: Ints, size: int) -> Ints:
    """At most `size` entries, evenly spaced."""
    size = min(size, len(order))
    return order[((np.arange(size) + 0.5) * len(order) / max(size, 1)).astype(np.int64)]


def load_curves(model: RecallModel, situation: Situation, policies: Policies) -> Curves:
    levels, costs = len(policies.targets), situation.costs
    cards = situation.cards[even_sample(np.argsort(situation.cards.due, kind="stable"), SAMPLE)]
    mass = np.full(len(cards), len(situation.cards) / max(len(cards), 1))
    longest = longest_delay(model, situation.settings, STATE_STRENGTH)

    # Flow entering each state by day, target, and origin (cards already seen, or one newcomer).
    # The last day stays empty: it is read in place of days before the first.
    entered = np.zeros((FORECAST_DAYS + 1, levels, 2, STATES))
    load = np.zeros((FORECAST_DAYS, levels, 2))
    routes, seconds = np.zeros((levels, STATES, STATES)), np.zeros((levels, 1, STATES))
    waits = np.zeros((JITTER_POINTS, levels, STATES), dtype=np.int64)
    points = (np.arange(JITTER_POINTS)[:, None] + 0.5) / JITTER_POINTS
    for level, target in enumerate(policies.targets):
        delay = np.minimum(policies.delay(STATE_STRENGTH, STATE_DIFFICULTY, target), longest)
        step = network.review(model, costs, STATE_STRENGTH, STATE_DIFFICULTY, delay)
        routes[level] = step.routes(np.ones(STATES), np.arange(STATES), STATES)
        seconds[level] = step.seconds
        start, end = jitter_window(delay, longest)
        waits[:, level] = start + points * (end - start)

        day = _first_reviews(model, situation, cards, policies, target)
        waited = np.maximum(situation.today + day - cards.last_review, 0.01)
        step = network.review(model, costs, cards.strength, cards.difficulty, waited)
        entered[:-1, level, 0] = step.routes(mass, day, FORECAST_DAYS + 1)[:-1]
        load[:, level, 0] = np.bincount(day, step.seconds * mass, FORECAST_DAYS + 1)[:-1]

    first = network.introduction(model, costs)
    entered[0, :, 1] = first.routes(np.ones(1), np.zeros(1, dtype=np.int64), 1)
    load[0, :, 1] = costs.new_seconds
    cells = entered[0].size
    cell = np.arange(cells).reshape(entered[0].shape)
    reviewed = np.zeros_like(entered[:-1])
    for today in range(1, FORECAST_DAYS):
        since = np.maximum(today - waits, -1)[:, :, None]
        reviewed[today] = entered.take(since * cells + cell).sum(axis=0) / JITTER_POINTS
        entered[today] += reviewed[today] @ routes
    load += (reviewed * seconds).sum(axis=3)
    present = (entered[:-1, :, 1] - reviewed[:, :, 1]).cumsum(axis=0)
    learning = present[..., STATE_STRENGTH < LEARNED_STRENGTH].sum(axis=2)
    return Curves(load[..., 0].T, load[..., 1].T, learning.T)


def _first_reviews(
    model: RecallModel, situation: Situation, cards: Cards, policies: Policies, target: float
) -> Ints:
    """Days until each card's next review, once it has been re-timed for this target."""
    longest = longest_delay(model, situation.settings, cards.strength)
    delay = np.minimum(policies.delay(cards.strength, cards.difficulty, target), longest)
    start, end = jitter_window(delay, longest)
    fraction = draw(cards.id, cards.last_review)
    wanted = cards.last_review + start + fraction * (end - start)
    # Cards that are now wanted sooner wait for room, which takes a week or two.
    soonest = np.minimum(cards.due, situation.today + 1 + 14 * fraction)
    due = np.where(is_mistimed(cards, delay), np.maximum(wanted, soonest), cards.due)
    return (due.astype(np.int64) - situation.today).clip(0, FORECAST_DAYS)
