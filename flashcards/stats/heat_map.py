"""The last year as a calendar, in two halves: side by side, or stacked on a phone."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from flashcards.charts import Table
from flashcards.memory.log import Floats, Ints
from flashcards.stats.figures import count_text
from flashcards.stats.progress import Work
from flashcards.templatetags.cairn import minutes

WEEKS_IN_HALF = 26
SHADES = 4
# A day's square and the gap after it, in the units of the picture.
PITCH = 10


@dataclass(frozen=True)
class Half:
    # A path of squares for each shade, from no study up.
    paths: list[str]
    # Where each month starts, as a percentage of the width, and its name.
    months: list[tuple[str, str]]


@dataclass(frozen=True)
class HeatMap:
    halves: list[Half]
    days_studied: int
    table: Table


def heat_map(work: Work, today: int) -> HeatMap:
    this_monday = today - date.fromordinal(today).weekday()
    days = np.arange(this_monday - 7 * (2 * WEEKS_IN_HALF - 1), today + 1)
    answers, seconds = (
        np.append(np.zeros(len(days)), series)[-len(days) :]
        for series in (work.answers, work.seconds)
    )
    # Against the learner's own busy days, so that one marathon does not pale all the rest.
    busy = np.quantile(answers[answers > 0], 0.9) if answers.any() else 1
    shades = np.ceil(answers / busy * SHADES).clip(max=SHADES).astype(np.int64)
    middle = 7 * WEEKS_IN_HALF
    return HeatMap(
        halves=[_half(days[part], shades[part]) for part in (slice(middle), slice(middle, None))],
        days_studied=int(np.count_nonzero(answers)),
        table=_by_month(days, answers, seconds),
    )


def _half(days: Ints, shades: Ints) -> Half:
    paths = [
        "".join(
            f"M{n // 7 * PITCH + 2} {n % 7 * PITCH + 2}h6v6h-6z"
            for n in np.flatnonzero(shades == shade).tolist()
        )
        for shade in range(SHADES + 1)
    ]
    # A name needs two weeks of room after it.
    mondays = map(date.fromordinal, days[::7][: WEEKS_IN_HALF - 2].tolist())
    months = [
        (f"{week / WEEKS_IN_HALF:.1%}", date_format(monday, "M"))
        for week, monday in enumerate(mondays)
        if monday.day <= 7
    ]
    return Half(paths, months)


def _by_month(days: Ints, answers: Floats, seconds: Floats) -> Table:
    rows, start = [], 0
    for month, dates in groupby(date.fromordinal(day).replace(day=1) for day in days.tolist()):
        span = slice(start, start := start + len(list(dates)))
        if studied := np.count_nonzero(answers[span]):
            totals = count_text(answers[span].sum()), minutes(seconds[span].sum() / 60)
            rows.append([date_format(month, _("M Y")), str(studied), *totals])
    return Table([_("Month"), _("Days"), _("Answers"), _("Time")], rows[::-1])
