"""The paper's own network, run for one timed sitting. Rates are per second."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from flashcards.leitner.arrays import Stored

SPRINT_BOXES = 5
# With fewer cards in play, a learner answers from the echo of the last one.
FEWEST_IN_PLAY = 3


@dataclass(frozen=True)
class Pace:
    """The paper's U (answers a second) and θ (forgetting a second in the first box)."""

    budget: float = 0.1902074
    difficulty: float = 0.00769


@dataclass(frozen=True)
class SprintRates:
    """The geometric program's solution. `arrival_rate` is the predicted threshold."""

    pace: Pace
    arrival_rate: float
    review_rates: tuple[float, ...]
    flows: tuple[float, ...]

    @property
    def delays(self) -> list[float]:
        """Mean seconds that a card waits in each box at the threshold."""
        return [1 / (rate - flow) for rate, flow in zip(self.review_rates, self.flows, strict=True)]

    @property
    def queues(self) -> list[float]:
        """Mean cards in each box at the threshold, by Little's law."""
        return [flow * delay for flow, delay in zip(self.flows, self.delays, strict=True)]


@dataclass(frozen=True)
class Sprint(Stored):
    """`waiting`, then each box oldest first. A card that passes the last box is mastered."""

    rates: tuple[float, ...]  # Of arrivals, then of each box.
    queues: tuple[tuple[int, ...], ...]
    credits: tuple[float, ...]
    most_in_play: int
    mastered: tuple[int, ...] = ()
    last_card: int | None = None

    @classmethod
    def start(
        cls, rates: SprintRates, cards: Iterable[int], most_in_play: int | None = None
    ) -> Sprint:
        """`cards` arrive in the order given; `most_in_play` can only tighten the network's cap."""
        cap = max(FEWEST_IN_PLAY, math.ceil(sum(rates.queues)))
        boxes = len(rates.review_rates)
        return cls(
            rates=(rates.arrival_rate, *rates.review_rates),
            queues=(tuple(cards), *[()] * boxes),
            credits=(0.0,) * (boxes + 1),
            most_in_play=cap if most_in_play is None else min(cap, most_in_play),
        )

    @property
    def waiting(self) -> tuple[int, ...]:
        return self.queues[0]

    @property
    def boxes(self) -> tuple[tuple[int, ...], ...]:
        return self.queues[1:]

    @property
    def in_play(self) -> int:
        return sum(map(len, self.boxes))

    def next_card(self) -> int | None:
        """The oldest card of the queue that is furthest behind its rate; None when all are done."""
        ready = self._ready()
        if 0 in ready and self.in_play < FEWEST_IN_PLAY:
            return self.waiting[0]
        ready = [queue for queue in ready if self.queues[queue][0] != self.last_card] or ready
        if not ready:
            return None
        return self.queues[max(ready, key=lambda q: self.credits[q] + self.rates[q])][0]

    def answer(self, card: int, *, passed: bool) -> Sprint:
        """An arrival enters the first box; after that a pass moves it up one and a lapse down."""
        source = next((q for q, cards in enumerate(self.queues) if card in cards), None)
        if source is None:
            return self
        target = source + 1 if passed else max(1, source - 1)
        rest = self.without(card)
        queues = [(*cards, card) if q == target else cards for q, cards in enumerate(rest.queues)]
        return replace(
            self,
            queues=tuple(queues),
            credits=self._credits_after_serving(source),
            mastered=(*self.mastered, card) if target == len(queues) else self.mastered,
            last_card=card,
        )

    def without(self, card: int) -> Sprint:
        """For a card that was suspended or deleted in mid-sprint."""
        queues = tuple(tuple(other for other in cards if other != card) for cards in self.queues)
        return replace(self, queues=queues)

    def _ready(self) -> list[int]:
        first = 0 if self.in_play < self.most_in_play else 1
        return [queue for queue in range(first, len(self.queues)) if self.queues[queue]]

    def _credits_after_serving(self, served: int) -> tuple[float, ...]:
        # A learner cannot idle as the paper's server does, so an empty queue's turn is shared
        # among the others: weighted round robin.
        ready = {served, *self._ready()}
        credits = [c + self.rates[q] * (q in ready) for q, c in enumerate(self.credits)]
        credits[served] -= sum(self.rates[queue] for queue in ready)
        return tuple(credits)
