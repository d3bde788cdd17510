"""One card's history, its forgetting curve, and why it is due when it is."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils.translation import gettext as _

from flashcards.charts import Chart, DateAxis, Dots, Line, PercentAxis, Rule, Table
from flashcards.days import DAY_MS, MINUTE_MS, from_ms, to_ms
from flashcards.leitner import box_of
from flashcards.memory import Grade, RecallModel
from flashcards.memory.log import Floats
from flashcards.models import Card, Learner, Phase, Review
from flashcards.stats.figures import day_text
from flashcards.stats.scope import Scope
from flashcards.study.exams import coming_exams, coverage_of
from flashcards.study.history import load_history
from flashcards.study.memories import mind_of, recall_now
from flashcards.templatetags.cairn import percent, span

Kind = Review.Kind
# Recall falls fastest at first, so the curve's points crowd towards each answer.
_ALONG_INTERVAL = np.linspace(0, 1, 16) ** 2


@dataclass(frozen=True)
class Event:
    at: datetime
    what: str
    forgotten: bool
    seconds: float | None
    # The gap that it set until the card was next due, in days.
    interval: float | None


@dataclass(frozen=True)
class CardStory:
    recall: float | None
    box: int | None
    why_due: str
    curve: Chart | None
    # Latest first.
    events: list[Event]


def story_of(*, learner: Learner, card: Card, now: datetime) -> CardStory:
    model, now_ms = mind_of(learner).model, to_ms(now)
    entries = list(card.log.standing().order_by("time_ms", "pk"))
    return CardStory(
        recall=recall_now(model, card, now_ms),
        box=None if card.strength is None else int(box_of(card.strength)),
        why_due=_why_due(learner, model, card, entries, now_ms),
        curve=_curve(learner, model, card, now_ms),
        events=[_event(learner, entry) for entry in reversed(entries)],
    )


def _why_due(
    learner: Learner, model: RecallModel, card: Card, entries: list[Review], now_ms: int
) -> str:
    calendar = learner.calendar
    if card.suspended:
        return _("This card is suspended, so it will not come up until you bring it back.")
    if card.buried_until_ms > now_ms:
        return _("You buried this card until %s.") % day_text(calendar.day_of(card.buried_until_ms))
    if card.due_ms is None:
        return _("This card is new. It comes up in its turn, when your minutes have room for it.")
    if card.phase != Phase.REVIEW:
        reason = (
            _("You forgot this card last time, so it comes back %s for another try.")
            if card.phase == Phase.RELEARNING
            else _("You are still learning this card, so it comes back %s.")
        )
        wait_ms = card.due_ms - now_ms
        soon = _("in %s") % span(wait_ms / DAY_MS) if wait_ms > MINUTE_MS else _("when you study")
        return reason % soon
    day, today = calendar.day_of(card.due_ms), calendar.day_of(now_ms)
    when = _("It was due on %s") if day < today else _("It is due on %s")
    facts = {
        "due": _("It is due today") if day == today else when % day_text(day),
        "recall": percent(recall_now(model, card, card.due_ms)),
        "target": percent(Scope(learner, card.deck).recall_target),
    }
    return _reason_for_date(learner, card, entries, day, today) % facts


def _reason_for_date(
    learner: Learner, card: Card, entries: list[Review], day: int, today: int
) -> str:
    setter = next((entry.kind for entry in reversed(entries) if entry.next_phase is not None), None)
    if setter == Kind.IMPORTED:
        return _("%(due)s, the date that it was imported with. After that, your plan takes over.")
    if setter == Kind.RESCHEDULE or card.last_review_ms is None:
        return _("%(due)s because you chose that date.")
    if coverage_of(learner, coming_exams(learner, today)).days([card]).get(card.pk, 0) > day:
        return _("%(due)s, with your recall at about %(recall)s, to be fresh for your exam.")
    if day - learner.calendar.day_of(card.last_review_ms) >= learner.max_interval_days:
        return _("%(due)s because that is the longest that you let a card wait.")
    if setter == Kind.REPLAN:
        return _(
            "%(due)s, with your recall at about %(recall)s. Your plan moved it there to fit your "
            "minutes, your days off and your target of %(target)s."
        )
    return _(
        "%(due)s, as your recall of it falls to about %(recall)s. Reviewing around then takes the "
        "least time for your target of %(target)s."
    )


def _curve(learner: Learner, model: RecallModel, card: Card, now_ms: int) -> Chart | None:
    if card.strength is None or card.due_ms is None:
        return None
    history = load_history(card.log.standing(), learner.cards.filter(pk=card.pk))
    if not len(history):
        return None
    strength = model.replay(history, rows=True).strength_after.copy()
    # The card's own log lacks the learner's usual answer time, which its stored strength has.
    strength[-1] = card.strength
    starts_ms = history.time_ms
    now_ms = max(now_ms, int(starts_ms[-1]))
    end_ms = max(card.due_ms, now_ms)
    end_ms += max(DAY_MS // 2, (end_ms - int(starts_ms[0])) // 10)

    gaps_ms = np.diff(starts_ms, append=now_ms)[:, None] * _ALONG_INTERVAL
    past = np.where(
        strength[:, None] > 0, model.recall(strength[:, None], gaps_ms / DAY_MS), np.nan
    )
    ahead_ms = now_ms + (end_ms - now_ms) * _ALONG_INTERVAL
    ahead = model.recall(card.strength, (ahead_ms - starts_ms[-1]) / DAY_MS)
    at_answer = np.append(np.nan, past[:-1, -1])
    today = learner.calendar.day_of(now_ms)

    def days(instants_ms: object) -> Floats:
        return (
            today
            + (np.asarray(instants_ms, np.float64) - learner.calendar.start_ms(today)) / DAY_MS
        )

    passed, forgot = history.grade > Grade.AGAIN, history.grade == Grade.AGAIN
    answers = [
        Dots(_("Remembered"), days(starts_ms[passed]), at_answer[passed]),
        Dots(_("Forgot"), days(starts_ms[forgot]), at_answer[forgot], tone="danger"),
    ]
    rows = [
        [day_text(int(days(at_ms))), percent(recall), _("Remembered") if grade > 1 else _("Forgot")]
        for at_ms, recall, grade in zip(starts_ms, at_answer, history.grade, strict=True)
        if grade and recall > 0
    ]
    rows.append([day_text(today), percent(ahead[0]), _("Now")])
    summary = _("After the last answer, recall takes about %s to fall to 90%%.")
    return Chart(
        title=_("Forgetting curve"),
        summary=summary % span(float(model.delay_for(card.strength, 0.9))),
        x=DateAxis(),
        y=PercentAxis(),
        series=[
            Line(_("Estimated recall"), days(starts_ms[:, None] + gaps_ms).ravel(), past.ravel()),
            Line(_("If left alone"), days(ahead_ms), ahead, dashed=True),
            *(dots for dots in answers if np.isfinite(dots.ys).any()),
        ],
        rules=[] if card.suspended else [Rule(_("Due"), x=float(days(card.due_ms)), tone="warn")],
        table=Table([_("Date"), _("Estimated recall"), _("What")], rows),
    )


def _event(learner: Learner, entry: Review) -> Event:
    grade = ["", _("Again"), _("Hard"), _("Good"), _("Easy")][entry.grade]
    names: dict[int, str] = {
        Kind.SPRINT: _("%s, in a sprint") % grade,
        Kind.PRACTICE: _("%s, in practice") % grade,
        Kind.RESET: _("Made new again"),
        Kind.RESCHEDULE: _("Date set by hand"),
        Kind.IMPORTED: _("Imported"),
        Kind.REPLAN: _("Moved by the plan"),
    }
    return Event(
        at=from_ms(entry.time_ms),
        what=names.get(entry.kind, grade),
        forgotten=entry.grade == Grade.AGAIN,
        seconds=entry.duration_ms / 1000 if entry.duration_ms else None,
        interval=_interval_days(learner, entry),
    )


def _interval_days(learner: Learner, entry: Review) -> float | None:
    if entry.due_ms is None:
        # Anki writes seconds as a negative number.
        source = entry.source_interval or 0
        return (source if source > 0 else -1000 * source / DAY_MS) or None
    if entry.next_phase == Phase.REVIEW:
        days = learner.calendar.day_of(entry.due_ms) - learner.calendar.day_of(entry.time_ms)
        return days if days > 0 else None
    return max(0, entry.due_ms - entry.time_ms) / DAY_MS or None
