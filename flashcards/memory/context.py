"""What is known about the learner between refits: their usual speed and their current form.

Form is how much better than predicted the latest answers went: in the last minute or so, in
the last days, in each deck, and at each length of delay. It sharpens the `instant` prediction and
never moves an interval. One answer and a whole log go through the same functions.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from flashcards.memory.log import DAY_MS, Floats, Ints

PACE_MEMORY = 300  # answers
QUICKEST_SECONDS, SLOWEST_SECONDS = 0.5, 60.0

DECK_SLOTS, DELAY_SLOTS = 17, 13
FORMS = ("moment", "lately", "deck", "delay")
FIRST_SLOT = np.array([0, 1, 2, 2 + DECK_SLOTS])
SLOTS = 2 + DECK_SLOTS + DELAY_SLOTS
# By form: the answers of its own and the days over which it fades, and the evidence that it needs.
FADES_IN_ANSWERS = np.array([3.0, 100.0, 20.0, 60.0])
FADES_IN_DAYS = np.array([0.01, 10.0, 3.0, 30.0])
SCEPTICISM = np.array([1.0, 4.0, 3.0, 4.0])
# Every form also fades with any answer, so that the end of a log is enough to rebuild it.
ALL_FADE_IN_ANSWERS = 1000
ANSWERS_THAT_MATTER = 20 * ALL_FADE_IN_ANSWERS
FORM_OF_SLOT = np.searchsorted(FIRST_SLOT, np.arange(SLOTS), side="right") - 1

INSTANT_FEATURES = ("constant", "scheduled odds", "delay", "same day", *FORMS)


@dataclass(frozen=True)
class Context:
    """`Context()` is a learner with no history."""

    pace: tuple[float, ...] = (0.0, 0.0)  # Fading sums of log seconds and of their number.
    time_ms: int = 0
    surprise: tuple[float, ...] = field(default=(0.0,) * SLOTS, repr=False)
    evidence: tuple[float, ...] = field(default=(0.0,) * SLOTS, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "pace": list(self.pace),
            "time_ms": self.time_ms,
            "surprise": list(self.surprise),
            "evidence": list(self.evidence),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """An empty dictionary, or one in another format, gives a learner with no history."""
        if len(stored.get("surprise", ())) != SLOTS:
            return cls()
        surprise, evidence = tuple(stored["surprise"]), tuple(stored["evidence"])
        return cls(tuple(stored["pace"]), stored["time_ms"], surprise, evidence)

    def slowness(self, seconds: Floats) -> Floats:
        """How slow each of these would be as the next answer."""
        timed, log_seconds = _timed(seconds)
        total, count = np.multiply(self.pace, 1 - 1 / PACE_MEMORY)
        return np.asarray((log_seconds - (total + log_seconds) / (count + 1)) * timed)

    def timing(self, seconds: Floats) -> tuple[Floats, Self]:
        """The slowness of each answer in a series, and the context after them."""
        timed, log_seconds = _timed(seconds)
        rows = np.flatnonzero(timed)
        sums = np.ones((2, len(rows) + 1))
        sums[:, 0], sums[0, 1:] = self.pace, log_seconds[rows]
        _accumulate(sums, np.full(len(rows) + 1, 1 - 1 / PACE_MEMORY))
        slowness = np.zeros(len(seconds))
        slowness[rows] = log_seconds[rows] - sums[0, 1:] / sums[1, 1:]
        return slowness, replace(self, pace=tuple(sums[:, -1].tolist()))

    def form(self, time_ms: int, deck: Ints, delay_days: Floats) -> Floats:
        """A row for each of FORMS, for cards that might be the next one answered."""
        fade = _fade(np.arange(SLOTS), max(time_ms - self.time_ms, 0), 1)
        by_slot = _form(np.array([self.surprise, self.evidence]) * fade, np.arange(SLOTS))
        return by_slot[_slots(deck, delay_days)]

    def observing(
        self, time_ms: Ints, deck: Ints, delay_days: Floats, predicted: Floats, passed: Floats
    ) -> tuple[Floats, Self]:
        """The form just before each answer in a series, and the context after them."""
        count = len(time_ms)
        times = np.maximum.accumulate(np.append(self.time_ms, time_ms))
        # Each slot's run opens with what is stored, and its answers follow in order.
        slot = np.append(np.arange(SLOTS), _slots(deck, delay_days))
        order = np.argsort(slot.astype(np.int8), kind="stable")
        slot = slot[order]
        answer = np.where(order < SLOTS, 0, (order - SLOTS) % max(count, 1) + 1)
        sums = np.zeros((2, count + 1))
        sums[:, 1:] = passed - predicted, predicted * (1 - predicted)
        sums = sums[:, answer]
        opens = np.flatnonzero(answer == 0)
        sums[:, opens] = self.surprise, self.evidence

        earlier = np.minimum(np.append(0, answer[:-1]), answer)
        fade = _fade(slot, times[answer] - times[earlier], answer - earlier) * (answer > 0)
        _accumulate(sums, fade * (1 - 1 / FADES_IN_ANSWERS)[FORM_OF_SLOT[slot]])
        form = np.zeros(len(order))
        form[order[1:]] = _form(sums[:, :-1] * fade[1:], slot[1:])

        closes = np.append(opens[1:], len(order)) - 1
        last = answer[closes]
        left = sums[:, closes] * _fade(slot[closes], times[-1] - times[last], count - last)
        surprise, evidence = (left * (np.abs(left) > 1e-12)).tolist()
        after = type(self)(self.pace, int(times[-1]), tuple(surprise), tuple(evidence))
        return form[SLOTS:].reshape(len(FORMS), count), after


def log_odds(recall: Floats) -> Floats:
    recall = np.clip(recall, 1e-4, 1 - 1e-4)
    return np.log(recall / (1 - recall))


def instant_features(scheduled: Floats, delay_days: Floats, form: Floats) -> Floats:
    """A row for each of INSTANT_FEATURES, whose weighted sum corrects the scheduled log odds."""
    odds = np.clip(log_odds(scheduled) - 2, -4, 4)
    return np.array([np.ones(len(odds)), odds, np.log1p(delay_days) - 1, delay_days < 0.5, *form])


def _timed(seconds: Floats) -> tuple[Floats, Floats]:
    bounded = np.fmin(np.fmax(seconds, QUICKEST_SECONDS), SLOWEST_SECONDS)
    return np.where(seconds > 0, 1.0, 0.0), np.log(bounded)


def _slots(deck: Ints, delay_days: Floats) -> Ints:
    slots = np.zeros((len(FORMS), len(deck)), dtype=np.int64)
    slots[2] = deck % DECK_SLOTS
    slots[3] = np.minimum(np.log2(np.maximum(4 * delay_days, 1)), DELAY_SLOTS - 1)
    slots += FIRST_SLOT[:, None]
    return slots


def _fade(slot: Ints, elapsed_ms: Ints | int, answers: Ints | int) -> Floats:
    lifetimes = elapsed_ms / (DAY_MS * FADES_IN_DAYS)[FORM_OF_SLOT[slot]]
    return np.asarray(np.exp(-np.minimum(lifetimes + answers / ALL_FADE_IN_ANSWERS, 50)))


def _form(sums: Floats, slot: Ints) -> Floats:
    return np.asarray(sums[0] / (sums[1] + SCEPTICISM[FORM_OF_SLOT[slot]]))


def _accumulate(sums: Floats, kept: Floats) -> None:
    """In place, `sums[:, i] += kept[i] * sums[:, i - 1]` for rising i, by doubling the stride."""
    stride = 1
    while stride < len(kept) and kept[stride:].max() > 1e-11:
        sums[:, stride:] += kept[stride:] * sums[:, :-stride]
        kept[stride:] *= kept[:-stride]
        stride *= 2
