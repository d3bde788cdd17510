"""Terms about how a card's study is going."""

import math
import re
from collections.abc import Callable
from typing import Any

from django.db.models import F, FloatField, Q, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import GreaterThanOrEqual, IsNull, LessThan
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.bulk import numeric_columns
from flashcards.days import DAY_MS
from flashcards.models import Flag, Phase, Review
from flashcards.search.errors import SearchError
from flashcards.search.registry import Scope, keyword
from flashcards.search.sql import among
from flashcards.study.memories import mind_of

MOST_DAYS = 36_500
_LEARNING = [Phase.LEARNING, Phase.RELEARNING]
_GRADED = (*Review.ANSWERS, Review.Kind.PRACTICE)
_BY_HAND = Q(kind__in=[Review.Kind.RESET, Review.Kind.RESCHEDULE])
_PROPERTY = re.compile(r"([a-z]+)(<=|>=|!=|=|<|>)(-?(?:\d{1,12}\.?\d{0,12}|\.\d{1,12}))(?::(\d))?")
_FLAG_NAMES = {flag.name.lower(): flag for flag in Flag} | {str(flag.value): flag for flag in Flag}

# From the lowest value that counts as equal, up to the lowest that counts as more.
type Band = tuple[float, float]


@keyword("is", "is:due", gettext_lazy("Also new, learn, review, suspended and buried"))
def in_state(scope: Scope, value: str) -> Q:
    buried = Q(buried_until_ms__gt=scope.now_ms)
    states = {
        "new": Q(phase=Phase.NEW),
        "learn": Q(phase__in=_LEARNING),
        "review": Q(phase__in=[Phase.REVIEW, Phase.RELEARNING]),
        "due": Q(due_ms__lt=scope.day_start_ms(1), suspended=False) & ~buried,
        "suspended": Q(suspended=True),
        "buried": buried,
        "buried-manually": buried,
        # Siblings are kept apart as cards are picked, never by burying them.
        "buried-sibling": Q(pk__in=[]),
    }
    if value.lower() not in states:
        raise SearchError(_("“is:” takes new, learn, review, due, suspended or buried."))
    return states[value.lower()]


@keyword("flag", "flag:red", gettext_lazy("By colour, or from 1 to 7; flag:0 has none"))
def flagged(scope: Scope, value: str) -> Q:
    if value.lower() not in _FLAG_NAMES:
        raise SearchError(_("“flag:” takes a colour, or a number from 0 to 7."))
    return Q(flag=_FLAG_NAMES[value.lower()])


@keyword("added", "added:7", gettext_lazy("Added in the last 7 days"))
def added(scope: Scope, value: str) -> Q:
    return Q(note__created_ms__gte=_since_ms(scope, value))


@keyword("edited", "edited:7", gettext_lazy("Edited in the last 7 days"))
def edited(scope: Scope, value: str) -> Q:
    return Q(note__modified_ms__gte=_since_ms(scope, value))


@keyword("introduced", "introduced:7", gettext_lazy("First answered in the last 7 days"))
def introduced(scope: Scope, value: str) -> Q:
    return Q(introduced_ms__gte=_since_ms(scope, value))


@keyword("rated", "rated:7:1", gettext_lazy("Answered in the last 7 days; :1 means with Again"))
def rated(scope: Scope, value: str) -> Q:
    days, colon, grade = value.partition(":")
    return _logged(
        scope, _answers(grade if colon else None), Q(time_ms__gte=_since_ms(scope, days))
    )


@keyword("resched", "resched:7", gettext_lazy("Reset or given a due date in the last 7 days"))
def rescheduled(scope: Scope, value: str) -> Q:
    return _logged(scope, _BY_HAND, Q(time_ms__gte=_since_ms(scope, value)))


def _answers(grade: str | None) -> Q:
    if grade is None:
        return Q(kind__in=_GRADED, grade__gt=0)
    if grade not in ("1", "2", "3", "4"):
        raise SearchError(_("A grade is a number from 1 (Again) to 4 (Easy)."))
    return Q(kind__in=_GRADED, grade=int(grade))


def _logged(scope: Scope, *conditions: Q) -> Q:
    # Read now, where the deadline can stop a search that repeats such terms.
    entries = scope.learner.reviews.filter(*conditions, card__isnull=False)
    return among("pk", entries.values_list("card", flat=True).distinct())


def _since_ms(scope: Scope, days: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", days):
        raise SearchError(_("This needs a number of days, such as 7."))
    return scope.day_start_ms(1 - min(max(int(days), 1), MOST_DAYS))


@keyword(
    "prop",
    "prop:lapses>3",
    gettext_lazy("Also due and ivl in days, reps, pos, r (recall), s (strength), d (difficulty)"),
)
def by_property(scope: Scope, value: str) -> Q:
    found = _PROPERTY.fullmatch(value.lower())
    names = [*_PROPERTIES, "rated", "resched"]
    if not found or found[1] not in names or (found[4] and found[1] != "rated"):
        raise SearchError(_("Write it like prop:reps>=5, with one of %s.") % ", ".join(names))
    name, comparison, number, grade = found.groups()
    if name in ("rated", "resched"):
        when = _compare(F("time_ms"), comparison, _day(scope, float(number)))
        return _logged(scope, _answers(grade) if name == "rated" else _BY_HAND, when)
    return _PROPERTIES[name](scope, comparison, float(number))


def _compare(column: Any, comparison: str, band: Band) -> Q:
    """False where the column is empty, so that the opposite search finds those cards."""
    column = Cast(column, FloatField())
    low, high = (Value(float(edge)) for edge in band)
    less, more = Q(LessThan(column, low)), Q(GreaterThanOrEqual(column, high))
    return Q(IsNull(column, False), _holds(comparison, less, more))


def _holds(comparison: str, less: Any, more: Any) -> Any:
    """For conditions and for arrays alike."""
    tests = {"<": less, ">": more, "<=": ~more, ">=": ~less, "!=": less | more, "=": ~less & ~more}
    return tests[comparison]


def _exactly(number: float) -> Band:
    return number, math.nextafter(number, math.inf) if number else 1e-12


def _day(scope: Scope, days_ahead: float) -> Band:
    day = int(min(max(days_ahead, -MOST_DAYS), MOST_DAYS))
    return scope.day_start_ms(day), scope.day_start_ms(day + 1)


def _column(column: Any) -> Callable[[Scope, str, float], Q]:
    return lambda scope, comparison, number: _compare(column, comparison, _exactly(number))


def _due(scope: Scope, comparison: str, days: float) -> Q:
    available = Q(suspended=False, buried_until_ms__lte=scope.now_ms)
    return available & _compare(F("due_ms"), comparison, _day(scope, days))


def _interval(scope: Scope, comparison: str, days: float) -> Q:
    """The days from the last answer to the due date, which lies in the middle of its day."""
    gap = Coalesce(F("due_ms") - F("last_review_ms"), 0)
    return _compare(gap, comparison, ((days - 0.5) * DAY_MS, (days + 0.5) * DAY_MS))


def _position(scope: Scope, comparison: str, place: float) -> Q:
    return Q(phase=Phase.NEW) & _compare(F("position"), comparison, _exactly(place))


def _ease(scope: Scope, comparison: str, ease: float) -> Q:
    """Cairn has no ease factor; this is the one that a card was imported with."""
    return _compare(KT("source__ease"), comparison, _exactly(round(ease * 1000)))


def _recall(scope: Scope, comparison: str, recall: float) -> Q:
    studied = scope.learner.cards.filter(strength__isnull=False)
    ids, strength, last_ms = numeric_columns(studied, "pk", "strength", "last_review_ms")
    delay_days = ((scope.now_ms - last_ms) / DAY_MS).clip(0)
    now = mind_of(scope.learner).model.recall(strength, delay_days)
    return among("pk", ids[_holds(comparison, now < recall, now > recall)].astype(int).tolist())


_PROPERTIES: dict[str, Callable[[Scope, str, float], Q]] = {
    "due": _due,
    "ivl": _interval,
    "reps": _column(F("reps")),
    "lapses": _column(F("lapses")),
    "pos": _position,
    "ease": _ease,
    "r": _recall,
    "s": _column(F("strength")),
    "d": _column(F("difficulty")),
}
