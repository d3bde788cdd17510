"""Which event to ask about next."""

from collections import Counter
from collections.abc import Hashable, Sequence
from math import sqrt
from typing import NamedTuple

from landmarks.memorability.subjects import gist

_HALF_LIFE_DAYS = 3 * 365


class Candidate(NamedTuple):
    id: int
    title: str
    kind: Hashable
    """The same for events that one answer says much about."""
    probability: float
    days_ago: int
    asked: bool


def most_informative(candidates: Sequence[Candidate]) -> int | None:
    """One that the model is unsure of, of a common kind that has had few answers."""
    titles = {title: gist(title) for title in {event.title for event in candidates}}
    settled = {titles[event.title] for event in candidates if event.asked}
    answers = Counter(event.kind for event in candidates if event.asked)
    doubt: dict[Hashable, float] = {}
    # Each title once, or twenty years of the same holidays would crowd out all else.
    for event in {(event.kind, titles[event.title]): event for event in candidates}.values():
        doubt[event.kind] = doubt.get(event.kind, 0) + _variance(event)

    def worth(event: Candidate) -> float:
        reach = sqrt(doubt[event.kind]) / (1 + answers[event.kind])
        # Someone who has already answered for a title is seldom asked about it again.
        fresh = 0.02 if titles[event.title] in settled else 1
        return float(_variance(event) * reach * fresh * 0.5 ** (event.days_ago / _HALF_LIFE_DAYS))

    best = max((event for event in candidates if not event.asked), key=worth, default=None)
    return best.id if best else None


def _variance(event: Candidate) -> float:
    return event.probability * (1 - event.probability)
