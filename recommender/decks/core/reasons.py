"""Why a deck was recommended: the kind of evidence that did most for its score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from recommender.decks.core.evidence import FEWEST_PEOPLE, LIKED, WISHED
from recommender.decks.core.features import CONTENT_PRIOR, FEATURES, Pairs
from recommender.decks.core.goals import GoalMatch
from recommender.decks.core.sparse import Floats

_WORDS_SHOWN = 3
_FAINTEST_COSINE = 0.03
_PERSONAL_CROWD = ["like_minded", "regression", "recent_regression", "taken_nearby"]


class Why(StrEnum):
    KNOWN = "already_known"
    GOAL_WORDS = "goal_words"
    GOAL_OF_OTHERS = "goal_of_others"
    WISH = "more_like_this"
    RESEMBLES = "resembles"
    SAME_PEOPLE = "same_people"
    POPULAR = "popular"
    UNTRIED = "untried"


@dataclass(frozen=True)
class Reason:
    why: Why
    # Which of `Pairs.texts` it rests on.
    text: int | None = None
    words: list[str] = field(default_factory=list)


def reason_for(pairs: Pairs, weights: Floats, goal: GoalMatch, deck: int) -> Reason:
    if known := _known(pairs, deck):
        return known
    gains = dict(zip(FEATURES, pairs.features[deck] * weights, strict=True))
    content = sum(gains[name] for name in CONTENT_PRIOR) - gains["wish"]
    by_goal = goal.scores[deck] > 0 and min(goal.scores[deck], 1) >= pairs.content["wish"][deck]
    grounds: list[tuple[float, Callable[[], Reason | None]]] = [
        # What they asked for is the reason that they will recognise, so it counts double.
        (gains["wish"] * 2, lambda: _goal(goal, deck) if by_goal else _like(pairs, deck, WISHED)),
        (content, lambda: _like(pairs, deck, LIKED)),
        (sum(gains[name] for name in _PERSONAL_CROWD), lambda: _same_people(pairs, deck)),
    ]
    for _, ground in sorted(grounds, key=lambda each: -each[0]):
        if reason := ground():
            return reason
    return Reason(Why.POPULAR if pairs.crowd.fans[deck] >= FEWEST_PEOPLE else Why.UNTRIED)


def reason_for_goal(pairs: Pairs, goal: GoalMatch, deck: int) -> Reason:
    return _known(pairs, deck) or _goal(goal, deck)


def _known(pairs: Pairs, deck: int) -> Reason | None:
    sources = np.flatnonzero(pairs.known_from[:, deck])
    return Reason(Why.KNOWN, pairs.recent[sources[-1]]) if len(sources) else None


def _goal(goal: GoalMatch, deck: int) -> Reason:
    if goal.by_others[deck] > goal.by_content[deck]:
        return Reason(Why.GOAL_OF_OTHERS)
    return Reason(Why.GOAL_WORDS, words=goal.words_in(deck)[:_WORDS_SHOWN])


def _like(pairs: Pairs, deck: int, least_liking: float) -> Reason | None:
    cosines = pairs.cosines[:, deck] * (pairs.likings[pairs.recent] >= least_liking)
    if cosines.max(initial=0) < _FAINTEST_COSINE:
        return None
    text = pairs.recent[int(cosines.argmax())]
    words = pairs.catalogue.shared_words(pairs.texts[text], deck, _WORDS_SHOWN)
    return Reason(Why.WISH if pairs.likings[text] >= WISHED else Why.RESEMBLES, text, words)


def _same_people(pairs: Pairs, deck: int) -> Reason | None:
    history = pairs.person.history
    people = pairs.crowd.fans_in_common(pairs.person.id, deck)[history.decks]
    shares = people / np.sqrt(pairs.crowd.fans[history.decks] + 1)
    shares *= (people >= FEWEST_PEOPLE) & (history.likings >= LIKED)
    if not shares.any():
        return None
    return Reason(Why.SAME_PEOPLE, len(pairs.person.own_texts) + int(shares.argmax()))
