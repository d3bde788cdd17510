"""Decks for a goal, by their words and by the goals of those who took them, as in WebWatcher."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from recommender.decks.core.content import Catalogue
from recommender.decks.core.evidence import FEWEST_PEOPLE
from recommender.decks.core.sparse import Floats

# A word with this weight in a deck is half way to being what the deck is about.
_HALF_WAY = 0.1


def goal_catalogue(takings: Iterable[tuple[int, int, Iterable[str]]], decks: int) -> Catalogue:
    """From (learner, deck, the words of their goal). A word needs enough people behind it."""
    people: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for learner, deck, words in takings:
        for word in words:
            people[deck, word].add(learner)
    bags: list[dict[str, float]] = [{} for _ in range(decks)]
    for (deck, word), those in people.items():
        if len(those) >= FEWEST_PEOPLE:
            bags[deck][word] = len(those)
    return Catalogue.of(bags)


@dataclass(frozen=True)
class GoalMatch:
    words: Sequence[str]
    # How far each word is met by each deck's own text, from 0 to 1.
    by_word: Floats
    # The share of the goal that is met, with rare words counting for more.
    by_content: Floats
    by_others: Floats

    @classmethod
    def of(cls, words: Sequence[str], content: Catalogue, goals: Catalogue) -> "GoalMatch":
        own, theirs = _meeting(words, content), _meeting(words, goals)
        decks_with = ((own + theirs) > 0).sum(axis=1)
        weights = np.log(2 + len(content) / np.maximum(decks_with, 1)) * (decks_with > 0)
        weights /= weights.sum() or 1
        return cls(words, own, weights @ own, weights @ theirs)

    @property
    def scores(self) -> Floats:
        return self.by_content + self.by_others

    def words_in(self, deck: int) -> list[str]:
        return [word for word, met in zip(self.words, self.by_word[:, deck], strict=True) if met]


def _meeting(words: Sequence[str], catalogue: Catalogue) -> Floats:
    met = np.zeros((len(words), len(catalogue)))
    for row, word in zip(met, words, strict=True):
        # "verb" finds "verbs", and the other way round.
        forms = {word, word + "s", word.removesuffix("s")} if len(word) > 3 else {word}
        places = catalogue.places(forms)
        for place in places[places >= 0]:
            decks = catalogue.by_word.row(place)
            row[decks.places] += decks.values
    return met / (met + _HALF_WAY)
