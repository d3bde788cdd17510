"""Search terms that take a landmark's name or dates."""

import re
from contextlib import suppress
from datetime import date
from heapq import nlargest

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.days import DAY_MS
from flashcards.models import Learner
from flashcards.models.library import name_key
from flashcards.search import Scope, SearchError, keyword, term_for, unescaped, words
from flashcards.search.patterns import without_accents
from flashcards.search.registry import Meaning
from flashcards.study.decks import DeckTree
from landmarks.models import Event
from landmarks.timeline.scales import FIRST_DAY, LAST_DAY, Span

AROUND_DAYS = 7
_DATES = re.compile(r"(\d{4}-\d\d-\d\d)(?:\.\.(\d{4}-\d\d-\d\d))?")
_DATED_NAME = re.compile(r"(.+?)\s+(\d{4}(?:-\d\d){0,2})")


def around_search(event: Event) -> str:
    """The search for what was learned around exactly this occurrence."""
    return term_for("around", f"{' '.join(str(event).split())} {date.fromordinal(event.first_day)}")


def written_search(span: Span) -> str:
    first, last = map(date.fromordinal, span)
    return f"written:{first}" if first == last else f"written:{first}..{last}"


def within_search(span: Span) -> str:
    return f"after:{date.fromordinal(span.first - 1)} before:{date.fromordinal(span.last + 1)}"


def _term(name: str, example: str, explanation: object, meaning: Meaning) -> None:
    """A note type may well have a field called "Before"; it stays searchable."""

    @keyword(name, example, explanation)
    def or_field(scope: Scope, value: str) -> Q:
        try:
            return meaning(scope, unescaped(value).strip())
        except SearchError:
            if not words.fields_called(scope, name):
                raise
            return words.in_field(scope, name, value)


def _around(scope: Scope, value: str) -> Q:
    start_ms, end_ms, event = _period(scope, value)
    reach = start_ms - AROUND_DAYS * DAY_MS, end_ms + AROUND_DAYS * DAY_MS - 1
    written = scope.learner.notes.filter(created_ms__range=reach).values("pk")
    near = Q(introduced_ms__range=reach) | Q(note__in=written)
    if event is None:
        return near
    tree, pinned = DeckTree.of(scope.learner), event.anchors.values_list("deck", flat=True)
    return near | Q(deck__in=[pk for deck_id in pinned for pk in tree.under(deck_id)])


def _before(scope: Scope, value: str) -> Q:
    return _placed(scope, "lt", _period(scope, value)[0])


def _after(scope: Scope, value: str) -> Q:
    return _placed(scope, "gte", _period(scope, value)[1])


def _written(scope: Scope, value: str) -> Q:
    start_ms, end_ms, _event = _period(scope, value)
    notes = scope.learner.notes.filter(created_ms__gte=start_ms, created_ms__lt=end_ms)
    return Q(note__in=notes.values("pk"))


def _placed(scope: Scope, lookup: str, at_ms: int) -> Q:
    """By first study where there is one: a downloaded deck was written long before, by another."""
    written = Q(introduced_ms=None) & Q(**{f"note__created_ms__{lookup}": at_ms})
    return Q(**{f"introduced_ms__{lookup}": at_ms}) | written


def _period(scope: Scope, value: str) -> tuple[int, int, Event | None]:
    calendar = scope.learner.calendar
    if dates := _DATES.fullmatch(value):
        with suppress(ValueError):
            first, last = sorted(date.fromisoformat(d or dates[1]) for d in dates.groups())
            if first.toordinal() >= FIRST_DAY and last.toordinal() <= LAST_DAY:
                start_ms = calendar.start_ms
                return start_ms(first.toordinal()), start_ms(last.toordinal() + 1), None
        raise SearchError(_("That is not a date. Write it as year-month-day: 2025-03-14."))
    if not value:
        raise SearchError(_("This needs the name of an event on your timeline, or a date."))
    for event in events_named(scope.learner, value, calendar.today(scope.now), most=1):
        return event.start_ms, event.end_ms, event
    message = _("No event on your timeline is called “%s”. Put a name with spaces in quotes.")
    raise SearchError(message % value[:100])


def events_named(learner: Learner, name: str, today: int, *, most: int) -> list[Event]:
    """Best first. Any part of a title will do, and a year or date after it narrows the choice."""
    events = learner.events.all()
    readings = [(name, "")]
    if dated := _DATED_NAME.fullmatch(name):
        readings.append((dated[1], dated[2]))
        with suppress(ValueError):
            events = events.filter(first_day=date.fromisoformat(dated[2]).toordinal())
    rows = list(events.values_list("pk", "title", "first_day", "memorability"))
    titles = {title: _folded(title or str(Event())) for title in {row[1] for row in rows}}
    for text, when in readings:
        wanted = _folded(text)
        whole_words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
        ranked = [
            # The closest name; then one that has begun, the most memorable, the nearest to now.
            (
                (titles[title] == wanted, bool(whole_words.search(titles[title]))),
                (day <= today, round(memorability, 1), -abs(today - day), memorability),
                pk,
            )
            for pk, title, day, memorability in rows
            if wanted in titles[title] and date.fromordinal(day).isoformat().startswith(when)
        ]
        if ranked:
            best = [pk for *_rank, pk in nlargest(most, ranked)]
            return sorted(learner.events.filter(pk__in=best), key=lambda e: best.index(e.pk))
    return []


def _folded(text: str) -> str:
    return " ".join(without_accents(name_key(text)).replace("’", "'").split())


_term(
    "around",
    'around:"Lisbon trip"',
    gettext_lazy("Written or first studied within a week of an event on your timeline"),
    _around,
)
_term("before", "before:wedding", gettext_lazy("First studied before an event or a date"), _before)
_term("after", "after:2025-03-14", gettext_lazy("First studied after an event or a date"), _after)
_term(
    "written",
    "written:2025-03-01..2025-03-31",
    gettext_lazy("Written on these dates, or during an event"),
    _written,
)
