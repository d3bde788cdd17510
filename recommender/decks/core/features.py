"""Content and the crowd as features of a (learner, deck) pair (Basu, Hirsh and Cohen, 1998)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.decks.core.content import Catalogue, short_term
from recommender.decks.core.crowd import Crowd, strength
from recommender.decks.core.evidence import WISHED, Evidence, recency
from recommender.decks.core.sparse import Flags, Floats, Vector, largest

# The weights that a site starts with, in which content outweighs the crowd.
CONTENT_PRIOR = {"short_term": 2.0, "long_term": 0.5, "resemblance": 2.0, "wish": 4.0}
CROWD_PRIOR = {
    "like_minded": 0.5,
    "regression": 0.5,
    "recent_regression": 0.3,
    "taken_nearby": 0.5,
    "trend": 0.2,
    "fans": 0.2,
    "approval": 0.5,
}
FEATURES = [*CONTENT_PRIOR, *CROWD_PRIOR]
PRIOR = np.array([*CONTENT_PRIOR.values(), *CROWD_PRIOR.values()])

SHORTLIST = 400
_RECENT_TEXTS = 40
_OWN_DECK_LIKING = 0.75
# A history of this length is weighted half as a newcomer's and half as a veteran's.
_HALF_VETERAN = 40


@dataclass(frozen=True)
class Person:
    id: int
    history: Evidence
    today: float
    # Their own decks, which shape their profile and nothing of anyone else's.
    own_texts: Sequence[Vector] = ()
    goal: Sequence[str] = ()


@dataclass(frozen=True)
class Pairs:
    """One person with every deck. `allowed` marks those that may be recommended to them."""

    catalogue: Catalogue
    crowd: Crowd
    person: Person
    allowed: Flags
    goal_scores: Floats | float = 0.0

    @cached_property
    def texts(self) -> list[Vector]:
        """Their own decks and then their history, oldest first."""
        met = map(self.catalogue.by_deck.row, self.person.history.decks.tolist())
        return [*self.person.own_texts, *met]

    @cached_property
    def likings(self) -> Floats:
        own = np.full(len(self.person.own_texts), _OWN_DECK_LIKING)
        return np.concatenate([own, self.person.history.likings])

    @cached_property
    def recent(self) -> list[int]:
        """The texts in the short-term profile. Their own decks never leave it."""
        own, count = len(self.person.own_texts), len(self.texts)
        return [*range(own), *range(max(own, count - _RECENT_TEXTS), count)]

    @cached_property
    def _compared(self) -> tuple[Floats, Flags]:
        return self.catalogue.compare([self.texts[index] for index in self.recent])

    @property
    def cosines(self) -> Floats:
        return self._compared[0]

    @cached_property
    def known_from(self) -> Flags:
        """Whether each recent text is one that they know and that holds most of each deck."""
        known = np.concatenate(
            [np.ones(len(self.person.own_texts), bool), self.person.history.known]
        )
        covered: Flags = self._compared[1] & known[self.recent, None]
        return covered

    @cached_property
    def content(self) -> dict[str, Floats]:
        likings, fresh = self.likings[self.recent], recency(len(self.recent), 10)
        wishes = (fresh[:, None] * self.cosines)[likings >= WISHED].max(axis=0, initial=0)
        return {
            "short_term": short_term(self.cosines, likings, fresh),
            "long_term": self.catalogue.long_term(self.texts, self.likings),
            "resemblance": self._curved((strength(likings) * fresh) @ self.cosines**2, 1e-3),
            "wish": np.maximum(self._relative(wishes, 0.02), self.goal_scores),
        }

    @cached_property
    def collaborative(self) -> dict[str, Floats]:
        crowd, learner, history = self.crowd, self.person.id, self.person.history

        def ties(half_life: float) -> Vector:
            return Vector(
                history.decks, strength(history.likings) * recency(len(history), half_life)
            )

        scores = {
            "like_minded": crowd.like_minded(learner, ties(np.inf)),
            "regression": crowd.regression(ties(np.inf)),
            "recent_regression": crowd.regression(ties(10)),
            "taken_nearby": crowd.taken_nearby(learner, ties(3)),
            "trend": crowd.trend(self.person.today),
            "fans": crowd.fans,
        }
        curved = {name: self._curved(values, 1e-3) for name, values in scores.items()}
        return curved | {"approval": crowd.approval}

    @cached_property
    def features(self) -> Floats:
        named = self.content | self.collaborative
        return np.stack([named[name] for name in FEATURES], axis=1)

    @cached_property
    def shortlist(self) -> Flags:
        """The best by the prior. The ranker is trained on these, and trusted on these."""
        listed = np.zeros(len(self.allowed), bool)
        # Half each, or the prior's leaning to content would decide who gets a hearing.
        for part in (CONTENT_PRIOR, CROWD_PRIOR):
            scores = self.features @ (PRIOR * np.isin(FEATURES, list(part)))
            listed[largest(np.where(self.allowed & ~listed, scores, -np.inf), SHORTLIST // 2)] = 1
        return listed & self.allowed

    @property
    def experience(self) -> Floats:
        """How far they are a newcomer and how far a veteran; each has weights of its own."""
        veteran = len(self.person.history) / (len(self.person.history) + _HALF_VETERAN)
        return np.array([1 - veteran, veteran])

    @property
    def knows_the_crowd(self) -> bool:
        history = self.person.history
        return bool((self.crowd.met[history.decks] * strength(history.likings)).any())

    def _relative(self, values: Floats, faint: float) -> Floats:
        """As a share of the best on offer, unless even that is faint."""
        shares: Floats = np.clip(values / (values[self.allowed].max(initial=0) + faint), 0, 1)
        return shares

    def _curved(self, values: Floats, faint: float) -> Floats:
        curved: Floats = np.log1p(20 * self._relative(values, faint)) / 3
        return curved
