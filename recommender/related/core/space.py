"""A note's attributes: its projected words, then its sentence embedding."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.text import FEATURES, Features, featurise, rarity_of
from recommender.vectors import Bytes, Vectors, quantised, unit

TEXTS_AT_ONCE = 1000
_WORDS_BESIDE_MEANING = 0.25
# Taking off part of the collection's mean embedding leaves what tells its notes apart. The mean
# of a few notes is mostly those notes, so it counts as if this many blank ones were among them.
_CENTRING, _CENTRING_PRIOR = 0.6, 50


@dataclass(frozen=True)
class Space:
    rarity: NDArray[np.float16]
    centre: Vectors

    @property
    def word_width(self) -> int:
        return 256 if len(self.centre) else 640

    @property
    def width(self) -> int:
        return self.word_width + len(self.centre)

    @property
    def word_share(self) -> float:
        return _WORDS_BESIDE_MEANING if len(self.centre) else 1.0

    def words(self, texts: Sequence[str]) -> Features:
        return featurise(texts).weighed(self.rarity)

    def attributes(self, texts: Sequence[str], meanings: Bytes | Vectors) -> Bytes:
        centred = (unit(meanings) - self.centre) * meanings.any(axis=1, keepdims=True)
        rows = np.hstack([self.words(texts).projected(self.word_width), centred], dtype=np.float32)
        return quantised(self.directions(rows))

    def directions(self, rows: Vectors | Bytes) -> Vectors:
        """Scaled so that a dot product blends the cosine of words with that of meanings."""
        words, meanings = unit(rows[:, : self.word_width]), unit(rows[:, self.word_width :])
        words *= self.word_share**0.5
        meanings *= (1 - self.word_share) ** 0.5
        return np.hstack([words, meanings])

    def has_meaning(self, rows: Vectors | Bytes) -> NDArray[np.bool_]:
        return np.asarray(rows[..., self.word_width :].any(axis=-1))


def fit_space(texts: Sequence[str], meanings: Bytes) -> Generator[float, None, Space]:
    frequencies, total = np.zeros(FEATURES, np.int64), np.zeros(meanings.shape[1])
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        part = slice(start, start + TEXTS_AT_ONCE)
        frequencies += featurise(texts[part]).frequencies()
        total += unit(meanings[part]).sum(axis=0)
        yield start / len(texts)
    centre = _CENTRING * total / (meanings.any(axis=1).sum() + _CENTRING_PRIOR)
    return Space(rarity_of(frequencies, len(texts)), centre.astype(np.float32))
