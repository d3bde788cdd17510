"""The landmarks of each row: events, holidays and study milestones, best first."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _

from flashcards.bulk import fetch
from flashcards.memory.log import Floats, Ints
from flashcards.models import Learner
from flashcards.search.sql import among
from flashcards.stats.progress import Work
from flashcards.study.decks import DeckRow, DeckTree
from flashcards.templatetags.cairn import span
from landmarks.models import Event
from landmarks.timeline.scales import Scale, Span

MILESTONE = "milestone"
# The slider's steps. Step 0 admits memorability from 0.9, and each lowers that by 0.1.
MOST_DETAIL, USUAL_DETAIL = 9, 4
MOST_IN_A_DAY = 40
# An event up to this long shows on each of its days.
LONGEST_REPEATED_DAYS = 31
LONG_BREAK_DAYS = 30
# Every year has the same holidays, so they do little to tell years apart.
_YEARLY_HOLIDAY_HANDICAP = 0.4
# More than a row shows, since repeats of a title are dropped. The sum keeps the database from
# walking all of the learner's events in order of memorability.
_BEST_EVENTS = """
    SELECT id FROM (
        SELECT id FROM landmarks_event WHERE owner_id = {owner:d}
            AND first_day BETWEEN {first:d} AND {last:d} AND last_day >= {start:d}
        ORDER BY memorability + 0 DESC, last_day - first_day DESC, id LIMIT 60
    ) AS best
"""
# Each round number, and how memorable reaching it is taken to be.
_ANSWERS = {100: 0.3, 1000: 0.55, 5000: 0.45, 10_000: 0.75, 25_000: 0.55, 50_000: 0.65}
_ANSWERS |= {100_000: 0.9, 250_000: 0.75, 500_000: 0.8, 1_000_000: 0.95}
_CARDS = {100: 0.5, 500: 0.55, 1000: 0.8, 2000: 0.6, 5000: 0.75, 10_000: 0.9, 50_000: 0.9}
_STREAKS = {7: 0.5, 30: 0.7, 100: 0.85, 365: 0.95, 1000: 0.95}


@dataclass
class Landmark:
    kind: str
    title: str
    first_day: int
    last_day: int
    memorability: float
    event_id: int | None = None
    # The step of the slider from which its row shows it.
    detail: int = 0
    pinned_decks: Sequence[DeckRow] = ()

    @property
    def first(self) -> date:
        return date.fromordinal(self.first_day)

    @property
    def last(self) -> date:
        return date.fromordinal(self.last_day)


def backbone(
    learner: Learner, scale: Scale, spans: list[Span], work: Work | None, tree: DeckTree
) -> list[list[Landmark]]:
    firsts, last = [each.first for each in spans], spans[-1].last
    reach = LONGEST_REPEATED_DAYS if scale is Scale.DAYS else 0
    rows: list[list[Landmark]] = [[] for _span in spans]
    events = _events(learner, tree, spans, reach)
    for mark in (*events, *_exams(learner, firsts[0], last), *milestones(work)):
        repeats = mark.last_day - mark.first_day < reach
        for day in range(mark.first_day, (mark.last_day if repeats else mark.first_day) + 1):
            if firsts[0] <= day <= last:
                rows[bisect_right(firsts, day) - 1].append(mark)
    return [_best(row, scale) for row in rows]


def _best(marks: list[Landmark], scale: Scale) -> list[Landmark]:
    """Above the scale of days, each step of the slider makes room for one more in a row."""
    handicap = _YEARLY_HOLIDAY_HANDICAP if scale is Scale.YEARS else 0

    def rank(mark: Landmark) -> tuple[float, int]:
        worth = mark.memorability - handicap * (mark.kind == Event.Kind.HOLIDAY)
        return -worth, mark.first_day - mark.last_day

    by_title: dict[str, Landmark] = {}
    for mark in sorted(marks, key=rank):
        if len(by_title) == (MOST_IN_A_DAY if scale is Scale.DAYS else MOST_DETAIL + 1):
            break
        by_title.setdefault(mark.title.casefold(), mark)
    for place, mark in enumerate(by_title.values()):
        admitted = max(0, MOST_DETAIL - int(mark.memorability * 10))
        mark.detail = admitted if scale is Scale.DAYS else max(admitted, place)
    return list(by_title.values())


def _events(learner: Learner, tree: DeckTree, spans: list[Span], reach: int) -> Iterator[Landmark]:
    """The pinned ones, and the most memorable of each row and of the `reach` days before them."""
    pins: dict[int, list[DeckRow]] = {}
    for event_id, deck_id in learner.anchors.values_list("event", "deck"):
        if deck_id in tree.rows:
            pins.setdefault(event_id, []).append(tree.rows[deck_id])
    start = spans[0].first
    best = " UNION ALL ".join(
        _BEST_EVENTS.format(owner=learner.pk, first=first, last=last, start=start)
        for first, last in (Span(start - reach, start - 1), *spans)
    )
    events = Event.objects.filter(among("pk", [*pins, *(pk for (pk,) in fetch(best, []))]))
    columns = "kind", "title", "first_day", "last_day", "memorability", "pk"
    for row in events.order_by("pk").values_list(*columns):
        mark = Landmark(*row)
        mark.title = mark.title or str(Event())
        if row[-1] in pins:
            mark.memorability, mark.pinned_decks = 1, pins[row[-1]]
        yield mark


def _exams(learner: Learner, first: int, last: int) -> Iterator[Landmark]:
    """Those set by hand; the others are there as events."""
    from_events = learner.decisions.filter(exam__isnull=False, event__isnull=False).values("exam")
    exams = learner.exams.filter(date__range=(date.fromordinal(first), date.fromordinal(last)))
    exams = exams.filter(deck__deletion=None).exclude(pk__in=from_events)
    for exam in exams.select_related("deck", "tag"):
        yield _milestone(exam.title or _("Exam: %s") % exam, exam.date.toordinal(), 0.95)


def milestones(work: Work | None) -> Iterator[Landmark]:
    if work is None or not work.answers.any():
        return
    yield _milestone(_("First day of study"), work.first_day, 0.95)
    series: list[tuple[Floats | Ints, dict[int, float], str]] = [
        (work.answers.cumsum(), _ANSWERS, _("%s answers")),
        (work.started.cumsum(), _CARDS, _("%s cards started")),
        (np.maximum.accumulate(work.streaks), _STREAKS, _("%s-day streak")),
    ]
    for totals, rounds, title in series:
        # Of several reached on one day, only the highest is worth a line.
        reached = {int(np.searchsorted(totals, n)): n for n in rounds if n <= totals[-1]}
        for at, number in reached.items():
            yield _milestone(title % intcomma(number), work.first_day + at, rounds[number])
    studied = np.flatnonzero(work.answers)
    for before in np.flatnonzero(np.diff(studied) > LONG_BREAK_DAYS):
        back, away = int(studied[before + 1]), int(studied[before + 1] - studied[before]) - 1
        yield _milestone(_("Back after %s away") % span(away), work.first_day + back, 0.7)


def _milestone(title: str, day: int, memorability: float) -> Landmark:
    return Landmark(MILESTONE, title, day, day, memorability)
