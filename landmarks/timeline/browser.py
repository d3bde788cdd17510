"""One page of the timeline, for the site and the API."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime

import numpy as np

from flashcards.memory.log import Ints
from flashcards.models import Learner, Note
from flashcards.stats.progress import Work, work_of
from flashcards.stats.summaries import NotReady
from flashcards.study.decks import DeckRow, DeckTree
from landmarks.timeline.backbone import Landmark, backbone
from landmarks.timeline.bursts import pictures_for
from landmarks.timeline.scales import FIRST_DAY, LAST_DAY, Scale, Span, by_row, scale_for
from landmarks.timeline.writing import days_of, deck_starts, hits_of, written_between

HITS_NAMED = 3
# In days. Hits that span less are shown by month, though that takes more than a page.
FEW_YEARS = 3 * 365


@dataclass
class Row:
    span: Span
    landmarks: list[Landmark]
    decks_started: list[DeckRow]
    # A search shows its hits in place of the notes written.
    notes: int = 0
    note_decks: Sequence[DeckRow] = ()
    # The burst whose picture stands for the notes, or 0.
    burst_id: int = 0
    answers: int = 0
    minutes: float = 0
    cards_started: int = 0
    # The day of each card that the search found, and the text of the latest few.
    hit_days: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    hit_texts: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        studied = self.decks_started or self.notes or self.answers
        return not (self.landmarks or studied or len(self.hit_days))


@dataclass(frozen=True)
class Timeline:
    scale: Scale
    today: int
    # The page ends with the row that holds this day.
    until: int
    span: Span
    # Newest first, without those that hold nothing.
    rows: list[Row]
    # Where the pages before and after this one end, if they hold anything.
    earlier: int | None
    later: int | None
    # None while the worker reads a long log.
    work: Work | None
    choosing_pictures: bool
    hit_days: Ints | None


def timeline_of(
    *,
    learner: Learner,
    now: datetime,
    scale: Scale | None = None,
    until: date | None = None,
    search: str = "",
) -> Timeline:
    """By default, the page that best shows the search's hits, or else the latest months."""
    calendar, today, work = learner.calendar, learner.calendar.today(now), None
    with suppress(NotReady):
        work = work_of(learner, now)
    hit_notes, hit_days = _hits(learner, search, now) if search else (None, None)
    usual_scale, usual_until = _usual_page(today, work, hit_days)
    scale = scale or usual_scale
    last_day = min(max(until.toordinal() if until else usual_until, FIRST_DAY), LAST_DAY)
    spans = scale.page(last_day)
    shown = Span(spans[0].first, spans[-1].last)
    edges = [span.first for span in spans] + [shown.last + 1]
    edges_ms = [calendar.start_ms(day) for day in edges]

    tree = DeckTree.of(learner)
    started = _decks_started(learner, tree, edges_ms)
    landmarks = backbone(learner, scale, spans, work, tree)
    rows = [Row(*parts) for parts in zip(spans, landmarks, started, strict=True)]
    if work:
        _add_study(rows, work)
    choosing = False
    if hit_notes is None or hit_days is None:
        choosing = _add_notes(learner, rows, tree, edges_ms)
    else:
        _add_hits(rows, by_row(edges, hit_days), hit_notes, hit_days)
    near = _days_beside(learner, shown, work, today) if hit_days is None else hit_days
    before, after = near[near < shown.first], near[near > shown.last]
    return Timeline(
        scale=scale,
        today=today,
        until=last_day,
        span=shown,
        rows=[row for row in reversed(rows) if not row.is_empty],
        earlier=int(before.max()) if len(before) else None,
        later=_page_from(scale, int(after.min()), today) if len(after) else None,
        work=work,
        choosing_pictures=choosing,
        hit_days=hit_days,
    )


def _hits(learner: Learner, search: str, now: datetime) -> tuple[Ints, Ints]:
    notes, at_ms = hits_of(learner, search, now)
    return notes, days_of(learner, at_ms)


def _usual_page(today: int, work: Work | None, hit_days: Ints | None) -> tuple[Scale, int]:
    if hit_days is not None and len(hit_days):
        first, last = int(hit_days.min()), int(hit_days.max())
        scale = scale_for(first, last)
        return Scale.MONTHS if scale is Scale.YEARS and last - first < FEW_YEARS else scale, last
    if work is None or not work.answers.any():
        return Scale.MONTHS, today
    scale = scale_for(work.first_day, today)
    return Scale.MONTHS if scale is Scale.YEARS and work.answers[-365:].any() else scale, today


def _page_from(scale: Scale, day: int, today: int) -> int:
    """Where the page that begins with `day` ends. One that begins in the past stops at today."""
    until = day
    for _row in scale.page(day)[1:]:
        until = scale.span_of(until).last + 1
    return min(until, today if day <= today else LAST_DAY)


def _days_beside(learner: Learner, shown: Span, work: Work | None, today: int) -> Ints:
    """Days that hold something, among them the nearest on each side of the page."""
    start_ms = learner.calendar.start_ms
    events = learner.events.values_list("first_day", flat=True)
    notes = learner.notes.values_list("created_ms", flat=True)
    written_ms = [
        *notes.filter(created_ms__lt=start_ms(shown.first)).order_by("-created_ms")[:1],
        *notes.filter(created_ms__gte=start_ms(shown.last + 1)).order_by("created_ms")[:1],
    ]
    days = [
        *([today] if today > shown.last else []),
        *events.filter(first_day__range=(FIRST_DAY, shown.first - 1)).order_by("-first_day")[:1],
        *events.filter(first_day__range=(shown.last + 1, LAST_DAY)).order_by("first_day")[:1],
        *days_of(learner, written_ms),
    ]
    studied = work.first_day + np.flatnonzero(work.answers) if work else np.zeros(0)
    return np.concatenate([days, studied]).astype(np.int64)


def _decks_started(learner: Learner, tree: DeckTree, edges_ms: list[int]) -> list[list[DeckRow]]:
    """A deck that started in the same row as the one above it goes without saying."""
    starts = deck_starts(learner, tree)
    ids = list(starts)
    rows = by_row(edges_ms, np.array(list(starts.values()), np.int64))
    started = ([ids[at] for at in row] for row in rows)
    return [
        _rows_of(tree, [pk for pk in row if tree.parents[pk] not in together])
        for row in started
        for together in [set(row)]
    ]


def _rows_of(tree: DeckTree, deck_ids: list[int]) -> list[DeckRow]:
    return [tree.rows[pk] for pk in deck_ids if pk in tree.rows]


def _add_notes(learner: Learner, rows: list[Row], tree: DeckTree, edges_ms: list[int]) -> bool:
    """Says whether pictures are still being chosen."""
    written = written_between(learner, edges_ms)
    counts = [each.notes for each in written]
    bursts, choosing = pictures_for(learner, [row.span for row in rows], counts)
    for row, each, burst_id in zip(rows, written, bursts, strict=True):
        row.notes, row.burst_id = each.notes, burst_id
        row.note_decks = _rows_of(tree, each.deck_ids)
    return choosing


def _add_study(rows: list[Row], work: Work) -> None:
    for row in rows:
        first, last = (day - work.first_day for day in row.span)
        days = slice(max(0, first), max(0, last + 1))
        row.answers = round(work.answers[days].sum())
        row.minutes = float(work.seconds[days].sum()) / 60
        row.cards_started = round(work.started[days].sum())


def _add_hits(rows: list[Row], found: list[Ints], notes: Ints, days: Ints) -> None:
    # A note's cards lie close together, so a few more than are named will do.
    latest = [[*dict.fromkeys(notes[hits[::-1][:30]].tolist())][:HITS_NAMED] for hits in found]
    named = Note.objects.filter(pk__in=[pk for ids in latest for pk in ids])
    texts = dict(named.values_list("pk", "sort_text"))
    for row, hits, ids in zip(rows, found, latest, strict=True):
        row.hit_days, row.hit_texts = days[hits], [texts[pk] for pk in ids if texts.get(pk)]
