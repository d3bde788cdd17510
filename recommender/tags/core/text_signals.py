"""What a draft's text says about each tag: by its words, and by its meaning."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.tags.core.activation import Activation
from recommender.tags.core.posts import Indices
from recommender.tags.core.words import OPENING_WORDS, TERMS, Wording, name_words
from recommender.vectors import Vectors

type Signals = dict[str, NDArray[Any]]

_VOTERS = 20
_NEIGHBOURS = 150
_RIDGE = 1.0


class TextSignals:
    def __init__(self, activation: Activation) -> None:
        self.activation = activation
        history, draft = activation.history, activation.draft
        self.history = history
        self.wording = Wording.of(draft.text)
        self.by_words = history.word_similarity(self.wording) * activation.live
        self.embedded = history.posts["embedded"] & activation.live
        self.has_meaning = history.fits(draft.vector) and bool(self.wording.words)
        self.vector = np.zeros(history.width, np.float32)
        if self.has_meaning:
            self.vector[:] = draft.vector
        self.by_meaning = history.posts["vector"] @ self.vector * self.embedded

    def by_tag(self) -> Signals:
        activation = self.activation
        near = _nearest(self.by_words + self.by_meaning, _NEIGHBOURS)
        rows, vectors = self.history.word_rows(near), self.history.posts["vector"][near]
        alike = rows @ rows.T
        np.fill_diagonal(alike, 1)
        signals = {
            **self._by_likeness("words.", self.by_words, activation.live, 2),
            **self._by_likeness("meaning.", self.by_meaning, self.embedded, 4),
            **self._by_name(),
            "words.regression": self._regression(near, alike, self.by_words[near]),
            "meaning.regression": self._regression(
                near, alike + vectors @ vectors.T, (self.by_words + self.by_meaning)[near]
            ),
            "meaning.name": self.history.tags["vector"] @ self.vector,
        }
        if not self.has_meaning:
            signals["meaning.regression"][:] = 0
        return signals

    def setting(self) -> dict[str, float]:
        previous = self.activation.own[-1:]
        return {
            "words.count": min(np.log1p(len(self.wording.words)), 5),
            "words.best": float(self.by_words.max(initial=0)),
            "meaning.best": float(self.by_meaning.max(initial=0)),
            "meaning.present": float(self.has_meaning),
            "recency.like_previous": float(self.by_words[previous].sum()),
        }

    def _by_likeness(
        self, group: str, similarity: Vectors, counted: NDArray[np.bool_], power: int
    ) -> Signals:
        activation = self.activation
        voters = _nearest(similarity, _VOTERS)
        votes = similarity[voters] ** power
        of_use = similarity.take(activation.use_post)
        usual = similarity.sum() / max(int(counted.sum()), 1)
        above_usual = ((similarity - usual) * counted).take(activation.use_post)
        return {
            f"{group}votes": np.sqrt(activation.among(voters, votes / (votes.sum() + 1e-6))),
            f"{group}nearest": activation.most_by_tag(activation.use_tag, of_use),
            # The product with the tag's centroid, drawn towards the collection's for a rare tag.
            f"{group}centroid": activation.by_tag(activation.use_tag, above_usual)
            / (activation.popularity + 1),
        }

    def _regression(self, near: Indices, kernel: Vectors, similarity: Vectors) -> NDArray[Any]:
        """Kernel ridge regression on the nearest posts: votes in which like posts count once."""
        ridge = _RIDGE * np.eye(len(near), dtype=np.float32)
        return self.activation.among(near, np.linalg.solve(kernel + ridge, similarity))

    def _by_name(self) -> Signals:
        activation, history = self.activation, self.history
        tags, terms = history.name_terms["tag"], history.name_terms["term"]
        written, opening = np.zeros(TERMS, np.float32), np.zeros(TERMS, np.bool_)
        written[self.wording.terms] = self.wording.strengths
        opening[self.wording.opening] = True
        strengths, rarity = written[terms], history.rarity(terms)
        whole = activation.by_tag(tags, rarity) + 1e-9
        share = activation.by_tag(tags, rarity * (strengths > 0)) / whole
        named = activation.by_tag(activation.use_tag, history.uses["named"])
        # At most this many posts hold the whole name: those with its rarest word.
        holding = (history.posts.size + 2) * np.exp(-activation.most_by_tag(tags, rarity))
        complete = share > 0.999
        return {
            "name.share": share,
            "name.complete": complete,
            "name.opening": activation.by_tag(tags, rarity * opening[terms]) / whole,
            "name.strength": activation.by_tag(tags, rarity * strengths) / whole,
            "name.rarity": np.sqrt(share * whole),
            # When the name is in a text, how often that text has the tag; and the reverse.
            "name.precision": share**2 * np.minimum((named + 0.3) / (holding + 1), 1),
            "name.recall": (named + 0.5) / (activation.popularity + 1),
        }


def _nearest(similarity: Vectors, count: int) -> Indices:
    posts = np.flatnonzero(similarity > 0)
    if len(posts) <= count:
        return posts
    return posts[np.argpartition(similarity[posts], -count)[-count:]]


def spelling_signals(wording: Wording, names: Sequence[str]) -> Signals:
    """Letter by letter, so that "stake-pool" meets "stakepools"."""
    whole, opening = "".join(wording.words), "".join(wording.words[:OPENING_WORDS])
    written = _pieces(whole)
    spellings = [_spelling(name) for name in names]
    return {
        "spelling.share": np.array([len(p & written) / (len(p) or 1) for _, p in spellings]),
        "spelling.whole": np.array([bool(s) and s in whole for s, _ in spellings]),
        "spelling.opening": np.array([bool(s) and s in opening for s, _ in spellings]),
        "spelling.words": np.array([min(len(name_words(name)), 4) for name in names]),
    }


def _pieces(letters: str) -> set[str]:
    return {letters[start : start + 4] for start in range(len(letters) - 3)}


@lru_cache(maxsize=10_000)
def _spelling(name: str) -> tuple[str, set[str]]:
    letters = "".join(name_words(name)).removesuffix("s")
    return letters, _pieces(letters)
