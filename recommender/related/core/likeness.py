"""Notes that could be mistaken for each other. Only what they say counts, not their edges."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
import regex
from scipy import sparse

from recommender.related.core.records import TextReader
from recommender.related.core.space import Space
from recommender.text import FEATURES, words
from recommender.vectors import Bytes, Ids, Vectors

# Both the words and the meaning have to reach these cosines. Meaning alone would not do: a model
# finds all texts alike in a language that it does not know.
_LOOK_ALIKE_WORDS, _LOOK_ALIKE_MEANING = 0.5, 0.6
_DUPLICATE_WORDS, _DUPLICATE_MEANING = 0.8, 0.9
_MOST_EACH = 3
_CROWD = 10
_SIGNS = regex.compile(r"[\p{Sm}*/^]|-(?=\s?\d)")


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    words: float
    is_duplicate: bool


def compare(
    space: Space, ids: Ids, rows: Bytes, other_ids: Ids, other_rows: Bytes, texts_of: TextReader
) -> tuple[Vectors, list[Pair]]:
    """For notes and their attributes: how crowded each is among the others, and its look-alikes."""
    own, others = space.directions(rows), space.directions(other_rows)
    likeness = own @ others.T
    likeness[ids[:, None] == other_ids] = 0
    crowd = min(_CROWD, len(other_ids))
    nearest = np.argpartition(-likeness, crowd - 1, axis=1)[:, :crowd]
    closeness = np.take_along_axis(likeness, nearest, axis=1)
    best = np.take_along_axis(nearest, np.argsort(-closeness, axis=1)[:, :_MOST_EACH], axis=1)

    here, there = np.repeat(np.arange(len(ids)), best.shape[1]), best.ravel()
    products, split = own[here] * others[there], space.word_width
    both = space.has_meaning(rows)[here] & space.has_meaning(other_rows)[there]
    meaning = np.where(both, products[:, split:].sum(axis=1) / max(1 - space.word_share, 1e-9), 1)
    # Projected words are only a first sieve, so it is a wide one.
    likely = products[:, :split].sum(axis=1) / space.word_share >= _LOOK_ALIKE_WORDS - 0.15
    likely &= (meaning >= _LOOK_ALIKE_MEANING) & (ids[here] != other_ids[there])
    ends = np.sort(np.column_stack([ids[here], other_ids[there]])[likely], axis=1)
    texts = texts_of(np.unique(ends).tolist()) if len(ends) else {}
    pairs = []
    for (first, second), cosine, sense in zip(
        ends.tolist(), _word_cosines(space, ends, texts), meaning[likely].tolist(), strict=True
    ):
        if cosine >= _LOOK_ALIKE_WORDS:
            is_close = cosine >= _DUPLICATE_WORDS and sense >= _DUPLICATE_MEANING
            is_duplicate = is_close and not _contrast(texts[first], texts[second])
            pairs.append(Pair(first, second, cosine, is_duplicate))
    return closeness.sum(axis=1) / _CROWD, pairs


def _contrast(first: str, second: str) -> bool:
    """Whether they differ as cards do on purpose: in a sign, the order of terms, or one word."""
    ours, theirs = words(first), words(second)
    our_signs, their_signs = _SIGNS.findall(first), _SIGNS.findall(second)
    if our_signs and their_signs and our_signs != their_signs:
        return True
    if {*ours} == {*theirs}:
        # With front and back changed round, it is still the same note.
        return " ".join(ours) not in " ".join(theirs * 2)
    edits = SequenceMatcher(None, ours, theirs).get_opcodes()
    swaps = [
        swap
        for change, start, end, their_start, their_end in edits
        if change == "replace" and end - start == their_end - their_start <= 2
        for swap in zip(ours[start:end], theirs[their_start:their_end], strict=True)
    ]
    return not all(_is_variant(*swap) for swap in swaps)


def _is_variant(first: str, second: str) -> bool:
    """An ending, or two letters the wrong way round."""
    if not (first + second).isalpha() or min(len(first), len(second)) < 4:
        return False
    return first.startswith(second) or second.startswith(first) or sorted(first) == sorted(second)


def _word_cosines(space: Space, ends: Ids, texts: Mapping[int, str]) -> list[float]:
    ids = np.unique(ends)
    found = space.words([texts.get(pk, "") for pk in ids.tolist()])
    matrix = sparse.csr_array((found.values, (found.rows, found.columns)), (len(ids), FEATURES))
    first, second = np.searchsorted(ids, ends).T
    cosines: list[float] = (matrix[first] * matrix[second]).sum(axis=1).tolist()
    return cosines
