"""The order in which today's cards are shown."""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from flashcards.leitner.inputs import Phase
from flashcards.leitner.intake import GOLDEN

# A card waits until this many others have been shown since one that it is kept apart from.
APART = 5


@dataclass(frozen=True)
class Candidate:
    id: int
    phase: int
    # Learning cards: the second they come back. Reviews: the due day. New cards: the position.
    order: float
    groups: frozenset[Hashable] = frozenset()  # Its note, and any set of look-alikes.
    for_exam: bool = False


def pick(
    candidates: Sequence[Candidate],
    *,
    now: float,
    reviews_left: int,
    new_left: int,
    answered_today: int = 0,
    recent: Sequence[frozenset[Hashable]] = (),
    count: int | None = None,
) -> list[Candidate]:
    """The next `count` cards, or all that today allows.

    Learning cards whose time has come go first. Then reviews, exam cards and the oldest first,
    with new cards spread evenly among them. Learning cards that are still waiting come last, so
    that a sitting never stalls. `now` is in seconds; `recent` holds the groups of the cards just
    shown, latest last; `reviews_left` and `new_left` are for the whole day, however few of them
    are among the candidates.
    """
    by_time = sorted(candidates, key=lambda card: (card.order, card.id))
    steps = [card for card in by_time if card.phase in (Phase.LEARNING, Phase.RELEARNING)]
    by_need = sorted(by_time, key=lambda card: not card.for_exam)
    ready = [card for card in steps if card.order <= now]
    waiting = [card for card in steps if card.order > now]
    reviews = [card for card in by_need if card.phase == Phase.REVIEW]
    new = [card for card in by_need if card.phase == Phase.NEW]

    shown = deque(recent, maxlen=APART)
    picked: list[Candidate] = []
    while count is None or len(picked) < count:
        mixed = [reviews if reviews_left > 0 else [], new if new_left > 0 else []]
        if _is_turn_of_new(answered_today + len(picked), reviews_left, new_left):
            mixed.reverse()
        queues = [queue for queue in (ready, *mixed) if queue] or ([waiting] if waiting else [])
        if not queues:
            break
        card = _take_apart(queues, shown)
        reviews_left -= card.phase == Phase.REVIEW
        new_left -= card.phase == Phase.NEW
        shown.append(card.groups)
        picked.append(card)
    return picked


def _is_turn_of_new(turn: int, reviews_left: int, new_left: int) -> bool:
    """Depends on the count of answers alone, so fetching again continues the same order."""
    # Multiples of the golden ratio fall evenly below any share, even as that share drifts.
    return (turn + 1) * GOLDEN % 1 < new_left / max(1, reviews_left + new_left)


def _take_apart(queues: list[list[Candidate]], shown: Sequence[frozenset[Hashable]]) -> Candidate:
    """Remove the first card unrelated to those just shown, forgiving the oldest if none is."""
    for forgiven in range(len(shown)):
        avoided = frozenset[Hashable]().union(*list(shown)[forgiven:])
        for queue in queues:
            for index, card in enumerate(queue):
                if avoided.isdisjoint(card.groups):
                    return queue.pop(index)
    return queues[0].pop(0)
