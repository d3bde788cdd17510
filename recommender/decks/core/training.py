"""Fits the crowd's factors, and the weights with which the hybrid joins content and crowd."""

from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from recommender.decks.core.content import Catalogue
from recommender.decks.core.crowd import Crowd
from recommender.decks.core.evidence import LIKED, Evidence
from recommender.decks.core.features import PRIOR, SHORTLIST, Pairs, Person
from recommender.decks.core.model import Model
from recommender.decks.core.sparse import Floats, Ints

RANK = 128
# The ridge penalty, as a multiple of the length of the average history.
_PENALTY = 2.0
_EARLIER_SHARE = 0.8
_MOST_EXAMPLES = 1000
# How many people's choices the prior weights are worth.
_PRIOR_PULL = 1.0
_LIST_LENGTH = 10


def fit_crowd(evidence: Evidence, decks: int) -> Crowd:
    crowd = Crowd(Crowd.common(evidence), np.zeros((decks, 0), np.float32))
    people = crowd.by_person
    if not len(people):
        return crowd
    ties = csr_array((people.values, people.columns, people.starts), (len(people), decks))
    # Subspace iteration finds the leading directions at any size, a family's included.
    basis = np.random.default_rng(0).normal(size=(len(people), min(len(people), RANK + 32)))
    for _ in range(5):
        basis = np.linalg.qr(np.asarray(ties @ (ties.T @ basis))).Q
    loadings = np.asarray(ties.T @ basis)
    spread, turn = np.linalg.eigh(loadings.T @ loadings)
    penalty = _PENALTY * len(crowd.evidence) / len(people)
    factors = loadings @ (turn / np.sqrt(spread + penalty))[:, -RANK:]
    return replace(crowd, factors=factors.astype(np.float32))


def train[Step](
    ids: Ints,
    catalogue: Catalogue,
    goals: Catalogue,
    evidence: Evidence,
    step: Callable[[float], Step],
) -> Generator[Step, None, Model]:
    """Yields `step` of the share done.

    The weights learn to foresee each person's latest choices from a crowd that has not seen them.
    """
    earlier = evidence.earliest(_EARLIER_SHARE)
    past, histories = fit_crowd(evidence[earlier], len(ids)), evidence[earlier].by_learner()
    later = evidence[~earlier & (evidence.likings >= LIKED)].by_learner()
    people = np.random.default_rng(0).permutation(sorted(later.keys() & histories.keys()))
    chosen = people[:_MOST_EXAMPLES].tolist()
    # Rows past the end of a short list keep a bias that takes them out of the running.
    features = np.zeros((len(chosen), SHORTLIST, 2 * len(PRIOR)), np.float32)
    bias = np.full(features.shape[:2], -1e4, np.float32)
    wanted = np.zeros_like(bias)
    for row, learner in enumerate(chosen):
        history, allowed = histories[learner], np.ones(len(ids), bool)
        allowed[history.decks] = False
        pairs = Pairs(catalogue, past, Person(learner, history, history.days[-1]), allowed)
        listed = np.flatnonzero(pairs.shortlist)
        hits = np.isin(listed, later[learner].decks)
        features[row, : len(listed)] = np.kron(pairs.experience, pairs.features[listed])
        bias[row, : len(listed)] = 0
        # Each person counts about once, however many decks they went on to like.
        weight = 1 / max(min(len(later[learner]), _LIST_LENGTH), int(hits.sum()))
        wanted[row, : len(listed)] = hits * weight * pairs.knows_the_crowd
        if row % 50 == 0:
            yield step(row / len(chosen))
    weights = _fit_weights(features, bias, wanted)
    return Model(ids, catalogue, goals, fit_crowd(evidence, len(ids)), weights)


def _fit_weights(features: Floats, bias: Floats, wanted: Floats) -> Floats:
    """Multinomial logistic regression over each shortlist, drawn towards the prior."""
    prior, flat = np.tile(PRIOR, 2), features.reshape(-1, features.shape[2])

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        scores = (flat @ weights.astype(np.float32)).reshape(bias.shape) + bias
        log_chances = log_softmax(scores, axis=1)
        errors = wanted.sum(axis=1, keepdims=True) * np.exp(log_chances) - wanted
        drift = weights - prior
        loss = _PRIOR_PULL * (drift @ drift) / 2 - (wanted * log_chances).sum(dtype=np.float64)
        return float(loss), _PRIOR_PULL * drift + errors.ravel() @ flat

    fitted = minimize(loss_and_slope, prior, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return fitted.x.reshape(2, -1)
