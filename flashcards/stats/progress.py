"""The numbers of the progress page and of its API."""

import math
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _

from flashcards.days import DAY_MS, to_ms
from flashcards.leitner import BOXES, box_of
from flashcards.memory.log import Bools, Floats, Ints
from flashcards.models import Learner
from flashcards.stats import tallies
from flashcards.stats.outlook import FORECAST_DAYS, Outlook, outlook_of
from flashcards.stats.sampling import ends_ms, sample_days
from flashcards.stats.scope import Members, Scope
from flashcards.stats.summaries import Reading, read_log
from flashcards.stats.summary import choose
from flashcards.stats.tallies import Activity, seen_and_known
from flashcards.stats.traces import Traces, joined
from flashcards.stats.weak_tags import WeakTag, weakest_tags

MOST_SPANS = 31


class Period(models.TextChoices):
    MONTH = "month", _("Month")
    QUARTER = "quarter", _("3 months")
    YEAR = "year", _("Year")
    ALL = "all", _("All")


_DAYS = {Period.MONTH: 30, Period.QUARTER: 91, Period.YEAR: 365, Period.ALL: date.max.toordinal()}


@dataclass(frozen=True)
class Knowledge:
    """At the end of each of `days`; the last is today, as it is now."""

    days: Ints
    seen: Floats
    # The number of cards that the learner would be expected to recall.
    known: Floats

    @property
    def recall(self) -> Floats:
        return self.known / np.where(self.seen > 0, self.seen, np.nan)


@dataclass(frozen=True)
class Work:
    """By day, from the first answer until today."""

    first_day: int
    answers: Floats
    seconds: Floats
    # Cards answered for the first time.
    started: Floats
    # The days in a row studied by then.
    streaks: Ints

    @property
    def streak(self) -> int:
        return int(self.streaks[-1])

    @property
    def longest_streak(self) -> int:
        return int(self.streaks.max())


@dataclass(frozen=True)
class Passes:
    """For equal spans of days, each named by its last. The earliest may be shorter."""

    days: Ints
    reviews: Floats
    passes: Floats

    @property
    def rate(self) -> float | None:
        return float(self.passes.sum() / self.reviews.sum()) if self.reviews.any() else None


@dataclass(frozen=True)
class Flow:
    """By box: its cards now, and the answers in the period that moved one out of it."""

    cards: Ints
    rose: Floats
    fell: Floats
    arrived: int


@dataclass(frozen=True)
class Progress:
    first_day: int
    today: int
    answers: int
    minutes: float
    knowledge: Knowledge
    work: Work
    passes: Passes
    flow: Flow
    outlook: Outlook
    weakest_tags: list[WeakTag]

    @property
    def is_empty(self) -> bool:
        return not (self.work.answers.any() or self.knowledge.seen.any())


def progress_of(*, scope: Scope, period: Period, now: datetime) -> Progress:
    """Raises `NotReady` while the worker reads a long log."""
    calendar = scope.learner.calendar
    today = calendar.today(now)
    reading = read_log(scope.learner, now)
    summary, model = reading.summary, reading.summary.model
    members = scope.members(due_before_ms=calendar.start_ms(today + FORECAST_DAYS))

    unchanged = reading.unchanged()
    worked, studied = (chosen & unchanged for chosen in choose(summary.traces, members))
    fresh = reading.fresh_traces(members)
    activity = _activity(reading, worked, fresh, today)
    work = _work(activity, today, reading.itinerary.days_cut_short())
    first_day = max(today - _DAYS[period] + 1, work.first_day)

    fresh = fresh[choose(fresh, members)[1]]
    cards = joined(summary.traces.cards.take(np.flatnonzero(studied)), fresh.cards)
    recall = model.recall(cards["strength"], np.maximum(to_ms(now) - cards["last_ms"], 0) / DAY_MS)
    days = sample_days(first_day, today)
    instants_ms = ends_ms(calendar, days)
    past = summary.recall_of(studied, instants_ms) + seen_and_known(model, fresh, instants_ms)
    seen, known = np.vstack([past, [len(cards), recall.sum()]]).clip(min=0).T

    totals = activity.since(first_day)
    in_boxes = np.bincount(box_of(cards["strength"]), minlength=BOXES + 1)
    rose, fell = totals[tallies.ROSE], totals[tallies.FELL]
    return Progress(
        first_day=first_day,
        today=today,
        answers=round(totals[tallies.ANSWERS]),
        minutes=max(0, round(totals[tallies.SECONDS], 3)) / 60,
        knowledge=Knowledge(np.append(days, today), seen, known),
        work=work,
        passes=_passes(activity, first_day, today),
        flow=Flow(in_boxes[1:], rose[1:], fell[1:], arrived=round(rose[0])),
        outlook=outlook_of(scope, model, members.due_ms, today),
        weakest_tags=weakest_tags(scope, reading, cards, recall),
    )


def work_of(learner: Learner, now: datetime) -> Work:
    """All of the learner's study. Raises `NotReady` while the worker reads a long log."""
    today, reading, none = learner.calendar.today(now), read_log(learner, now), np.zeros(0, int)
    fresh = reading.fresh_traces(Members(worked=None, studied=none, due_ms=none))
    activity = _activity(reading, reading.unchanged(), fresh, today)
    return _work(activity, today, reading.itinerary.days_cut_short())


def _activity(reading: Reading, worked: Bools, fresh: Traces, today: int) -> Activity:
    activity = reading.summary.activity_of(worked) + Activity.of(fresh)
    # After a move west, the latest answers can lie in what is now tomorrow.
    return Activity(np.minimum(activity.days, today), activity.table)


def _work(activity: Activity, today: int, excused_days: set[int]) -> Work:
    earliest = int(activity.days.min(initial=today))
    answers = activity.by_day(tallies.ANSWERS, earliest, today)
    first = earliest + int(np.argmax(answers > 0)) if answers.any() else today
    answers = answers[first - earliest :]
    seconds = activity.by_day(tallies.SECONDS, first, today).round(3).clip(min=0)
    # Today can break no streak before it is over.
    excused = np.isin(np.arange(first, today + 1), [today, *excused_days])
    studied = (answers > 0).cumsum()
    streaks = studied - np.maximum.accumulate(studied * ((answers == 0) & ~excused))
    return Work(first, answers, seconds, activity.by_day(tallies.ROSE.start, first, today), streaks)


def _passes(activity: Activity, first_day: int, today: int) -> Passes:
    days = today - first_day + 1
    span = 1 if days <= MOST_SPANS else 7 * math.ceil(days / MOST_SPANS / 7)
    ends = np.arange(today, first_day - 1, -span)[::-1]
    starts = np.maximum(ends - span + 1 - first_day, 0)
    reviews, passes = (
        np.add.reduceat(activity.by_day(column, first_day, today), starts)
        for column in (tallies.REVIEWS, tallies.PASSES)
    )
    return Passes(ends, reviews, passes)
