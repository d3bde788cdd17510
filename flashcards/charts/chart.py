from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from flashcards.charts.axes import Axis, DateAxis, Floats, Scale
from flashcards.charts.marks import Bars, Dots, Line, Rule

# A longer line is sampled for its table. Bars are always listed in full.
MOST_ROWS = 40


@dataclass(frozen=True)
class Table:
    """A chart's numbers, as text. The first cell of a row is its heading."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def body(self) -> SafeString:
        # Escaped in one go: a template's loop over the cells would take longer than the chart.
        text = escape("\x1e".join("\x1f".join(row) for row in self.rows))
        row = '<tr><th scope="row">'
        return mark_safe(text and row + text.replace("\x1e", row).replace("\x1f", "<td>"))


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    summary: str
    x: Axis
    y: Axis
    series: Sequence[Line | Bars | Dots]
    rules: Sequence[Rule] = ()
    # In place of the table made from the series.
    table: Table | None = None

    def __str__(self) -> SafeString:
        across, upwards = self._scales()
        upright = sorted((r for r in self.rules if r.x is not None), key=lambda r: r.x or 0)
        context = {
            "chart": self,
            "paths": list(self._paths(across, upwards)),
            "x_ticks": [(_along(across, at), text) for at, text in self.x.ticks(across)],
            "y_ticks": [(_down(upwards, at), text) for at, text in self.y.ticks(upwards)],
            "upright": [_placed(rule, row, across) for row, rule in enumerate(upright)],
            "level": [(r, _down(upwards, r.y)) for r in self.rules if r.y is not None],
            "table": self.table or self._table(),
        }
        return render_to_string("charts/chart.html", context)

    __html__ = __str__

    def _stacked(self) -> Iterator[tuple[Bars, Floats]]:
        """Each set of bars, and the heights that it starts from."""
        above: Any = 0.0
        below: Any = 0.0
        for bars in self.series:
            if isinstance(bars, Bars):
                heights = np.nan_to_num(bars.ys)
                yield bars, np.where(heights < 0, below, above)
                above, below = above + heights.clip(min=0), below + heights.clip(max=0)

    def _scales(self) -> tuple[Scale, Scale]:
        xs = [series.xs for series in self.series]
        ys = [series.ys for series in self.series]
        for bars, base in self._stacked():
            xs += [bars.xs - bars.spacing / 2, bars.xs + bars.spacing / 2]
            ys.append(base + bars.ys)
        xs.append(np.array([rule.x for rule in self.rules], dtype=np.float64))
        ys.append(np.array([rule.y for rule in self.rules], dtype=np.float64))
        return self.x.across(*_extent(xs)), self.y.upwards(*_extent(ys))

    def _paths(self, across: Scale, upwards: Scale) -> Iterator[tuple[str, str]]:
        for bars, base in self._stacked():
            yield bars.look, bars.path(across, upwards, base)
        for series in self.series:
            if isinstance(series, Line):
                line, area = series.paths(across, upwards)
                if area:
                    yield f"chart-area tone-{series.tone}", area
                yield series.look, line
            elif isinstance(series, Dots):
                yield series.look, series.path(across, upwards)

    def _table(self) -> Table:
        columns = [
            {x: y for x, y in zip(s.xs.tolist(), s.ys.tolist(), strict=True) if np.isfinite(y)}
            for s in self.series
        ]
        xs = sorted(set[float]().union(*columns))
        if len(xs) > MOST_ROWS and not any(isinstance(s, Bars) for s in self.series):
            xs = [xs[round(at)] for at in np.linspace(0, len(xs) - 1, MOST_ROWS)]
        heading = self.x.label or (_("Date") if isinstance(self.x, DateAxis) else self.title)
        cells = ([self.y.text(column[x]) if x in column else "–" for x in xs] for column in columns)
        return Table(
            [heading, *(series.label for series in self.series)],
            list(zip(self.x.texts(xs), *cells, strict=True)),
        )


def _extent(parts: list[Floats]) -> tuple[float, float]:
    values = np.concatenate(parts)
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (1, 1)


def _along(scale: Scale, value: float) -> str:
    return f"{float(scale.share(value).clip(0, 1)):.2%}"


def _down(scale: Scale, value: float) -> str:
    return f"{1 - float(scale.share(value).clip(0, 1)):.2%}"


def _placed(rule: Rule, row: int, across: Scale) -> dict[str, Any]:
    """Labels take a row each, on the side with more room, so that close rules stay legible."""
    assert rule.x is not None
    leftwards = across.share(rule.x) > 0.5
    return {"rule": rule, "x": _along(across, rule.x), "y": 12 + 15 * (row % 6), "left": leftwards}
