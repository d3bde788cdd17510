"""What other people's choices say about a deck, whatever is in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.decks.core.evidence import FEWEST_PEOPLE, LIKED, Evidence
from recommender.decks.core.sparse import Flags, Floats, Ints, Sparse, Vector, largest, totals

NEIGHBOURS = 50
# How far apart in someone's history two decks still count as taken together.
_NEARBY = np.concatenate([0.9 ** np.arange(25, 0, -1) * 0.5, [0], 0.9 ** np.arange(1, 26)])
_TREND_DAYS = 180
_UNRATED_WEIGHT = 5


def strength(likings: Floats) -> Floats:
    """How much an entry ties a learner to a deck."""
    return np.interp(likings, [-1, 0, LIKED, 1, 2], [0, 0.3, 0.8, 1, 1.3])


@dataclass(frozen=True)
class Crowd:
    """Everyone's evidence about the decks that enough of them have met."""

    evidence: Evidence
    # Ridge regression between decks in low rank: a row of factors for each deck.
    factors: Floats

    @staticmethod
    def common(evidence: Evidence) -> Evidence:
        return evidence[np.bincount(evidence.decks)[evidence.decks] >= FEWEST_PEOPLE]

    @property
    def size(self) -> int:
        return len(self.factors)

    @cached_property
    def people(self) -> Ints:
        return np.unique(self.evidence.learners)

    @cached_property
    def by_person(self) -> Sparse:
        """Its entries are in the order of the evidence."""
        rows = np.searchsorted(self.people, self.evidence.learners)
        ties = strength(self.evidence.likings)
        return Sparse.of(rows, self.evidence.decks, ties, (len(self.people), self.size))

    @cached_property
    def _by_deck(self) -> Sparse:
        return self.by_person.transposed()

    @cached_property
    def _lengths(self) -> Floats:
        people = self.by_person
        return np.sqrt(totals(people.rows, people.values**2, len(people))) + 1e-9

    @cached_property
    def met(self) -> Floats:
        return totals(self.evidence.decks, np.ones(len(self.evidence)), self.size)

    @cached_property
    def fans(self) -> Floats:
        return totals(self.evidence.decks, 1.0 * (self.evidence.likings >= LIKED), self.size)

    @cached_property
    def approval(self) -> Floats:
        """How much more than usual it is liked by those who met it."""
        likings = self.evidence.likings
        surplus = likings - likings.sum() / max(1, len(likings))
        return totals(self.evidence.decks, surplus, self.size) / (self.met + _UNRATED_WEIGHT)

    @cached_property
    def _self_weights(self) -> Floats:
        weights: Floats = (self.factors**2).sum(axis=1)
        return weights

    def like_minded(self, learner: int, ties: Vector) -> Floats:
        """Firefly (Shardanand and Maes, 1995): the share of the nearest people who like each."""
        likeness = self._by_deck.mix(ties) / self._lengths
        likeness[self.people == learner] = 0
        nearest = largest(likeness, NEIGHBOURS)
        entries, source = self.by_person.entries_of(nearest)
        weights = likeness[nearest] ** 2
        votes = weights[source] * np.maximum(self.evidence.likings[entries], 0)
        return totals(self.evidence.decks[entries], votes, self.size) / (weights.sum() or 1)

    def regression(self, ties: Vector) -> Floats:
        """Each deck predicted from the others (Steck, 2019); only for decks outside `ties`."""
        taste = ties.values.astype(np.float32) @ self.factors[ties.places]
        scores: Floats = self.factors @ taste / (1 - self._self_weights)
        return scores

    def taken_nearby(self, learner: int, ties: Vector) -> Floats:
        """What others liked just before these decks and, counting double, just after."""
        evidence = self.evidence
        weights = totals(ties.places, ties.values, self.size) / np.sqrt(self.met + 1)
        # A gap between people keeps one's history from running into the next one's.
        spots = np.arange(len(evidence)) + (self.by_person.rows + 1) * len(_NEARBY)
        line = np.zeros(len(evidence) + (len(self.people) + 2) * len(_NEARBY))
        line[spots] = weights[evidence.decks] * (evidence.learners != learner)
        echoes = np.convolve(line, _NEARBY, "same")[spots]
        return totals(evidence.decks, echoes * self.by_person.values, self.size)

    def trend(self, today: float) -> Floats:
        """Recent fans of each deck. Nothing after `today` counts."""
        ages = today - self.evidence.days
        fading = np.exp(-np.abs(ages) / _TREND_DAYS) * (ages >= 0)
        return totals(self.evidence.decks, fading * self.by_person.values, self.size)

    def fans_in_common(self, learner: int, deck: int) -> Floats:
        """For each deck, how many other people like both it and this one."""
        evidence = self.evidence
        liked: Flags = (evidence.likings >= LIKED) & (evidence.learners != learner)
        entries, _ = self.by_person.entries_of(
            self.by_person.rows[liked & (evidence.decks == deck)]
        )
        return totals(evidence.decks[entries], 1.0 * liked[entries], self.size)
