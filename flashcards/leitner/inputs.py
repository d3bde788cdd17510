"""What the scheduler is told. A day is the learner's own date, as `date.toordinal()`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum

import numpy as np

from flashcards.leitner.arrays import Bools, Floats, Ints
from flashcards.leitner.sprint import Pace

NO_EXAM = 0


class Phase(IntEnum):
    NEW = 0
    LEARNING = 1
    REVIEW = 2
    RELEARNING = 3


@dataclass(frozen=True)
class Settings:
    minutes: tuple[float, ...] = (20.0,) * 7  # Monday first.
    target: float = 0.95  # Recall averaged over time, which is higher than the pass rate.
    days_off: frozenset[int] = frozenset()
    max_interval: int = 36500

    @property
    def mean_seconds(self) -> float:
        return 60 * sum(self.minutes) / 7

    def seconds(self, first_day: int, count: int) -> Floats:
        """The budget of `count` days in a row."""
        budget: Floats = 60.0 * np.array(self.minutes)[(first_day - 1 + np.arange(count)) % 7]
        budget[[day - first_day for day in self.days_off if 0 <= day - first_day < count]] = 0
        return budget


@dataclass(frozen=True)
class Costs:
    """What study takes from this learner, in seconds, and how they grade."""

    new_seconds: float = 30.0  # All the answers of a card's first day.
    pass_seconds: float = 8.0
    lapse_seconds: float = 24.0  # With the relearning that follows.
    step_seconds: float = 7.0  # One same-day repeat.
    first_grades: tuple[float, ...] = (0.3, 0.08, 0.52, 0.1)  # Again, Hard, Good, Easy.
    pass_grades: tuple[float, ...] = (0.12, 0.8, 0.08)  # Hard, Good, Easy.
    pace: Pace = field(default_factory=Pace)


@dataclass(frozen=True)
class Cards:
    """Every card that has been seen and is not suspended, one array entry each."""

    id: Ints
    deck: Ints
    strength: Floats
    difficulty: Floats
    last_review: Ints
    due: Ints  # Today, for a card that is coming back within the sitting.
    pinned: Bools  # Its due date came from an import or was set by hand.

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, chosen: Ints | Bools) -> Cards:
        return Cards(*(getattr(self, column.name)[chosen] for column in fields(self)))

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[float]] | Floats) -> Cards:
        """Each row holds the fields in the order declared above."""
        table = np.array(rows, dtype=np.float64).reshape(-1, 7).T
        ids, deck, last_review, due = table[[0, 1, 4, 5]].astype(np.int64)
        return cls(ids, deck, table[2], table[3], last_review, due, table[6] != 0)


@dataclass(frozen=True)
class Deck:
    """One deck without its children. The caller resolves what they inherit."""

    id: int
    new_cards: int = 0
    priority: float = 1.0  # Its weight in the split of new cards; 0 pauses them.
    target: float | None = None
    introduced_today: int = 0


@dataclass(frozen=True)
class Exam:
    id: int
    day: int
    cards: Ints  # The ids of its cards; those not in `Cards` are ignored. Exams may overlap.
    new_cards: dict[int, int] = field(default_factory=dict)  # By deck.


@dataclass(frozen=True)
class Limit:
    """A cap on these decks taken together."""

    decks: frozenset[int]
    most_new: int | None = None  # A day.
    most_learning: int | None = None  # At once.


@dataclass(frozen=True)
class Situation:
    """One learner, now."""

    today: int
    settings: Settings
    costs: Costs
    cards: Cards
    decks: Sequence[Deck]
    exams: Sequence[Exam] = ()
    limits: Sequence[Limit] = ()
    spent_seconds: float = 0.0  # Today, so far.

    @property
    def coming_exams(self) -> list[Exam]:
        """Soonest first. An exam is over, for scheduling, once its day begins."""
        return sorted((exam for exam in self.exams if exam.day > self.today), key=lambda e: e.day)

    def exam_days(self) -> Ints:
        """The day of each card's next exam."""
        days = np.full(len(self.cards), NO_EXAM)
        for exam in reversed(self.coming_exams):
            days[np.isin(self.cards.id, exam.cards)] = exam.day
        return days

    def seconds_left(self, count: int) -> Floats:
        """The budget of `count` days from today, less what is already spent."""
        budget = self.settings.seconds(self.today, count)
        budget[0] = max(0.0, budget[0] - self.spent_seconds)
        return budget
