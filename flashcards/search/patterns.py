"""Wildcards and regular expressions, matched alike on every database."""

import math
import re
import time
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import regex
from django.utils.translation import gettext as _

from flashcards.models.library import name_key
from flashcards.search.errors import SearchError
from flashcards.search.syntax import pieces

LONGEST_WORD = 2500
LONGEST_EXPRESSION = 1000
MOST_REPEATS = 5000
_WILDCARDS = ("*", "_")
_COUNT = re.compile(r"\{(\d+)")
_GROUP_REPEAT = re.compile(r"\)(?:\+|\{(\d+))")
# Calls to a group can recurse without end, and free spacing would hide repeats from the count.
_UNSUPPORTED = re.compile(r"\(\?(?:[R&]|[+-]?\d|P[>&]|[a-zA-Z0-9]*x)|\\g<")
_ACCENTS = regex.compile(r"\p{M}+")
# Letters whose stroke is not a separate mark in Unicode.
_STROKES = str.maketrans("øłđħŧı", "oldhti")


class Deadline:
    """The time that all the matching of one request may take."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        return seconds


@dataclass(frozen=True)
class Wildcard:
    """Text without its case, in which `*` is any run of characters and `_` is any one."""

    # Each part is a wildcard, or else literal text.
    parts: tuple[tuple[bool, str], ...]

    @classmethod
    def read(cls, text: str, *, accents: bool = True) -> Wildcard:
        if len(text) > LONGEST_WORD:
            raise SearchError(_("One term can have at most %d characters.") % LONGEST_WORD)
        parts: list[tuple[bool, str]] = []
        for wild, run in groupby(pieces(text), _WILDCARDS.__contains__):
            joined = name_key("".join(piece[-1] for piece in run))
            if wild:
                parts += [(True, "_")] * joined.count("_") + [(True, "*")] * ("*" in joined)
            else:
                parts.append((False, joined if accents else without_accents(joined)))
        return cls(tuple(parts))

    @property
    def literals(self) -> list[str]:
        return [text for wild, text in self.parts if not wild]

    @property
    def like(self) -> str:
        """For SQL's LIKE, with a backslash as the escape."""
        return "".join(
            text.replace("*", "%") if wild else re.sub(r"[\\%_]", r"\\\g<0>", text)
            for wild, text in self.parts
        )

    def expression(self, any_one: str = ".") -> str:
        wildcards = {"_": any_one, "*": any_one + "*"}
        return "".join(wildcards[t] if wild else regex.escape(t) for wild, t in self.parts)

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.expression(), regex.S)

    def is_all_of(self, folded: str, deadline: Deadline) -> bool:
        return self._compiled.fullmatch(folded, timeout=deadline.left()) is not None

    def is_in(self, folded: str, deadline: Deadline) -> bool:
        return self._compiled.search(folded, timeout=deadline.left()) is not None


def without_accents(folded: str) -> str:
    if folded.isascii():
        return folded
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", folded)).translate(_STROKES)


def compile_expression(source: str, *, match_case: bool = False) -> regex.Pattern[str]:
    """A learner's regular expression. Always match it with a `timeout`."""
    if _UNSUPPORTED.search(source):
        raise SearchError(_("Regular expressions cannot use recursion or the x flag."))
    if len(source) > LONGEST_EXPRESSION or _unrolled_size(source) > MOST_REPEATS:
        raise SearchError(_("This regular expression is too long or repeats too much."))
    flags = 0 if match_case else regex.I
    try:
        return regex.compile(unicodedata.normalize("NFC", source), flags)
    # The library reports some mistakes, such as flags that clash, by Python's own errors.
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        reason = getattr(error, "msg", _("it cannot be read"))
        raise SearchError(_("This is not a regular expression: %s.") % reason) from None


def _unrolled_size(source: str) -> int:
    """Compiling copies a repeated part once for each repeat, and no timeout covers that."""
    groups = math.prod(int(count or 1) + 1 for count in _GROUP_REPEAT.findall(source))
    counts = [
        int(found[1]) for found in _COUNT.finditer(source) if source[found.start() - 1] != ")"
    ]
    return groups * max([1, *counts])
