"""The days on which recall is worked out: the same at each visit, so that sums can be kept."""

import numpy as np

from flashcards.days import Calendar
from flashcards.memory.log import Ints

MOST_SAMPLES = 32
# A stored summary has sums for this many days after it was made.
DAYS_AHEAD = 8


def sample_days(first: int, today: int) -> Ints:
    """Evenly spaced days before today, a power of two apart."""
    step = 1 << (max(0, today - first - 1) // MOST_SAMPLES).bit_length()
    return np.arange(first + -first % step, today, step)


def days_to_keep(first: int, today: int) -> Ints:
    """All that `sample_days` can ask for until the summary is old."""
    steps = 1 << np.arange(((today - first) // MOST_SAMPLES).bit_length() + 2)
    days = [
        np.arange((today // step - MOST_SAMPLES) * step, today + DAYS_AHEAD, step) for step in steps
    ]
    every = np.unique(np.concatenate(days))
    return every[every >= first]


def ends_ms(calendar: Calendar, days: Ints) -> Ints:
    return np.array([calendar.start_ms(day + 1) for day in days.tolist()], np.int64)
