"""The words of a deck or of a goal, and how much each counts."""

import math
from collections import Counter

from recommender.text import words

# A deck's few naming words then count for about as much as the many on its cards.
_NAMING, _DESCRIBING, _ON_CARDS = 1.0, 0.5, 0.2
MOST_GOAL_WORDS = 24

# A small library cannot show by itself that these are common.
_EMPTY_WORDS = frozenset(
    words(
        "a about all an and are as at be by can do does for from has have how i in into is it its "
        "me my not of on or s so that the their this to was we what when which who why will with "
        "you your card cards deck decks flashcards "
        "de del des der die das du e el en et ein eine il la las le les los und un una une y"
    )
)
_WISHING_WORDS = frozenset(
    words("become better get good improve know learn like need pass prepare study want would")
)


def _telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _EMPTY_WORDS]


def deck_bag(*, names: str, description: str = "", cards: str = "") -> dict[str, float]:
    """`names` is its title and its tags."""
    counts = Counter(_telling_words(cards))
    bag = {word: _ON_CARDS * min(3, 1 + math.log(count)) for word, count in counts.items()}
    for text, weight in (description, _DESCRIBING), (names, _NAMING):
        for word in dict.fromkeys(_telling_words(text)):
            bag[word] = bag.get(word, 0) + weight
    return bag


def goal_words(goal: str) -> list[str]:
    found = dict.fromkeys(word for word in _telling_words(goal) if word not in _WISHING_WORDS)
    return list(found)[:MOST_GOAL_WORDS]
