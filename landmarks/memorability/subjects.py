"""What a title is about, out of a fixed list. A model that serves several people sees only this."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

_WORDS: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SUBJECTS = (*dict.fromkeys(name.split()[0] for name in _WORDS), "other")
# From here on, scripts and pictures are written with no space between words.
_UNSPACED = "\u1100"


def folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=20_000)
def words_of(title: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+|[✈🏖]", folded(title)))


@lru_cache(maxsize=20_000)
def gist(title: str) -> str:
    """The same for "Lecture 3" and "lecture 4"."""
    return " ".join(word for word in words_of(title) if not word.isdigit())


@lru_cache(maxsize=20_000)
def subject_of(title: str) -> str:
    text = " ".join(words_of(title))
    if not text:
        return "blank"
    lists = (name for name, words in _patterns().items() if words.search(text))
    return next(lists, "other").split()[0]


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {
        subject: re.compile("|".join(map(_pattern, folded(words).split())))
        for subject, words in _WORDS.items()
    }


def _pattern(word: str) -> str:
    if word[0] >= _UNSPACED:
        return word
    before = "" if word.startswith("*") else r"\b"
    after = "" if word.endswith("*") else r"\b"
    return before + word.strip("*").replace("_", " ") + after
