"""What can be drawn on a chart. Paths are in a square of side SIZE, which is stretched to fit."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from flashcards.charts.axes import Floats, Scale

SIZE = 1000

type Tone = Literal["accent", "info", "warn", "danger", "muted"]


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    tone: Tone = "accent"

    @property
    def xs(self) -> Floats:
        return np.asarray(self.x, dtype=np.float64)

    @property
    def ys(self) -> Floats:
        return np.asarray(self.y, dtype=np.float64)

    @property
    def spacing(self) -> float:
        return float(np.diff(self.xs).min()) if len(self.xs) > 1 else 1.0

    @property
    def look(self) -> str:
        """Its classes in `charts.css`."""
        return f"chart-{type(self).__name__.lower()} tone-{self.tone}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Series):
    dashed: bool = False
    filled: bool = False
    # Level across each point, as a budget is over the bar that it bounds.
    steps: bool = False

    @property
    def look(self) -> str:
        return super().look + " dashed" * self.dashed

    def paths(self, across: Scale, upwards: Scale) -> tuple[str, str]:
        """The line, and the area below it."""
        xs, ys = self.xs, self.ys
        if self.steps:
            xs = np.add.outer(xs, [-self.spacing / 2, self.spacing / 2]).ravel()
            ys = ys.repeat(2)
        line, area = [], []
        known = np.flatnonzero(np.isfinite(ys))
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            if points := _points(across.share(xs[run]), upwards.share(ys[run])):
                trace = "L".join(f"{x} {y}" for x, y in points)
                # The step of no length shows a lone point as a dot.
                line.append(f"M{trace}h0")
                area.append(f"M{points[0][0]} {SIZE}L{trace}V{SIZE}z")
        return "".join(line), "".join(area) if self.filled else ""


class Dots(Series):
    def path(self, across: Scale, upwards: Scale) -> str:
        known = np.isfinite(self.ys)
        points = _points(across.share(self.xs[known]), upwards.share(self.ys[known]))
        return "".join(f"M{x} {y}h0" for x, y in points)


class Bars(Series):
    """Several on one chart share their x, and stack: those above zero up, the others down."""

    def path(self, across: Scale, upwards: Scale, base: Floats) -> str:
        half = self.spacing * 0.4
        tall = np.nan_to_num(self.ys) != 0
        starts = _points(across.share(self.xs - half)[tall], upwards.share(base)[tall])
        ends = _points(across.share(self.xs + half)[tall], upwards.share(base + self.ys)[tall])
        return "".join(
            f"M{left} {foot}V{top}H{right}V{foot}z"
            for (left, foot), (right, top) in zip(starts, ends, strict=True)
        )


@dataclass(frozen=True)
class Rule:
    """A labelled line: upright at `x`, or level at `y`."""

    label: str
    _: KW_ONLY
    x: float | None = None
    y: float | None = None
    tone: Tone = "muted"


def _points(across: Floats, upwards: Floats) -> list[list[int]]:
    shares = np.column_stack([across, 1 - upwards]).clip(0, 1)
    points: list[list[int]] = np.rint(shares * SIZE).astype(np.int64).tolist()
    return points
