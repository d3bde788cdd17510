"""Tags that need not exist yet: the next in a numbered series, and a text's key phrases."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from recommender.text import FUNCTION_WORDS, MOST_CHARACTERS

type Phrases = dict[tuple[str, ...], float]

SERIES_STEPS = 3
_LAST_NUMBER = re.compile(r"(.*?)(?<![0-9])([0-9]{1,6})([^0-9:]*)", re.DOTALL)
_SECTION = re.compile(r"(.*?)(?<![0-9])([0-9]{1,6})([._-])([0-9]{1,6})", re.DOTALL)
# Kanji and katakana carry a Japanese sentence's subjects; hiragana is mostly its grammar.
_TOKEN = regex.compile(
    r"\p{Han}+|[\p{Katakana}ー]+|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+|[^ \-]",
    regex.V1,
)
# Commands of LaTeX, and addresses.
_NOT_PROSE = re.compile(r"\\[a-zA-Z]+|https?://\S+")
_GAPS = re.compile(r"[-_ ]")
_LONGEST_WORD = 24
_LONGEST_HAN_WORD = 6


@lru_cache(maxsize=1024)
def next_in_series(tag: str) -> tuple[str, ...]:
    """For "unit::2.09": 2.10, 2.11 and 2.12, and last the start of the next section, 3.01."""
    numbered = _LAST_NUMBER.fullmatch(tag)
    if not numbered:
        return ()
    head, number, tail = numbered.groups()
    names = [f"{head}{_plus(number, step)}{tail}" for step in range(1, SERIES_STEPS + 1)]
    if section := _SECTION.fullmatch(tag):
        head, major, point, minor = section.groups()
        names.append(f"{head}{_plus(major, 1)}{point}{'1'.zfill(len(minor))}")
    return tuple(names)


def _plus(number: str, step: int) -> str:
    return str(int(number) + step).zfill(len(number))


def key_phrases(text: str, rarity: Callable[[str], float], count: int) -> Phrases:
    """Words and pairs of words that are frequent here, early, and rare elsewhere; scored to 1."""
    tokens = [
        token if _is_content(token) else ""
        for token in _TOKEN.findall(_NOT_PROSE.sub(".", text[:MOST_CHARACTERS]).lower())
    ]
    first_spelling: dict[str, str] = {}
    tokens = [first_spelling.setdefault(token.removesuffix("s"), token) for token in tokens]
    rarities = {token: rarity(token) for token in set(tokens) if token}
    scores: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for place, (word, following) in enumerate(pairwise([*tokens, ""])):
        early = 1 + 2 / (1 + place / 6)
        if word:
            scores[word,] += early * rarities[word]
        if word and following and word != following:
            scores[word, following] += early * 0.55 * (rarities[word] + rarities[following])
    best = sorted(scores.items(), key=lambda scored: -scored[1])[:count]
    return {phrase: score / max(best[0][1], 1e-9) for phrase, score in best}


@lru_cache(maxsize=50_000)
def _is_content(token: str) -> bool:
    if regex.match(r"\p{Han}", token):
        return 2 <= len(token) <= _LONGEST_HAN_WORD
    shortest = 2 if regex.match(r"\p{Hangul}", token) else 3
    is_word = token[0].isalpha() and shortest <= len(token) <= _LONGEST_WORD
    return is_word and token not in FUNCTION_WORDS


def loosely(name: str) -> str:
    """The same for "Stem-Cells" and "stem_cell", so that a phrase never doubles a tag."""
    return _GAPS.sub("", name.casefold()).removesuffix("s")


def usual_joiner(names: Sequence[str]) -> str:
    """What these tags put between their words."""
    return max("-_ ", key="".join(names).count)
