"""The posts so far, as columns that grow a post at a time. Nothing in it needs training."""

import io
import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.tags.core.inventing import loosely, next_in_series
from recommender.tags.core.posts import Draft, Indices
from recommender.tags.core.table import Table, spans
from recommender.tags.core.words import TERMS, Wording, name_words, spoken, term
from recommender.text import fold
from recommender.vectors import Vectors, quantised, unit

# Tag 0 is no tag: forgotten uses point at it, and so does a tag that does not exist yet.
NO_TAG = 0
_REWEIGH_AFTER_GROWTH = 1.05
_BULK_POSTS, _BULK_SECONDS = 30, 5


class History:
    def __init__(self) -> None:
        self.names, self.folded_names = [""], [""]
        self._ids: dict[str, int] = {}
        self._by_case: dict[str, str] = {}
        self._loosely: dict[str, str] = {}
        self.tags = Table(embedded=bool)
        self.tags.extend(1, embedded=True)
        self.name_terms = Table(tag=np.intp, term=np.intp)
        self.posts = Table(
            **dict.fromkeys(("key", "user", "deck", "first_use", "first_term"), np.int64),
            **dict.fromkeys(("seconds", "repeated", "new", "stepped"), np.float64),
            **dict.fromkeys(("live", "embedded"), bool),
        )
        self.uses = Table(post=np.intp, tag=np.intp, named=bool)
        self.terms = Table(term=np.intp, strength=np.float32, weight=np.float32)
        self.posts_with_term = np.zeros(TERMS, np.int32)
        self._last_tags: dict[int, Sequence[str]] = {}
        self._weighed_at = 0
        self._widen(0)

    def _widen(self, width: int) -> None:
        for table in (self.posts, self.tags):
            table["vector"] = np.zeros((table.size, width), np.float32)

    @property
    def width(self) -> int:
        """Of the sentence embeddings; 0 until a post has come with one."""
        return int(self.posts["vector"].shape[1])

    def fits(self, vector: Vectors | None) -> bool:
        """The model gives zeros for a script that it cannot read."""
        return vector is not None and len(vector) == self.width and bool(vector.any())

    def id_of(self, name: str) -> int:
        return self._ids.get(name, NO_TAG)

    def spelling(self, name: str) -> str:
        """The known tag that differs from `name` at most in case, or else `name`."""
        return name if name in self._ids else self._by_case.get(name.casefold(), name)

    def tag_for(self, phrase: str) -> str:
        """The known tag that says the same as `phrase`, or else `phrase`."""
        name = self.spelling(phrase)
        return name if name in self._ids else self._loosely.get(loosely(phrase), phrase)

    def ends_in_bulk_elsewhere(self, deck: int) -> bool:
        """Whether the latest posts came all at once, as an import's do, and into other decks."""
        latest = np.flatnonzero(self.posts["live"])[-_BULK_POSTS:]
        if len(latest) < _BULK_POSTS or deck in self.posts["deck"][latest]:
            return False
        return bool(np.ptp(self.posts["seconds"][latest]) < _BULK_SECONDS)

    def add(self, post: Draft) -> None:
        names = list(dict.fromkeys(post.tags))
        if not names:
            return
        if post.vector is not None and not self.width:
            self._widen(len(post.vector))
        wording = Wording.of(post.text)
        before = self._last_tags.get(post.user, ())
        following = {name for old in before if old not in names for name in next_in_series(old)}
        self._last_tags[post.user] = names
        self.posts.extend(
            1,
            key=post.key,
            user=post.user,
            deck=post.deck,
            seconds=post.seconds,
            first_use=self.uses.size,
            first_term=self.terms.size,
            repeated=sum(name in before for name in names) / len(names),
            new=sum(name not in self._ids for name in names) / len(names),
            stepped=sum(name in following for name in names) / len(names),
            live=True,
            embedded=self.fits(post.vector),
            vector=post.vector if self.fits(post.vector) else 0,
        )
        present = set(wording.terms.tolist())
        self.uses.extend(
            len(names),
            post=self.posts.size - 1,
            tag=[self._ids.get(name) or self._add_tag(name) for name in names],
            named=[present.issuperset(map(term, name_words(name))) for name in names],
        )
        self.posts_with_term[wording.terms] += 1
        # A post without words keeps one entry of no weight, so that no row is empty.
        row = {"term": wording.terms, "strength": wording.strengths, "weight": self.weigh(wording)}
        self.terms.extend(len(present) or 1, **(row if present else {}))

    def forget(self, keys: Sequence[int]) -> None:
        gone = np.isin(self.posts["key"], keys)
        self.posts["live"][gone] = False
        self.uses["tag"][gone[self.uses["post"]]] = NO_TAG

    def _add_tag(self, name: str) -> int:
        tag = len(self.names)
        self._name(name)
        self.tags.extend(1)
        terms = sorted({term(word) for word in name_words(name)})
        self.name_terms.extend(len(terms), tag=tag, term=terms)
        return tag

    def _name(self, name: str) -> None:
        self._ids[name] = len(self.names)
        self._by_case[name.casefold()] = name
        self._loosely.setdefault(loosely(name), name)
        self.names.append(name)
        self.folded_names.append(fold(name))

    def embed_names(self, embed: Callable[[list[str]], Vectors], most: int) -> None:
        """Give the newest tags that lack it the embedding of their name."""
        lacking = np.flatnonzero(~self.tags["embedded"])[-most:]
        if self.width and len(lacking):
            self.tags["vector"][lacking] = embed([spoken(self.names[tag]) for tag in lacking])
            self.tags["embedded"][lacking] = True

    def name_vectors(self) -> dict[str, Vectors]:
        """By the name as it is `spoken`."""
        tags = np.flatnonzero(self.tags["embedded"])[1:]
        return {spoken(self.names[tag]): self.tags["vector"][tag] for tag in tags}

    def take_name_vectors(self, vectors: Mapping[str, Vectors]) -> None:
        for tag, name in enumerate(self.names[1:], 1):
            if len(vector := vectors.get(spoken(name), ())) == self.width > 0:
                self.tags["vector"][tag], self.tags["embedded"][tag] = vector, True

    def word_rarity(self, word: str) -> float:
        """Capped, or a slip of the pen would be the most telling word of all."""
        posts = int(self.posts_with_term[term(fold(word))])
        return min(math.log((self.posts.size + 5) / (posts + 1)), 5.0)

    def rarity(self, terms: Indices) -> Vectors:
        """Inverse document frequency."""
        ratio = (self.posts.size + 2) / (self.posts_with_term[terms] + 1)
        return np.log(ratio, dtype=np.float32)

    def weigh(self, wording: Wording) -> Vectors:
        weights = wording.strengths * self.rarity(wording.terms)
        return weights / max(float(np.linalg.norm(weights)), 1e-9)

    def word_similarity(self, wording: Wording) -> Vectors:
        """The TF-IDF cosine with each post."""
        if not self.posts.size:
            return np.zeros(0, np.float32)
        if self.posts.size > self._weighed_at * _REWEIGH_AFTER_GROWTH:
            self._reweigh()
        wanted = np.zeros(TERMS, np.float32)
        wanted[wording.terms] = self.weigh(wording)
        products = wanted.take(self.terms["term"]) * self.terms["weight"]
        return np.asarray(np.add.reduceat(products, self.posts["first_term"]))

    def _reweigh(self) -> None:
        starts = self.posts["first_term"]
        weights = self.terms["strength"] * self.rarity(self.terms["term"])
        lengths = np.sqrt(np.add.reduceat(weights**2, starts)) + 1e-9
        self.terms["weight"][:] = weights / np.repeat(lengths, np.diff([*starts, len(weights)]))
        self._weighed_at = self.posts.size

    def word_rows(self, posts: Indices) -> Vectors:
        """These posts' TF-IDF rows, over only the terms that two of them share."""
        rows, entries = spans(self.posts["first_term"], self.terms.size, posts)
        terms = self.terms["term"][entries]
        _, columns, counts = np.unique(terms, return_inverse=True, return_counts=True)
        kept = counts[columns] > 1
        columns = (np.cumsum(counts > 1) - 1)[columns[kept]]
        matrix = np.zeros((len(posts), int((counts > 1).sum())), np.float32)
        matrix[rows[kept], columns] = self.terms["weight"][entries[kept]]
        return matrix

    def uses_in(self, posts: Indices) -> tuple[Indices, Indices]:
        """For each use of a tag in these posts: its place in `posts`, and its row in `uses`."""
        return spans(self.posts["first_use"], self.uses.size, posts)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {
            f"{table}.{column}": _packed(column, getattr(self, table)[column])
            for table in _TABLES
            for column in getattr(self, table).column_names
        }
        lists = json.dumps([self.names[1:], list(self._last_tags.items())])
        file = io.BytesIO()
        np.savez(file, lists=np.frombuffer(lists.encode(), np.uint8), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> History:
        history, arrays = cls(), np.load(io.BytesIO(stored))
        for name in _TABLES:
            table = getattr(history, name)
            for column in table.column_names:
                packed = arrays[f"{name}.{column}"]
                table[column] = (
                    unit(packed) if column == "vector" else packed.astype(table[column].dtype)
                )
                table.size = len(packed)
        names, last_tags = json.loads(arrays["lists"].tobytes())
        for name in names:
            history._name(name)
        history._last_tags = dict(last_tags)
        written = history.terms["term"][history.terms["strength"] > 0]
        history.posts_with_term[:] = np.bincount(written, minlength=TERMS)
        return history


_TABLES = ("tags", "name_terms", "posts", "uses", "terms")


def _packed(name: str, column: NDArray[Any]) -> NDArray[Any]:
    if name == "vector":
        return quantised(column)
    return column.astype(
        {"term": np.int32, "strength": np.float16, "weight": np.float16}.get(name, column.dtype)
    )
