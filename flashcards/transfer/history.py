"""A file's review history as entries of Cairn's log."""

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from flashcards.bulk import numeric_columns
from flashcards.exchange.records import Event, Reviews
from flashcards.memory.log import Ints
from flashcards.models import Learner, Phase, Review
from flashcards.models.learners import MOST_MINUTES
from flashcards.transfer.batch import HiddenBatch
from flashcards.transfer.pacing import Work, slices

ENTRIES_PER_STEP = 80_000
NO_CARD = -1
RECENT_DAYS = 60
FEWEST_DAYS = 3

KIND_OF_EVENT = {
    Event.ANSWER: Review.Kind.ANSWER,
    Event.PRACTICE: Review.Kind.PRACTICE,
    Event.RESET: Review.Kind.RESET,
    Event.RESCHEDULE: Review.Kind.RESCHEDULE,
}
# By Anki's type of entry: learning, review, relearning, and any other.
_PHASES = np.array([Phase.LEARNING, Phase.REVIEW, Phase.RELEARNING, Phase.REVIEW], np.int8)
SOURCE_COLUMNS = {
    "source_type": "type",
    "source_interval": "interval",
    "source_last_interval": "last_interval",
    "source_factor": "factor",
}


@dataclass(frozen=True)
class History:
    """In time order. `card` is an index into the file's cards, or `NO_CARD`."""

    reviews: Reviews
    card: Ints
    kind: NDArray[np.int8]
    phase: NDArray[np.int8]

    @classmethod
    def of(cls, reviews: Reviews, card_ids: Ints) -> History:
        if np.any(np.diff(reviews["time_ms"]) < 0):
            reviews = reviews[np.argsort(reviews["time_ms"], kind="stable")]
        kind = np.array([KIND_OF_EVENT[event] for event in Event], np.int8)[reviews["event"]]
        phase = _PHASES[reviews["type"].clip(max=len(_PHASES) - 1)]

        by_card = np.argsort(reviews["card_id"], kind="stable")
        sorted_ids = reviews["card_id"][by_card]
        starts = np.diff(sorted_ids, prepend=sorted_ids[:1] - 1) != 0
        unseen = by_card[starts | np.roll(kind[by_card] == Review.Kind.RESET, 1)]
        phase[unseen[phase[unseen] == Phase.LEARNING]] = Phase.NEW
        card = np.empty(len(reviews), np.int64)
        card[by_card] = places_of(sorted_ids, card_ids)
        return cls(reviews, card, kind, phase)

    def only(self, rows: NDArray[np.bool_]) -> History:
        if rows.all():
            return self
        return History(self.reviews[rows], self.card[rows], self.kind[rows], self.phase[rows])

    def last_ms(self, cards: int, rows: NDArray[np.bool_] | slice = slice(None)) -> Ints:
        """The time of each card's last entry among `rows`, or 0."""
        # The spare place at the end takes the entries of NO_CARD.
        last = np.zeros(cards + 1, np.int64)
        np.maximum.at(last, self.card[rows], self.reviews["time_ms"][rows])
        return last[:-1]

    def introduced_ms(self, cards: int) -> Ints:
        """The time of each card's first answer since it was last reset, or 0."""
        reset_ms = np.append(self.last_ms(cards, self.kind == Review.Kind.RESET), 0)
        rows = (self.kind == Review.Kind.ANSWER) & (self.reviews["time_ms"] > reset_ms[self.card])
        never = np.iinfo(np.int64).max
        first = np.full(cards + 1, never)
        np.minimum.at(first, self.card[rows], self.reviews["time_ms"][rows])
        return np.where(first == never, 0, first)[:-1]


def places_of(wanted: Ints, keys: Ints) -> Ints:
    """Where each wanted value is in `keys`, or `NO_CARD`."""
    if not len(keys):
        return np.full(len(wanted), NO_CARD)
    order = np.argsort(keys)
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, NO_CARD)


def not_yet_logged(learner: Learner, history: History, present_ids: Ints) -> History:
    """`present_ids` holds, for each of the file's cards, the learner's card or 0."""
    card = np.append(present_ids, 0)[history.card]
    doubtful = (card > 0) | (history.card == NO_CARD)
    if not doubtful.any():
        return history
    times = history.reviews["time_ms"]
    span = (int(times[doubtful][0]), int(times[doubtful][-1]))
    logged = learner.log.filter(time_ms__range=span).exclude(kind=Review.Kind.IMPORTED)
    (logged_ms,) = numeric_columns(logged, "time_ms").astype(np.int64)
    # In Anki an entry's millisecond is its identity.
    return history.only(~(doubtful & np.isin(times, logged_ms)))


def write_history(
    batch: HiddenBatch, history: History, card_ids: Ints, *, all_hidden: bool
) -> Work[None]:
    # Looking up each entry's card would add a quarter to the time, and hidden cards cannot go.
    checks = connection.constraint_checks_disabled if all_hidden else nullcontext
    reviews = history.reviews
    columns = {
        "card_id": np.append(card_ids, 0)[history.card],
        "time_ms": reviews["time_ms"],
        "kind": history.kind,
        "grade": reviews["grade"],
        "duration_ms": reviews["duration_ms"],
        "phase": history.phase,
        **{column: reviews[name] for column, name in SOURCE_COLUMNS.items()},
    }
    for part, share in slices(len(reviews), ENTRIES_PER_STEP):
        values = {name: column[part] for name, column in columns.items()}
        null = {}
        if (orphans := history.card[part] == NO_CARD).any():
            values["former_card"] = np.where(orphans, reviews["card_id"][part] % 2**52, -1)
            null = {"card_id": 0, "former_card": -1}
        # In the order of the cards' index, so that each statement touches few of its pages.
        rows = np.column_stack(list(values.values()))[np.argsort(values["card_id"], kind="stable")]
        with checks():
            batch.insert(Review, list(values), rows, fixed=batch.hidden, null=null)
        yield share


def usual_minutes(learner: Learner, history: History) -> int | None:
    """The time spent on a day of study, over the history's last two months."""
    answers = history.reviews[["time_ms", "duration_ms"]]
    if not len(answers):
        return None
    last_day = learner.calendar.day_of(int(answers["time_ms"][-1]))
    recent = answers["time_ms"] >= learner.calendar.start_ms(last_day - RECENT_DAYS)
    answers = answers[recent & (history.kind == Review.Kind.ANSWER)]
    days = len(np.unique(learner.calendar.days_of(answers["time_ms"])))
    if days < FEWEST_DAYS:
        return None
    minutes = answers["duration_ms"].sum(dtype=np.int64) / 60_000 / days
    return int(np.clip(5 * round(minutes / 5), 5, MOST_MINUTES))
