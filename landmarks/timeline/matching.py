"""Which deck an exam's title is about."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

# An abbreviation needs this many letters: "bio" is "biology", but "la" is not "latin".
SHORTEST_STEM = 3
# Two longer words are the same if they begin with this many: "anatomy", "anatomical".
SHARED_STEM = 6
_WORD = re.compile(r"[^\W\d_]\d(?!\w)|[^\W\d_]+|\d+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_EMPTY = """
    exam exams examen examination esame exame test tests quiz final finals midterm mock resit oral
    written assessment toets
    paper part klausur prufung tentamen prova controle partiel deck decks default chapter
    unit week lecture room hall cards the and for of in on at to my a an de la le el der die das und
"""
_EMPTY_WORDS = frozenset(_EMPTY.split())
# These choose between decks on a subject, but "GCSE Physics" is not about "GCSE Chemistry".
_LEVEL = re.compile(r"\D?\d+|i?gcse|levels?|ap|ib|i+|advanced|basics?|intro\w*|general|year|step")
# Too common to mark an exam, unless the title also names a deck.
LOOSE_WORDS = ("test", "quiz", "final", "mock", "oral", "assessment", "paper", "controle", "toets")
# Exams that are known by a name other than their subject's.
_EXAMS_OF = {
    "japanese": "jlpt",
    "chinese mandarin": "hsk tocfl",
    "korean": "topik",
    "spanish espanol": "dele siele",
    "french francais": "delf dalf tcf",
    "german deutsch": "goethe testdaf telc dsh",
    "italian italiano": "cils celi",
    "english": "ielts toefl toeic",
    "medicine": "usmle mcat plab mrcp",
    "law": "lsat sqe",
    "mathematics": "maths",
}
_SUBJECTS = {exam: words.split() for words, exams in _EXAMS_OF.items() for exam in exams.split()}


class DeckMatcher:
    def __init__(self, levels_by_deck: Mapping[int, list[str]]) -> None:
        self._depths = {pk: len(levels) for pk, levels in levels_by_deck.items()}
        self._words = {pk: _words(" ".join(levels)) for pk, levels in levels_by_deck.items()}
        self._decks_with = Counter(word for words in self._words.values() for word in words)

    def best(self, title: str) -> int | None:
        """The deck whose name shares the rarest words with the title; of equals, the broadest."""
        said = _words(title)
        meant = said | {subject for word in said for subject in _SUBJECTS.get(word, ())}
        worth = {
            word: (1 if word in said else 0.7) * math.log(2 + len(self._words) / decks)
            for word, decks in self._decks_with.items()
            if any(_alike(word, other) for other in meant)
        }
        shared = {pk: sorted(words & worth.keys()) for pk, words in self._words.items()}
        scores = {
            pk: sum(worth[word] for word in words)
            for pk, words in shared.items()
            if not all(map(_LEVEL.fullmatch, words))
        }
        ranks = {pk: (score, -self._depths[pk]) for pk, score in scores.items()}
        top = max(ranks.values(), default=None)
        equals = [pk for pk, rank in ranks.items() if rank == top]
        # Among "Chem bonding" and "Chem rates", only the learner knows what "Chem exam" is on.
        whole = [pk for pk in equals if len(equals) == 1 or self._words[pk] <= worth.keys()]
        return min(whole, default=None)


def may_be_exam(title: str) -> bool:
    return any(word.removesuffix("s") in LOOSE_WORDS for word in _WORD.findall(title.casefold()))


def _words(text: str) -> set[str]:
    letters = unicodedata.normalize("NFD", text.casefold())
    bare = unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", letters))
    # One digit numbers a paper as often as a chapter; several name a course.
    return {word for word in _WORD.findall(bare) if len(word) > 1} - _EMPTY_WORDS


def _alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if _UNSPACED.match(short):
        return short in long
    if short.isdigit() or len(short) < SHORTEST_STEM:
        return short == long
    return long.startswith(short[:SHARED_STEM])
