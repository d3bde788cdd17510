"""Decks for a goal, by their words and by the goals of those who took them, as in WebWatcher."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from flashcards.memory.pooling import FEWEST_CONTRIBUTORS
from recommender.decks.core.content import Catalogue
from recommender.decks.core.sparse import Floats, Vector

# A word with this weight in a deck is half way to being what the deck is about.
_HALF_WAY = 0.1
_KINDRED = 0.25


def goal_catalogue(takings: Iterable[tuple[int, int, Iterable[str]]], decks: int) -> Catalogue:
    """From (learner, deck, the words of their goal). A word needs enough people behind it."""
    people: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for learner, deck, words in takings:
        for word in words:
            people[deck, word].add(learner)
    bags: list[dict[str, float]] = [{} for _ in range(decks)]
    for (deck, word), those in people.items():
        if len(those) >= FEWEST_CONTRIBUTORS:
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
    def of(cls, words: Sequence[str], content: Catalogue, goals: Catalogue) -> GoalMatch:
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
        forms = _forms(word, catalogue)
        weights = np.fromiter(forms.values(), np.float64)
        row[:] = catalogue.by_word.mix(Vector(np.fromiter(forms, np.int64), weights))
    return met / (met + _HALF_WAY)


def _forms(word: str, catalogue: Catalogue) -> dict[int, float]:
    """By place: "verb" for "verbs" in full; "chemical" and "chem" for "chemistry" in part."""
    same = {word, word + "s", word.removesuffix("s")} if len(word) > 3 else {word}
    short = [word[:length] for length in range(4, len(word) - 3)]
    kin = catalogue.starting_with(word[: max(5, len(word) - 4)]) if len(word) > 5 else range(0)
    forms = dict.fromkeys([*kin, *catalogue.places(short).tolist()], _KINDRED)
    forms |= dict.fromkeys(catalogue.places(same).tolist(), 1.0)
    forms.pop(-1, None)
    return forms
