"""Tags that are probably one tag: they differ in case, punctuation, number or by a slip."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from recommender.text import fold

_LEVELS = "::"
_PLURAL = re.compile(r"(?<=\w{2})(?:(?<=[sxz]|h)es|(?<![su])s)$")
_GAPS = re.compile(r"[\s_\-'’.]+")
_DIGITS = re.compile(r"\d+")
_ROMAN = re.compile(r"[ivxlc]+")
# Among shorter words, one letter's difference is more often another word.
_SHORTEST_MISTYPED = 6
_LONGEST_MISTYPED = 60
# A slip is rare beside the spelling that was meant; "alkane" and "alkene" are both in use.
_RARE_SHARE = 1 / 3


class Difference(StrEnum):
    CASE = "case"
    PUNCTUATION = "punctuation"
    PLURAL = "plural"
    TYPO = "typo"


@dataclass(frozen=True)
class Lookalike:
    """`old` is the less used. Either may be a level with tags inside it."""

    old: str
    new: str
    old_uses: int
    new_uses: int
    difference: Difference


def find_lookalikes(uses: Mapping[str, int]) -> list[Lookalike]:
    spellings: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for name, count in uses.items():
        levels = name.split(_LEVELS)
        for depth, level in enumerate(levels):
            above = _LEVELS.join(levels[:depth])
            spellings[above.casefold(), level.casefold()][_LEVELS.join(levels[: depth + 1])] += (
                count
            )
    found = [pair for written in spellings.values() for pair in _by_case(written)]
    # Only tags that share a bucket are compared, so the work grows with their number.
    buckets = defaultdict(list)
    for above, level in spellings:
        for bucket in _buckets(level):
            buckets[above, tuple(_DIGITS.findall(level)), bucket].append((above, level))
    for one, other in {pair for keys in buckets.values() for pair in combinations(keys, 2)}:
        old, new = sorted([one, other], key=lambda key: (spellings[key].total(), -len(key[1]), key))
        counts = spellings[old].total(), spellings[new].total()
        difference = _difference(old[1], new[1], rare=counts[0] <= counts[1] * _RARE_SHARE)
        if difference:
            names = (spellings[key].most_common(1)[0][0] for key in (old, new))
            found.append(Lookalike(next(names), next(names), *counts, difference))
    return sorted(found, key=lambda p: (list(Difference).index(p.difference), -p.new_uses, p.old))


def _by_case(written: Counter[str]) -> Iterator[Lookalike]:
    (usual, most), *others = written.most_common()
    for name, count in others:
        if name.split(_LEVELS)[-1] != usual.split(_LEVELS)[-1]:
            yield Lookalike(name, usual, count, most, Difference.CASE)


def _bare(level: str) -> str:
    return _GAPS.sub("", level)


def _singulars(level: str) -> set[str]:
    bare = _bare(level)
    if len(_GAPS.split(level)[-1]) <= 3:
        return {bare}
    return {bare, _PLURAL.sub("", bare), re.sub("ies$", "y", bare), re.sub("(?<!s)s$", "", bare)}


def _buckets(level: str) -> set[str]:
    bare = _bare(fold(level))
    buckets = {bare, *_singulars(level)}
    if _SHORTEST_MISTYPED <= len(bare) <= _LONGEST_MISTYPED:
        buckets.update(bare[:at] + bare[at + 1 :] for at in range(1, len(bare)))
    return buckets - {""}


def _difference(old: str, new: str, *, rare: bool) -> Difference | None:
    if _bare(old) == _bare(new):
        return Difference.PUNCTUATION
    if _bare(old) in _singulars(new) or _bare(new) in _singulars(old):
        return Difference.PLURAL
    words = [set(_GAPS.split(fold(level))) for level in (old, new)]
    differing = words[0] ^ words[1]
    if not differing:
        return Difference.TYPO if fold(old) == fold(new) else None
    long_enough = max(map(len, differing)) >= _SHORTEST_MISTYPED
    # Two letters the wrong way round seldom make another word, so that needs no counts.
    suspect = rare or sorted(old) == sorted(new)
    if not (suspect and long_enough) or any(map(_ROMAN.fullmatch, differing)):
        return None
    return Difference.TYPO if _one_slip(_bare(fold(old)), _bare(fold(new))) else None


def _one_slip(one: str, other: str) -> bool:
    """A letter missing, added or changed, or two swapped."""
    at = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if at is None:
        return abs(len(one) - len(other)) == 1
    one, other = one[at:], other[at:]
    swapped = one[1::-1] + one[2:]
    return other in (one[1:], swapped) or other[1:] in (one, one[1:])
