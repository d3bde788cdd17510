"""The words of a deck or of a goal, and how much each counts."""

import math
import re
import sys
from collections import Counter
from zlib import crc32

from recommender.text import words

# A deck's few naming words then count for about as much as the many on its cards.
_NAMING, _DESCRIBING, _ON_CARDS = 1.0, 0.5, 0.2
MOST_GOAL_WORDS = 24
_MOST_CARD_WORDS = 300
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

# A small library cannot show by itself that these are common.
_EMPTY_WORDS = frozenset(
    words(
        "a about after all also an and another any are as at be because been before between both "
        "but by can could did do does each few for from had has have he her his how i if in into "
        "is it its many may me more most much must my no not of on only or other out s she should "
        "so some such than that the their them then there these they this those to up use used "
        "very was we were what when where which while who why will with would you your "
        "card cards deck decks flashcards notes "
        "de del des der die das du e el en et ein eine il la las le les los und un una une y"
    )
)
_WISHING_WORDS = frozenset(
    words("become better get good improve know learn like need pass prepare study want")
)


def _telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _EMPTY_WORDS]


def _is_a_symbol(word: str) -> bool:
    """On a card, a number or a lone letter says nothing of the subject. In a name it may."""
    return word.isdigit() or (len(word) == 1 and word.isascii())


def deck_bag(*, names: str, description: str = "", cards: str = "") -> dict[str, float]:
    """`names` is its title and its tags."""
    # Deck names are often run together, as in "OrganicChemistry".
    names = f"{names} {_HUMP.sub(' ', names)}"
    counts = Counter(word for word in _telling_words(cards) if not _is_a_symbol(word))
    # Training holds every deck's bag at once. A hash picks the same words of the same cards.
    kept = sorted(counts, key=lambda word: (-counts[word], crc32(word.encode())))[:_MOST_CARD_WORDS]
    bag = {sys.intern(word): _ON_CARDS * min(3, 1 + math.log(counts[word])) for word in kept}
    for text, weight in (description, _DESCRIBING), (names, _NAMING):
        for word in dict.fromkeys(_telling_words(text)):
            bag[word] = bag.get(word, 0) + weight
    return bag


def goal_words(goal: str) -> list[str]:
    found = dict.fromkeys(word for word in _telling_words(goal) if word not in _WISHING_WORDS)
    return list(found)[:MOST_GOAL_WORDS]
