"""Decks by their words, and News Dude's two profiles of a learner (Billsus and Pazzani, 1999)."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from recommender.decks.core.sparse import Flags, Floats, Ints, Sparse, Vector, largest, totals

type Bag = Mapping[str, float]

WORDS_PER_DECK = 150
# Decks at this cosine or more are neighbours.
NEAR = 0.05
# A deck is known when a known text holds this share of its words, and a few for doubt.
_KNOWN_SHARE, _DOUBT_WORDS = 0.6, 5
_WORD_BYTES = "S36"
# How many decks' worth of the catalogue's words each class of naive Bayes starts with.
_SMOOTHING_DECKS = 5.0


def _encoded(words: Iterable[str]) -> NDArray[np.bytes_]:
    return np.array([word.encode() for word in words], _WORD_BYTES)


def _rarity(decks_with: float, decks: int) -> float:
    return math.log((decks + 1) / (decks_with - 0.5))


def _telling(bag: Bag, rarities: Iterable[float]) -> dict[str, float]:
    """Ties go by a hash, so that two decks with the same cards keep the same words."""
    ranked = sorted(
        (-round(weight * rarity, 3), crc32(word.encode()), word)
        for (word, weight), rarity in zip(bag.items(), rarities, strict=True)
    )
    return {word: bag[word] for _, _, word in ranked[:WORDS_PER_DECK]}


@dataclass(frozen=True)
class Catalogue:
    """Each deck as a TF-IDF vector of length 1."""

    vocabulary: NDArray[np.bytes_]
    rarity: Floats
    by_deck: Sparse

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> Catalogue:
        decks_with = Counter(chain.from_iterable(bags))
        rarity = {word: _rarity(count, len(bags)) for word, count in decks_with.items()}
        kept = [_telling(bag, map(rarity.__getitem__, bag)) for bag in bags]
        # A word that no deck keeps stays if it is common, or it would pass for a rare one.
        words = [*{*chain.from_iterable(kept), *(w for w, n in decks_with.items() if n > 2)}]
        vocabulary, firsts, places = np.unique(
            _encoded(words), return_index=True, return_inverse=True
        )
        place_of = dict(zip(words, places.tolist(), strict=True))
        rows = np.repeat(np.arange(len(bags)), np.array([len(bag) for bag in kept], np.int64))
        columns = np.array([place_of[word] for bag in kept for word in bag], np.int64)
        values = np.array([weight * rarity[word] for bag in kept for word, weight in bag.items()])
        values /= np.sqrt(totals(rows, values**2, len(bags)))[rows]
        rarities = np.array([rarity[words[first]] for first in firsts], np.float32)
        by_deck = Sparse.of(rows, columns, values, (len(bags), len(vocabulary)))
        return cls(vocabulary, rarities, by_deck)

    @cached_property
    def by_word(self) -> Sparse:
        return self.by_deck.transposed()

    def __len__(self) -> int:
        return len(self.by_deck)

    def places(self, words: Iterable[str]) -> Ints:
        """-1 for a word that no deck has."""
        return find(self.vocabulary, _encoded(words))

    def starting_with(self, stem: str) -> range:
        return range(*np.searchsorted(self.vocabulary, _encoded([stem, stem + "\U0010ffff"])))

    def rarities(self, places: Ints) -> Floats:
        rarities = np.full(len(places), _rarity(1, len(self)))
        rarities[places >= 0] = self.rarity[places[places >= 0]]
        return rarities

    def telling(self, bag: Bag) -> dict[str, float]:
        """The words that the catalogue would keep of this text."""
        return _telling(bag, self.rarities(self.places(bag)).tolist())

    def vector(self, bag: Bag) -> Vector:
        """Of a text from outside. Words that no deck has count only towards its length."""
        places = self.places(bag)
        values = np.fromiter(bag.values(), np.float64) * self.rarities(places)
        values /= np.linalg.norm(values) or 1
        return Vector(places[places >= 0], values[places >= 0])

    def spelled(self, places: Ints) -> list[str]:
        return [word.decode(errors="ignore") for word in self.vocabulary[places]]

    @cached_property
    def _lengths(self) -> Floats:
        return np.maximum(totals(self.by_deck.rows, self.by_deck.values, len(self)), 1e-9)

    @cached_property
    def _usual_counts(self) -> Floats:
        shares = self.by_deck.mix(Vector(np.arange(len(self)), 1 / self._lengths)) / len(self)
        return _SMOOTHING_DECKS * shares + 1e-9

    def long_term(self, texts: Sequence[Vector], likings: Floats) -> Floats:
        """Naive Bayes: each deck's log odds of being liked, per word, whatever its length."""
        places = np.concatenate([np.zeros(0, np.int64), *(text.places for text in texts)])
        shares = np.concatenate([[], *(text.values / text.values.sum() for text in texts)])
        signs = np.repeat(likings, np.array([len(text.places) for text in texts], np.int64))
        words, slots = np.unique(places, return_inverse=True)
        odds, of_any_word = np.zeros(len(words)), 0.0
        for side in (1, -1):
            counts = totals(slots, shares * np.maximum(side * signs, 0), len(words))
            odds += side * np.log1p(counts / self._usual_counts[words])
            of_any_word -= side * float(np.log1p(counts.sum() / _SMOOTHING_DECKS))
        return self.by_word.mix(Vector(words, odds)) / self._lengths + of_any_word

    def compare(self, texts: Sequence[Vector]) -> tuple[Floats, Flags]:
        """For each text and deck: their cosine, and whether the text holds most of the deck."""
        cosines = np.zeros((len(texts), len(self)), np.float32)
        covers = np.zeros(cosines.shape, np.bool_)
        enough = _KNOWN_SHARE * (np.diff(self.by_deck.starts) + _DOUBT_WORDS)
        for row, text in enumerate(texts):
            entries, source = self.by_word.entries_of(text.places)
            decks = self.by_word.columns[entries]
            products = self.by_word.values[entries] * text.values[source]
            cosines[row] = totals(decks, products, len(self))
            covers[row] = np.bincount(decks, minlength=len(self)) >= enough
        return cosines, covers

    def shared_words(self, text: Vector, deck: int, most: int) -> list[str]:
        """Those that do most to bring the two together."""
        own = self.by_deck.row(deck)
        places, here, there = np.intersect1d(own.places, text.places, return_indices=True)
        return self.spelled(places[largest(own.values[here] * text.values[there], most)])


def find(ordered: NDArray[Any], wanted: NDArray[Any]) -> Ints:
    """The place of each wanted value, or -1."""
    firsts, ends = np.searchsorted(ordered, wanted), np.searchsorted(ordered, wanted, "right")
    return np.where(ends > firsts, firsts, -1)


def short_term(cosines: Floats, likings: Floats, recency: Floats) -> Floats:
    """The vote of the recent texts that are near each deck; 0 where none is."""
    near = np.where(cosines >= NEAR, cosines, 0)
    # One faint neighbour must not speak as loudly as a close one.
    votes: Floats = (likings * recency) @ near / (recency @ near + 0.5)
    return votes
