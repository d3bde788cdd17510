"""The timeline's labels, links and small drawings."""

from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode

import numpy as np
from django.urls import reverse
from django.utils.dates import MONTHS_3
from django.utils.formats import date_format
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from flashcards.memory.log import Ints
from flashcards.models import LEVEL_SEPARATOR
from flashcards.templatetags.decks import levels
from landmarks.timeline.backbone import Landmark
from landmarks.timeline.browser import Row, Timeline
from landmarks.timeline.scales import Scale, Span
from landmarks.timeline.terms import within_search, written_search

# The overview is drawn this wide and tall, and stretched to fit.
WIDTH, HEIGHT = 1000, 40
BARS = 100
MOST_YEAR_LABELS = 6
# How a row's first day is written: in large, in small, and as the heading above it.
_FORMATS = {
    Scale.YEARS: ("Y", "", ""),
    Scale.MONTHS: ("M", "", "Y"),
    Scale.WEEKS: ("j", "M", "F Y"),
    Scale.DAYS: ("j", "D", "F Y"),
}


@dataclass(frozen=True)
class Address:
    """The query of a page of the timeline."""

    scale: Scale
    search: str
    detail: int

    def to(self, until: int, scale: Scale | None = None) -> str:
        query = {
            "scale": scale or self.scale,
            "until": date.fromordinal(until),
            "detail": self.detail,
            "q": self.search,
        }
        return "?" + urlencode({name: value for name, value in query.items() if value != ""})


@dataclass(frozen=True)
class DrawnRow:
    row: Row
    large: str
    small: str
    heading: str
    # Its last day that is not in the future, unless all are.
    until: str
    is_now: bool
    zoom: str
    marks: SafeString
    note_decks: str
    notes_search: str
    hits_search: str
    hit_marks: str
    # Its study as a share of the busiest row's, out of 100.
    effort: int


@dataclass(frozen=True)
class Overview:
    """All of the learner's history on one line."""

    first: date
    last: date
    # The part that the page shows.
    shown: str
    bars: str
    hit_marks: str
    labels: list[tuple[str, str]]


def drawn_rows(timeline: Timeline, address: Address) -> list[DrawnRow]:
    busiest = max((row.answers for row in timeline.rows), default=0) or 1
    return [_drawn(row, timeline, address, busiest) for row in timeline.rows]


def _drawn(row: Row, timeline: Timeline, address: Address, busiest: int) -> DrawnRow:
    (first, last), finer = row.span, timeline.scale.finer
    large, small, heading = (
        date_format(date.fromordinal(first), form) if form else ""
        for form in _FORMATS[timeline.scale]
    )
    is_now = first <= timeline.today <= last
    until = timeline.today if is_now else last
    # Time runs up the page.
    newest_first = sorted(row.landmarks, key=lambda mark: -mark.first_day)
    marks = 100 - _positions(row.hit_days, row.span, 100)
    return DrawnRow(
        row=row,
        large=large,
        small=small,
        heading=heading,
        until=date.fromordinal(until).isoformat(),
        is_now=is_now,
        zoom=address.to(int(row.hit_days.max(initial=0)) or until, finer) if finer else "",
        marks=mark_safe("".join(_mark(mark, row, timeline, address) for mark in newest_first)),
        note_decks=", ".join(
            deck.name.rpartition(LEVEL_SEPARATOR)[2] for deck in row.note_decks[:3]
        ),
        notes_search=written_search(row.span),
        hits_search=f"({address.search}) {within_search(row.span)}",
        hit_marks="".join(f"M0 {y}h10" for y in marks.tolist()),
        effort=-(-100 * row.answers // busiest),
    )


def _mark(mark: Landmark, row: Row, timeline: Timeline, address: Address) -> str:
    """Not in the template, since a page can hold a thousand."""
    notes = [_dates(mark, row, timeline.scale)]
    if mark.first_day >= row.span.first:
        notes += [_("Pinned: %s") % levels(deck.name) for deck in mark.pinned_decks]
    link = f' href="{reverse("event", args=[mark.event_id])}"' if mark.event_id else ""
    return (
        f'<a class="mark {mark.kind}"{link} data-tenths="{min(9, int(mark.memorability * 10))}"'
        f' data-detail="{mark.detail}"{" hidden" * (mark.detail > address.detail)}>'
        f'<b dir="auto">{escape(mark.title)}</b>'
        f"{''.join(f'<small>{escape(note)}</small>' for note in notes if note)}</a>"
    )


def _dates(mark: Landmark, row: Row, scale: Scale) -> str:
    days = mark.last_day - mark.first_day + 1
    if scale is Scale.DAYS and days == 1:
        return ""
    if scale is Scale.DAYS:
        place = {"day": row.span.first - mark.first_day + 1, "days": days}
        return _("Day %(day)d of %(days)d") % place
    first, last = (f"{day.day} {MONTHS_3[day.month].title()}" for day in (mark.first, mark.last))
    return first if days == 1 else f"{first} – {last}"


def overview_of(timeline: Timeline) -> Overview | None:
    work = timeline.work
    hit_days = np.zeros(0, np.int64) if timeline.hit_days is None else timeline.hit_days
    studied = work.first_day + np.flatnonzero(work.answers) if work else hit_days[:0]
    if not len(days := np.concatenate([studied, hit_days])):
        return None
    span = Span(min(int(days.min()), timeline.today - 30), max(int(days.max()), timeline.today))
    length = span.last - span.first + 1
    bars = ""
    if work and len(studied):
        count = min(BARS, length)
        # As a mean, since a bar can have a day more than its neighbour.
        sizes = np.bincount(np.arange(length) * count // length)
        answers = work.answers[studied - work.first_day]
        means = np.bincount((studied - span.first) * count // length, answers, count) / sizes
        heights, step = np.ceil(HEIGHT * means / means.max()).astype(int), WIDTH / count
        bars = "".join(
            f"M{at * step:.0f} {HEIGHT}v-{heights[at]}h{0.75 * step:.1f}V{HEIGHT}"
            for at in np.flatnonzero(heights).tolist()
        )
    marks = _positions(hit_days, span, WIDTH // 4) * 4
    left, right = np.clip((np.add(timeline.span, [0, 1]) - span.first) / length, 0, 1) * WIDTH
    return Overview(
        first=date.fromordinal(span.first),
        last=date.fromordinal(span.last),
        shown=f"M{left:.0f} 0H{right:.0f}V{HEIGHT}H{left:.0f}",
        bars=bars,
        hit_marks="".join(f"M{x} 0v{HEIGHT}" for x in marks.tolist()),
        labels=_labels(span),
    )


def _labels(span: Span) -> list[tuple[str, str]]:
    """Years or months, each with how far along it begins."""
    length = span.last - span.first + 1
    scale, form = (Scale.YEARS, "Y") if length > 730 else (Scale.MONTHS, "M Y")
    starts, day = [], scale.span_of(span.first - 1).last + 1
    while day <= span.last:
        starts.append(day)
        day = scale.span_of(day).last + 1
    most = MOST_YEAR_LABELS if scale is Scale.YEARS else MOST_YEAR_LABELS - 2
    return [
        (date_format(date.fromordinal(day), form), f"{share:.1%}")
        for day in starts[:: max(1, -(-len(starts) // most))]
        if (share := (day - span.first) / length) < 0.88
    ]


def _positions(days: Ints, span: Span, steps: int) -> Ints:
    shares = (days - span.first + 0.5) / (span.last - span.first + 1)
    return np.flatnonzero(np.bincount((shares * steps).round().astype(np.int64)))
