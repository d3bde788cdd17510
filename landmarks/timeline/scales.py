"""The four levels of zoom, and how each cuts time into rows. Days are date ordinals."""

from calendar import monthrange
from datetime import date
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FIRST_DAY = date(1900, 1, 1).toordinal()
LAST_DAY = date(2199, 12, 31).toordinal()


class Span(NamedTuple):
    """Both days are included."""

    first: int
    last: int


class Scale(StrEnum):
    YEARS = "years"
    MONTHS = "months"
    WEEKS = "weeks"
    DAYS = "days"

    @property
    def finer(self) -> Scale | None:
        return dict(zip(Scale, list(Scale)[1:], strict=False)).get(self)

    def span_of(self, day: int) -> Span:
        on = date.fromordinal(day)
        match self:
            case Scale.YEARS:
                return Span(date(on.year, 1, 1).toordinal(), date(on.year, 12, 31).toordinal())
            case Scale.MONTHS:
                return Span(day - on.day + 1, day - on.day + monthrange(on.year, on.month)[1])
            case Scale.WEEKS:
                return Span(day - on.weekday(), day - on.weekday() + 6)
            case Scale.DAYS:
                return Span(day, day)

    def page(self, until: int) -> list[Span]:
        """The rows of one page in order of time. The last holds the day `until`."""
        spans = [self.span_of(until)]
        while len(spans) < _ROWS[self]:
            spans.append(self.span_of(spans[-1].first - 1))
        return spans[::-1]


_ROWS = {Scale.YEARS: 20, Scale.MONTHS: 12, Scale.WEEKS: 13, Scale.DAYS: 31}


def scale_for(first: int, last: int) -> Scale:
    """The finest scale that shows both days on one page."""
    fitting = (scale for scale in reversed(Scale) if scale.page(last)[0].first <= first)
    return next(fitting, Scale.YEARS)


def by_row(edges: list[int], values: NDArray[np.int64]) -> list[NDArray[np.intp]]:
    """For each gap between the rising edges, the indices of the values in it, lowest first."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.searchsorted(values[order], edges))[1:-1]
