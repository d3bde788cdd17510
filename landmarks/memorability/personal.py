"""A network retrained on one person's labels.

The labels are few, and were asked for because the network was unsure, so counting them into its
tables would be biased. Instead the evidence of each state, title and word is adjusted to predict
them, under a Gaussian prior that holds it at the network's.
"""

from dataclasses import dataclass, field

import numpy as np

from landmarks.memorability.features import PROPERTIES, Cases
from landmarks.memorability.network import Floats, Labels, Network, probability
from landmarks.memorability.subjects import gist

LABELS = "labels"
_NAMES = list(PROPERTIES)
_SIZES = [len(states) for states in PROPERTIES.values()]
_FIRST_OF = np.cumsum([0, *_SIZES[:-1]])
# Prior standard deviations, in log odds.
_SPREAD = np.repeat([{"subject": 0.7, "duration": 0.3}.get(name, 0.1) for name in _NAMES], _SIZES)
_TITLE_SPREAD, _WORDS_SPREAD = 1.2, 0.9
# n labels move the odds of an event with other words by at most exp(this × √n).
_MOST_SHIFT = 0.6
_TELLING = 0.3


@dataclass(frozen=True)
class Model:
    network: Network
    by_state: Floats = field(default_factory=lambda: np.zeros(sum(_SIZES)))
    by_term: dict[str, float] = field(default_factory=dict)
    labels: int = 0

    def probabilities(self, cases: Cases) -> Floats:
        return probability(self.network.log_odds(cases.states) + self._shift(cases))

    def reasons(self, cases: Cases) -> list[list[str]]:
        """What most raised each event's odds: "property=state", or `LABELS`."""
        evidence = np.column_stack([self.network.evidence(cases.states), self._shift(cases)])
        names = [[f"{name}={state}" for state in states] for name, states in PROPERTIES.items()]
        return [
            [
                names[column][states[column]] if column < len(names) else LABELS
                for column in order
                if added[column] > _TELLING
            ]
            for states, added, order in zip(
                cases.states.tolist(),
                evidence.tolist(),
                np.argsort(-evidence).tolist(),
                strict=True,
            )
        ]

    def _shift(self, cases: Cases) -> Floats:
        most = _MOST_SHIFT * np.sqrt(self.labels)
        shared = self.by_state[cases.states + _FIRST_OF].sum(axis=1).clip(-most, most)
        by_title = {
            title: sum(self.by_term.get(term, 0) * value for term, value in _terms(title).items())
            for title in (set(cases.titles) if self.by_term else ())
        }
        shift: Floats = shared + np.array([by_title.get(title, 0) for title in cases.titles])
        return shift


def personalise(network: Network, cases: Cases, labels: Labels) -> Model:
    if not len(labels):
        return Model(network)
    from scipy.optimize import minimize
    from scipy.sparse import coo_array

    terms: dict[str, int] = {}
    entries = []
    for row, (codes, title) in enumerate(zip(cases.states + _FIRST_OF, cases.titles, strict=True)):
        entries += [(row, code, _SPREAD[code]) for code in codes]
        for term, value in _terms(title).items():
            entries.append((row, terms.setdefault(term, len(_SPREAD) + len(terms)), value))
    rows, columns, values = map(np.array, zip(*entries, strict=True))
    width = len(_SPREAD) + len(terms)
    design = coo_array((values, (rows, columns)), shape=(len(labels), width)).tocsr()
    start = network.log_odds(cases.states)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = start + design @ weights
        misfit = np.logaddexp(0, odds).sum() - odds[labels].sum()
        return misfit + weights @ weights / 2, design.T @ (probability(odds) - labels) + weights

    weights = minimize(loss, np.zeros(width), jac=True, method="L-BFGS-B").x
    by_term = {term: float(weights[column]) for term, column in terms.items()}
    return Model(network, weights[: len(_SPREAD)] * _SPREAD, by_term, len(labels))


def _terms(title: str) -> dict[str, float]:
    whole = gist(title)
    # Short words are mostly "to", "in" and "the".
    words = {word for word in whole.split() if len(word) > 3}
    terms = {word: _WORDS_SPREAD / len(words) ** 0.5 for word in sorted(words)}
    return terms | ({f"={whole}": _TITLE_SPREAD} if whole else {})
