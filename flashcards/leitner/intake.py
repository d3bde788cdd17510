"""Sharing a day's new cards among decks, by weight and within the limits."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from flashcards.leitner.inputs import Limit

GOLDEN = (math.sqrt(5) - 1) / 2


def room_under(limit: Limit, introduced: float, learning: float) -> float:
    """How many more new cards the limit lets in today."""
    return min(
        math.inf if limit.most_new is None else limit.most_new - introduced,
        math.inf if limit.most_learning is None else limit.most_learning - learning,
    )


class Intake:
    """Deals new cards one at a time; `dealt` holds the result by deck."""

    def __init__(
        self,
        *,
        day: int,
        left: Mapping[int, int],
        introduced: Mapping[int, int],
        limits: Sequence[Limit],
        rooms: Sequence[float],
    ) -> None:
        self.dealt: Counter[int] = Counter()
        self._day = day
        self._left = left
        self._introduced = introduced
        self._rooms = list(rooms)
        self._limits_of: defaultdict[int, list[int]] = defaultdict(list)
        for index, limit in enumerate(limits):
            for deck in limit.decks:
                self._limits_of[deck].append(index)

    def deal(self, count: int, weights: Mapping[int, float]) -> int:
        """Deal up to `count` more cards to the decks in `weights`, and say how many went."""
        if count <= 0:
            return 0
        turns = [
            (self._turn(deck) / weight, deck) for deck, weight in weights.items() if weight > 0
        ]
        heapq.heapify(turns)
        dealt = 0
        while turns and dealt < count:
            turn, deck = heapq.heappop(turns)
            if not self._is_open(deck):
                continue
            for limit in self._limits_of[deck]:
                self._rooms[limit] -= 1
            self.dealt[deck] += 1
            dealt += 1
            heapq.heappush(turns, (turn + 1 / weights[deck], deck))
        return dealt

    def top_up(self, total: int, weights: Mapping[int, float], most: int) -> int:
        """Deal up to `most` cards, until these decks have `total` for the day between them."""
        return self.deal(min(most, total - sum(map(self._taken, weights))), weights)

    def can_deal(self, decks: Iterable[int]) -> bool:
        return any(map(self._is_open, decks))

    def _is_open(self, deck: int) -> bool:
        if self.dealt[deck] >= self._left.get(deck, 0):
            return False
        return all(self._rooms[limit] >= 1 for limit in self._limits_of[deck])

    def _taken(self, deck: int) -> int:
        return self._introduced.get(deck, 0) + self.dealt[deck]

    def _turn(self, deck: int) -> float:
        # The head start rotates daily, so with more decks than cards each still gets its turn.
        return self._taken(deck) + (self._day * GOLDEN + deck * math.sqrt(2)) % 1


def most_new_per_day(
    left: Mapping[int, int], limits: Sequence[Limit], learning_days: float = 1.0
) -> float:
    """What the limits let in from these decks, up to a few thousand.

    By Little's law a cap on cards being learned, for `learning_days` each, caps arrivals too.
    """
    # Dealt for several days at once, so that fractions of a card a day count.
    days, most = 10, 2000

    def room(limit: Limit) -> float:
        learning = math.inf if limit.most_learning is None else limit.most_learning / learning_days
        return days * min(math.inf if limit.most_new is None else limit.most_new, learning)

    supply = {deck: days * count for deck, count in left.items()}
    intake = Intake(day=0, left=supply, introduced={}, limits=limits, rooms=list(map(room, limits)))
    return intake.deal(days * most, left) / days
