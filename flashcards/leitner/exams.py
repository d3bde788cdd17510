"""The run-up to an exam, as the same network with an end date.

Each card chooses the day of its next review so as to forget least, paying that day's price for
its seconds. Prices rise until every day keeps to its budget; they are the duals of the
time-expanded linear program, which is too large to hand to a solver.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flashcards.leitner import network
from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.boxes import STATE_DIFFICULTY, STATE_STRENGTH, STATES, nearest_states, tally
from flashcards.leitner.inputs import Cards, Costs
from flashcards.leitner.plan import Rehearsal
from flashcards.memory import RecallModel

type Singles = NDArray[np.float32]

# Costs are in cards forgotten on the day. A second is never worth less than this.
LEAST_PRICE = 1e-4
# A card forgotten for one day before the exam. At the least price it gives the everyday policy.
DAY_FORGOTTEN = 1.5e-3
NEVER_INTRODUCED = 2.0

BUDGET_SCALES = np.array([0.25, 0.5, 1, 2, 4, 12])
OWN_BUDGET = BUDGET_SCALES.tolist().index(1)
DELAYS = np.unique(np.geomspace(1, 1000, 44).round())
ALREADY_WAITED = np.array([0, 1, 2, 4, 7, 12, 20, 35, 60, 120, 300])
ROUNDS = 36
# Choices are softened by this share of a review's price, so that demand answers prices smoothly.
SOFTNESS = 0.2
PRICE_STEP, MOMENTUM = 0.1, 0.9


def _nearest(grid: Floats | Ints, days: Ints) -> Ints:
    return np.searchsorted(np.sqrt((grid[1:] + 1) * (grid[:-1] + 1)) - 1, days)


@dataclass(frozen=True)
class Edges:
    """A review in every state after each of DELAYS, and a first sight."""

    model: RecallModel
    costs: Costs
    routes: Singles  # By delay and state together, then by the next state.
    seconds: Singles
    first_routes: Singles

    @classmethod
    def of(cls, model: RecallModel, costs: Costs) -> Edges:
        strength, difficulty = (np.tile(x, len(DELAYS)) for x in (STATE_STRENGTH, STATE_DIFFICULTY))
        step = network.review(model, costs, strength, difficulty, DELAYS.repeat(STATES))
        routes = step.routes(np.ones(len(strength)), np.arange(len(strength)), len(strength))
        first = network.introduction(model, costs).routes(np.ones(1), np.zeros(1, np.int64), 1)
        seconds = step.seconds.reshape(-1, STATES)
        return cls(model, costs, *(x.astype(np.float32) for x in (routes, seconds, first[0])))

    def review_costs(self, value: Floats | Singles, price: Floats | Singles) -> Singles:
        """By row of `value`, delay and state: a review's seconds, and all that follows it."""
        follows = (value.astype(np.float32) @ self.routes.T).reshape(len(value), -1, STATES)
        costs: Singles = follows + price.astype(np.float32)[:, None, None] * self.seconds
        return costs

    def waiting_cost(self, strength: Floats, days: Ints) -> Floats:
        return DAY_FORGOTTEN * days * (1 - self.model.mean_recall(strength, days))


def rehearse(
    edges: Edges, cards: Cards, new_cards: int, today: int, budget: Floats, most_new: Floats
) -> Rehearsal:
    """`budget` is the exam's seconds by each of BUDGET_SCALES and each day until the exam."""
    days = budget.shape[1]
    # Stages are single days near today and near the exam, and longer in between.
    angles = np.linspace(0, np.pi, min(40, 20 + days // 15))
    starts = np.unique(((days - 1) * (1 - np.cos(angles)) / 2).round().astype(np.int64))
    stage_of_day = np.abs(np.arange(days)[:, None] - starts).argmin(axis=1)
    stage_days = np.eye(len(starts))[stage_of_day]
    capacity, new_capacity = budget @ stage_days, most_new @ stage_days

    waited = _nearest(ALREADY_WAITED, today - cards.last_review)
    seen = tally(cards.strength, cards.difficulty, np.ones(len(cards)), waited, len(ALREADY_WAITED))
    market = _Market(edges, starts, days, seen, new_cards, capacity, new_capacity)
    for _ in range(ROUNDS):
        market.choose()
        market.play()
        market.reprice()

    def by_day(by_stage: Floats) -> Floats:
        share = budget / np.maximum(capacity[:, stage_of_day], 1e-9)
        return np.asarray(by_stage[:, stage_of_day] * share)

    total = len(cards) + new_cards
    unstudied = edges.model.recall(cards.strength, today + days - cards.last_review)
    return Rehearsal(
        day=today + days,
        recall=np.maximum.accumulate(market.known / total),
        recall_unstudied=float(unstudied.sum() / total),
        missed_cards=np.maximum(new_cards - market.introduced.sum(axis=1), 0),
        seconds=by_day(np.minimum(market.used, capacity)),
        new=by_day(market.introduced),
        stages=(today + starts).astype(np.float64),
        prices=market.price[OWN_BUDGET],
        values=market.value[OWN_BUDGET].astype(np.float64),
    )


class _Market:
    """Arrays are by budget first. A card's origin is the stage, or past day, of its last review,
    and its options are the later stages and, last, the exam itself."""

    def __init__(
        self,
        edges: Edges,
        starts: Ints,
        days: int,
        seen: Floats,
        new_cards: int,
        capacity: Floats,
        new_capacity: Floats,
    ) -> None:
        self.edges, self.seen, self.new_cards = edges, seen, new_cards
        self.capacity, self.new_capacity = capacity, new_capacity
        self.budgets, self.stages = capacity.shape
        self.past = len(ALREADY_WAITED)
        options = np.append(starts, days)
        delay = options - np.append(-ALREADY_WAITED, starts)[:, None]
        self.delay_index = _nearest(DELAYS, delay[:, :-1])
        self.delay_bins = np.eye(len(DELAYS), dtype=np.float32)[self.delay_index]
        waits = np.maximum(delay, 0)[..., None]
        self.final_recall = edges.model.recall(STATE_STRENGTH, waits[:, -1])
        waiting = edges.waiting_cost(STATE_STRENGTH, waits)
        waiting[:, -1] += 1 - self.final_recall
        self.closed = np.where(np.append(capacity[OWN_BUDGET] > 0, True), 0, np.inf)
        waiting = np.where(waits > 0, waiting, np.inf) + self.closed[:, None]
        self.waiting = waiting.astype(np.float32)
        self.unseen_cost = 0.1 * DAY_FORGOTTEN * options + self.closed
        self.unseen_cost[-1] += NEVER_INTRODUCED

        per_card = capacity.sum(axis=1, keepdims=True) / (seen.sum() + new_cards)
        # A first guess: forgetting falls about inversely with the time that a card is given.
        guess = edges.costs.new_seconds / (5 * np.maximum(per_card, 1) ** 2)
        self.price = guess.clip(LEAST_PRICE, 1 / edges.costs.new_seconds) * np.ones(self.stages)
        self.value = np.zeros((self.budgets, self.stages, STATES), dtype=np.float32)
        self.choice = np.zeros((self.budgets, *waiting.shape), dtype=np.float32)
        self.new_choice = np.zeros((self.budgets, self.stages + 1))
        self.used, self.introduced, self.step = np.zeros((3, self.budgets, self.stages))
        self.known = np.zeros(self.budgets)

    def choose(self) -> None:
        """Backwards from the exam: each state's value, and its choice of option."""
        edges, cost = self.edges, self.choice
        cost[:] = self.waiting
        level = np.exp(np.log(self.price).mean(axis=1))
        softness = (SOFTNESS * edges.costs.pass_seconds * level).astype(np.float32)
        for stage in reversed(range(self.stages)):
            origin = self.past + stage
            self.value[:, stage] = _soften(cost[:, origin, stage + 1 :], softness)
            review = edges.review_costs(self.value[:, stage], self.price[:, stage])
            cost[:, :origin, stage] += review[:, self.delay_index[:origin, stage]]
        for origin in range(self.past):
            _soften(cost[:, origin], softness)
        first = np.tile(self.unseen_cost, (self.budgets, 1)).astype(np.float32)
        first[:, :-1] += self.value @ edges.first_routes + self.price * edges.costs.new_seconds
        _soften(first[..., None], 2 * softness)
        self.new_choice = first.astype(np.float64)

    def play(self) -> None:
        """Forwards from today: the seconds that those choices use, and what is known at the end."""
        edges = self.edges
        mass = np.zeros((self.budgets, self.past + self.stages, STATES), dtype=np.float32)
        mass[:, : self.past] = self.seen
        self.introduced = self._within_limit(self.new_cards * self.new_choice[:, :-1])
        for stage in range(self.stages):
            origin = self.past + stage
            coming = mass[:, :origin] * self.choice[:, :origin, stage]
            flow = (self.delay_bins[:origin, stage].T @ coming).reshape(self.budgets, -1)
            new = self.introduced[:, stage]
            mass[:, origin] = flow @ edges.routes + np.outer(new, edges.first_routes)
            self.used[:, stage] = flow @ edges.seconds.ravel() + new * edges.costs.new_seconds
        self.known = (mass * self.choice[:, :, -1] * self.final_recall).sum(axis=(1, 2))

    def reprice(self) -> None:
        """Descent with momentum, halved wherever a price has overshot."""
        excess = np.log((self.used + 1) / (self.capacity + 1)).clip(-1, 2)
        step = PRICE_STEP * excess + MOMENTUM * self.step * np.where(self.step * excess < 0, 0.5, 1)
        price = (self.price * np.exp(step.clip(-0.3, 0.3))).clip(LEAST_PRICE, 1)
        self.price, self.step = price, np.log(price / self.price)

    def _within_limit(self, wanted: Floats) -> Floats:
        """New cards that a limit keeps back come sooner if they can, and otherwise later."""
        room = self.new_capacity.cumsum()
        ahead = wanted.cumsum(axis=1) - room
        early = room + np.maximum.accumulate(ahead[:, ::-1], axis=1)[:, ::-1]
        return np.asarray(np.diff(np.minimum(early, room), axis=1, prepend=0))


def _soften(cost: Singles, softness: Singles) -> Singles:
    """Turn costs by budget, option and state into chances, in place; return the least cost."""
    least = cost.min(axis=1, keepdims=True)
    cost -= least
    cost /= -softness[:, None, None]
    # Vanishing chances would turn into denormal numbers, which are very slow.
    np.exp(np.maximum(cost, -25, out=cost), out=cost)
    cost /= cost.sum(axis=1, keepdims=True)
    return np.asarray(least[:, 0])


@dataclass(frozen=True)
class Practice:
    """By card."""

    gain: Floats  # A second, from reviewing it today rather than on its best later day.
    seconds: Floats
    later: Ints  # That day; the exam's, if it needs no review before then.


def practice(
    edges: Edges, rehearsal: Rehearsal, cards: Cards, today: int, open_days: Ints
) -> Practice:
    """`open_days` are the study days after today and before the exam."""
    days = np.append(today, open_days)
    stage = np.interp(days, rehearsal.stages, np.arange(len(rehearsal.stages)))
    blend = np.maximum(0, 1 - np.abs(stage[:, None] - np.arange(len(rehearsal.stages))))
    # Today's price is left out: it is whatever the last card to fit turns out to gain.
    review = edges.review_costs(
        blend @ rehearsal.values, (blend @ rehearsal.prices) * (days > today)
    )
    states, weights = nearest_states(cards.strength, cards.difficulty)

    def at(table: Singles, day: int) -> Floats:
        delay = _nearest(DELAYS, day - cards.last_review)
        return np.asarray((table[delay, states] * weights).sum(axis=0))

    def cost(day: int) -> Floats:
        return edges.waiting_cost(cards.strength, day - cards.last_review)

    at_exam = edges.model.recall(cards.strength, rehearsal.day - cards.last_review)
    best, later = cost(rehearsal.day) + 1 - at_exam, np.full(len(cards), rehearsal.day)
    for table, day in zip(review[1:], open_days.tolist(), strict=True):
        then = cost(day) + at(table, day)
        later[then < best], best = day, np.minimum(then, best)
    seconds = at(edges.seconds, today)
    gain = (best - cost(today) - at(review[0], today)) / seconds
    return Practice(gain, seconds, later)
