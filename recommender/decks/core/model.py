"""The trained recommender: its ranking, and its form in storage."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np

from recommender.decks.core.content import Catalogue
from recommender.decks.core.crowd import Crowd
from recommender.decks.core.features import PRIOR, Pairs, Person
from recommender.decks.core.goals import GoalMatch
from recommender.decks.core.sparse import Flags, Floats, Ints, largest

# Enough to put a deck after all those that are not.
_ALREADY_KNOWN, _NOT_SHORTLISTED = 100.0, 50.0
# A deck that meets less of a goal than this share of the best one does is left out.
_WEAKEST_MATCH = 0.3
_TASTE_IN_A_GOAL = 0.15


@dataclass(frozen=True)
class Model:
    # The id of the deck at each place of the catalogue, in rising order.
    ids: Ints
    catalogue: Catalogue
    goals: Catalogue
    crowd: Crowd
    # A row for newcomers and one for veterans.
    weights: Floats

    def match(self, goal: Sequence[str]) -> GoalMatch:
        return GoalMatch.of(goal, self.catalogue, self.goals)

    def pairs(self, person: Person, allowed: Flags) -> Pairs:
        goal_scores = np.minimum(self.match(person.goal).scores, 1)
        return Pairs(self.catalogue, self.crowd, person, allowed, goal_scores)

    def weights_for(self, pairs: Pairs) -> Floats:
        # Learned weights offset one crowd feature by another, which needs all of them to speak.
        return pairs.experience @ self.weights if pairs.knows_the_crowd else PRIOR

    def scores(self, pairs: Pairs) -> Floats:
        scores: Floats = pairs.features @ self.weights_for(pairs)
        known = pairs.known_from.any(axis=0)
        scores -= _ALREADY_KNOWN * known + _NOT_SHORTLISTED * ~pairs.shortlist
        return scores

    def recommend(self, pairs: Pairs, count: int) -> Ints:
        return best(self.scores(pairs), pairs.allowed, count)

    def for_goal(self, pairs: Pairs, match: GoalMatch, count: int) -> Ints:
        """Their taste and the decks' standing only order those that match about equally."""
        met = match.scores * pairs.allowed
        taste = 1 + _TASTE_IN_A_GOAL * np.tanh(pairs.features @ PRIOR / 8)
        scores = met * taste - _ALREADY_KNOWN * pairs.known_from.any(axis=0)
        return best(scores, met > _WEAKEST_MATCH * met.max(initial=0), count)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, **_flattened(self, ""))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Model:
        with np.load(io.BytesIO(stored)) as arrays:
            model: Model = _rebuilt(cls, arrays, "")
        return model


def best(scores: Floats, allowed: Flags, count: int) -> Ints:
    return np.flatnonzero(allowed)[largest(scores[allowed], count)]


def _flattened(value: Any, path: str) -> dict[str, Any]:
    if not is_dataclass(value):
        return {path: value}
    parts = [_flattened(getattr(value, f.name), f"{path}.{f.name}") for f in fields(value)]
    return {name: array for part in parts for name, array in part.items()}


def _rebuilt(kind: Any, arrays: Any, path: str) -> Any:
    if path in arrays:
        return int(arrays[path]) if kind is int else arrays[path]
    parts = get_type_hints(kind).items()
    return kind(**{name: _rebuilt(part, arrays, f"{path}.{name}") for name, part in parts})
