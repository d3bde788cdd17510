"""A text's words, cut down so that "brewing" meets "brews"."""

import zlib
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from recommender.tags.core.posts import Indices
from recommender.text import MOST_CHARACTERS, words
from recommender.vectors import Vectors

TERMS = 2**18
# The first words of a note are its question, and count for more.
OPENING_WORDS = 12

_ENDING = regex.compile(r"(?<=\w{3})(?:ations?|ings?|ies|ied|ers?|ed|es|(?<!s)s|y|e)$")
_STEM_LENGTH = 7


@lru_cache(maxsize=100_000)
def term(word: str) -> int:
    return zlib.crc32(_ENDING.sub("", word)[:_STEM_LENGTH].encode()) % TERMS


@dataclass(frozen=True)
class Wording:
    words: list[str]
    # Distinct, in order of first use.
    terms: Indices
    strengths: Vectors
    opening: list[int]

    @classmethod
    def of(cls, text: str) -> Wording:
        found = words(text[:MOST_CHARACTERS])
        terms = [term(word) for word in found]
        opening = terms[:OPENING_WORDS]
        counts = Counter(terms + opening)
        strengths = 1 + np.log(np.fromiter(counts.values(), np.float32))
        return cls(found, np.fromiter(counts, np.intp), strengths, opening)


def spoken(tag: str) -> str:
    """A tag's last two levels as a phrase, for the sentence embedding."""
    return " ".join(regex.sub(r"[_\-]+", " ", " ".join(tag.split("::")[-2:])).split())


@lru_cache(maxsize=50_000)
def name_words(tag: str) -> tuple[str, ...]:
    """Those of the last level that has a letter in it, since "4.02" says nothing of a text."""
    levels = [level for level in tag.split("::") if any(map(str.isalpha, level))]
    return tuple(words(levels[-1])) if levels else ()
