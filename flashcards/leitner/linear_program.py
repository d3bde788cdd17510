"""The long-term plan: the least study that holds recall, averaged over time, at a target."""

from collections.abc import Sequence
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from scipy import sparse

from flashcards.leitner import network
from flashcards.leitner.arrays import Floats
from flashcards.leitner.boxes import NODES, STATE_DIFFICULTY, STATE_STRENGTH, STATES, tally
from flashcards.leitner.forecast import DISCOUNT_DAYS
from flashcards.leitner.inputs import Situation
from flashcards.leitner.intake import most_new_per_day
from flashcards.leitner.plan import pass_rate_for
from flashcards.leitner.policy import Policies, longest_delay
from flashcards.leitner.solving import solve
from flashcards.memory import RecallModel

DELAYS = 24
HIGHEST_RECALL = 0.995
# The curve is only known near the delays at which cards are tested. So no card is seen before it
# has lost this share of what it would lose under one pass rate for all.
LEAST_FORGETTING = 0.5
# Into every state, as a share of all cards, so that each has a policy.
TRICKLE = 1e-5
# Seconds for a forgotten card-day. So dear that only an unreachable target is ever missed.
SHORTFALL_PRICE = 1e4
# Roughly what a card takes in all, in first days: only the mix of sources depends on it.
FIRST_DAYS_PER_CARD = 4
# With few rows and many columns this is three times as quick as the default of HiGHS.
PRIMAL_SIMPLEX = {"presolve": "off", "simplex_strategy": 4}


@dataclass(frozen=True)
class Solution:
    policies: Policies
    mean_recall: Floats
    pass_rate: Floats


def solve_policies(model: RecallModel, situation: Situation, targets: Sequence[float]) -> Solution:
    """`flow[state, delay]` is the discounted number of reviews made there after that delay."""
    longest = longest_delay(model, situation.settings, STATE_STRENGTH)
    shortest = model.delay_for(STATE_STRENGTH, HIGHEST_RECALL).clip(1, longest)
    delay = np.geomspace(shortest, longest, DELAYS, axis=1).ravel()
    strength, difficulty = STATE_STRENGTH.repeat(DELAYS), STATE_DIFFICULTY.repeat(DELAYS)
    step = network.review(model, situation.costs, strength, difficulty, delay)

    discount = np.exp(-delay / DISCOUNT_DAYS)
    card_days = DISCOUNT_DAYS * (1 - discount)
    # Discounting weighs the early part of a long wait most: this span has the same mean moment.
    span = 2 * (DISCOUNT_DAYS - delay * discount / (1 - discount))
    known_days = card_days * model.mean_recall(strength, span)
    leaving = sparse.kron(sparse.eye_array(STATES), np.ones((1, DELAYS)))
    entering = sparse.csr_array(step.routes(discount, np.arange(len(delay)), len(delay)).T)

    flow = cp.Variable(len(delay), nonneg=True)
    shortfall = cp.Variable(nonneg=True)
    target = cp.Parameter()
    too_soon = cp.Parameter(len(delay))
    sources = _sources(model, situation)
    problem = cp.Problem(
        cp.Minimize((discount * step.seconds + too_soon) @ flow + SHORTFALL_PRICE * shortfall),
        [
            cp.Constant(leaving - entering) @ flow == sources,
            # No card leaves, so each source card lives DISCOUNT_DAYS discounted days.
            known_days @ flow + shortfall >= target * DISCOUNT_DAYS * sources.sum(),
        ],
    )
    solved = []
    for wanted in targets:
        highest = 1 - LEAST_FORGETTING * (1 - pass_rate_for(model, wanted))
        soonest = np.minimum(model.delay_for(STATE_STRENGTH, highest), 0.999 * longest)
        target.value = wanted
        too_soon.value = SHORTFALL_PRICE * card_days * (delay < soonest.repeat(DELAYS))
        solve(problem, solver=cp.HIGHS, warm_start=True, **PRIMAL_SIMPLEX)
        solved.append(np.maximum(np.asarray(flow.value), 0))

    flows = np.array(solved)
    by_state = (len(targets), STATES, DELAYS)
    log_delay = np.average(
        np.broadcast_to(np.log(delay), flows.shape).reshape(by_state),
        weights=flows.reshape(by_state),
        axis=2,
    )
    rising = np.maximum.accumulate(log_delay.reshape(len(targets), len(NODES), -1), axis=1)
    return Solution(
        Policies(np.array(targets), rising.reshape(-1, STATES) - np.log(STATE_STRENGTH)),
        mean_recall=(flows @ known_days) / (flows @ card_days),
        pass_rate=(flows @ (discount * (1 - step.chance[:, 0]))) / (flows @ discount),
    )


def _sources(model: RecallModel, situation: Situation) -> Floats:
    """The cards already there and those still to come, as shares of all."""
    cards, costs = situation.cards, situation.costs
    row = np.zeros(1, dtype=np.int64)
    carried = situation.settings.mean_seconds / (FIRST_DAYS_PER_CARD * costs.new_seconds)
    left = {deck.id: deck.new_cards for deck in situation.decks if deck.priority > 0}
    allowed = most_new_per_day(left, situation.limits)
    arrivals = max(1.0, min(sum(left.values()), min(carried, allowed) * DISCOUNT_DAYS))
    sources = tally(cards.strength, cards.difficulty, np.ones(len(cards)), row, 1)
    sources += network.introduction(model, costs).routes(np.array([arrivals]), row, 1)
    return np.asarray(sources[0] / sources.sum() + TRICKLE)
