"""Instants and a learner's days.

An instant is Unix milliseconds. A day is numbered by its date's `toordinal()`, and runs from the
rollover hour in the learner's time zone to the same hour on the next date.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def from_ms(instant_ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=instant_ms)


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    rollover_hour: int

    def start_ms(self, day: int) -> int:
        return to_ms(datetime.combine(date.fromordinal(day), time(self.rollover_hour), self.zone))

    def due_ms(self, day: int) -> int:
        """When a card planned for `day` is due: mid-way, so that travel leaves it on its date."""
        return self.start_ms(day) + DAY_MS // 2

    def day_of(self, instant_ms: int) -> int:
        day = from_ms(instant_ms).astimezone(self.zone).toordinal()
        return day if instant_ms >= self.start_ms(day) else day - 1

    def today(self, now: datetime) -> int:
        return self.day_of(to_ms(now))

    def days_of(self, instants_ms: NDArray[np.int64]) -> NDArray[np.int64]:
        """`day_of` for many instants."""
        # No zone is a day from UTC, so these few starts are the only ones that can matter.
        utc_days = np.unique(instants_ms // DAY_MS) + _EPOCH.toordinal()
        near = np.unique(utc_days[:, None] + np.arange(-2, 2))
        starts = np.array([self.start_ms(day) for day in near.tolist()], dtype=np.int64)
        days: NDArray[np.int64] = near[np.searchsorted(starts, instants_ms, side="right") - 1]
        return days
