"""What a chart's numbers mean: their range, their ticks and how they are written."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
from django.utils.formats import date_format
from django.utils.translation import get_language, gettext_noop
from django.utils.translation import gettext as _
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]

# As many labels as fit side by side at 320 px.
MOST_TICKS = 5
FULL_DATE, SHORT_DATE, MONTH_AND_YEAR = (
    gettext_noop("j M Y"),
    gettext_noop("j M"),
    gettext_noop("M Y"),
)


def written_days(days: Iterable[float], pattern: str = FULL_DATE) -> list[str]:
    """Days as text in the reader's language; `pattern` is a date format, before translation."""
    language = get_language()
    return [_written_day(int(day), pattern, language) for day in days]


@lru_cache(maxsize=20_000)
def _written_day(day: int, pattern: str, language: str) -> str:
    # Django takes longer to write a chart's dates than it takes to draw the chart.
    return date_format(date.fromordinal(day), _(pattern))


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def share(self, values: ArrayLike) -> Floats:
        """From 0 at the low end to 1 at the high end."""
        return (np.asarray(values, dtype=np.float64) - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Axis:
    """An end left as None fits the data. A vertical axis of plain numbers starts at zero."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    whole: bool = False

    def text(self, value: float) -> str:
        return f"{value:,.0f}" if self.whole or abs(value) >= 100 else f"{value:.3g}"

    def texts(self, values: Iterable[float]) -> list[str]:
        return [self.text(value) for value in values]

    def ticks(self, scale: Scale) -> list[tuple[float, str]]:
        step = self._step(scale.high - scale.low)
        first, last = math.ceil(scale.low / step - 1e-9), math.floor(scale.high / step + 1e-9)
        return [(n * step, self.text(n * step)) for n in range(first, last + 1)]

    def across(self, least: float, most: float) -> Scale:
        low = least if self.low is None else self.low
        high = most if self.high is None else self.high
        return Scale(low, high) if high > low else Scale(low - 0.5, low + 0.5)

    def upwards(self, least: float, most: float) -> Scale:
        """Widened to round numbers."""
        low = self._floor(least) if self.low is None else self.low
        high = most if self.high is None else self.high
        high = high if high > low else low + 1
        # Widening can call for a longer step, and then the ends must lie on that one.
        step = 0.0
        while step < (step := self._step(high - low)):
            low = math.floor(low / step + 1e-9) * step if self.low is None else low
            high = math.ceil(high / step - 1e-9) * step if self.high is None else high
        return Scale(low, high)

    def _floor(self, least: float) -> float:
        return min(least, 0)

    def _step(self, width: float) -> float:
        rough = width / MOST_TICKS * (1 - 1e-9)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        return max(step, 1) if self.whole else step


@dataclass(frozen=True)
class PercentAxis(Axis):
    """Shares from 0 to 1. It starts near the lowest value; give bars `low=0`."""

    high: float | None = 1

    def text(self, value: float) -> str:
        return f"{value * 100:.3g}%" if value >= 0.1 else f"{round(value * 100, 1):g}%"

    def _floor(self, least: float) -> float:
        return max(0, min(least - 0.005, 0.9))


@dataclass(frozen=True)
class DateAxis(Axis):
    """Days as `date.toordinal()`. A fraction is a time within the day."""

    def text(self, value: float) -> str:
        return written_days([value])[0]

    def texts(self, values: Iterable[float]) -> list[str]:
        return written_days(values)

    def ticks(self, scale: Scale) -> list[tuple[float, str]]:
        first, last = math.ceil(scale.low), math.floor(scale.high)
        if last - first < 100:
            every = next(n for n in (1, 2, 3, 7, 14, 28) if (last - first) // n < MOST_TICKS - 1)
            days = range(first, last + 1, every)
            return list(zip(days, written_days(days, SHORT_DATE), strict=True))
        start, end = date.fromordinal(first - 1), date.fromordinal(last)
        months = range(start.year * 12 + start.month, end.year * 12 + end.month)
        steps = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 120_000)
        every = next(n for n in steps if len(months) <= n * MOST_TICKS)
        firsts = [date(n // 12, n % 12 + 1, 1) for n in months if n % every == 0]
        return [
            (d.toordinal(), str(d.year) if d.month == 1 else written_days([d.toordinal()], "M")[0])
            for d in firsts
        ]


@dataclass(frozen=True)
class NamedAxis(Axis):
    """The value 0 stands for the first of `names`, and so on. Keep them short."""

    names: Sequence[str] = ()

    def text(self, value: float) -> str:
        return self.names[round(value)]

    def ticks(self, scale: Scale) -> list[tuple[float, str]]:
        characters_that_fit = 36
        every = math.ceil(sum(len(name) + 1 for name in self.names) / characters_that_fit) or 1
        return [(at, name) for at, name in enumerate(self.names) if at % every == 0]
