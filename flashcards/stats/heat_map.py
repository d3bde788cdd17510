"""The last year as a calendar, in two halves: side by side, or stacked on a phone."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.utils.translation import gettext as _

from flashcards.charts import Table
from flashcards.charts.axes import MONTH_AND_YEAR, written_days
from flashcards.memory.log import Floats, Ints
from flashcards.stats.figures import count_text
from flashcards.stats.progress import Work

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
    mondays = days[::7][: WEEKS_IN_HALF - 2].tolist()
    months = [
        (f"{week / WEEKS_IN_HALF:.1%}", name)
        for week, name in enumerate(written_days(mondays, "M"))
        if date.fromordinal(mondays[week]).day <= 7
    ]
    return Half(paths, months)


def _by_month(days: Ints, answers: Floats, seconds: Floats) -> Table:
    starts = [n for n, day in enumerate(days.tolist()) if not n or date.fromordinal(day).day == 1]
    sums = np.add.reduceat(np.column_stack([answers > 0, answers, seconds]), starts).tolist()
    months = zip(written_days(days[starts], MONTH_AND_YEAR), sums, strict=True)
    rows = [
        [month, count_text(studied), count_text(answered), count_text(spent / 60)]
        for month, (studied, answered, spent) in months
        if studied
    ]
    return Table([_("Month"), _("Days"), _("Answers"), _("Minutes")], rows[::-1])
