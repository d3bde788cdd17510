"""A learner's events over any span, even one beyond the years that are laid out."""

from datetime import date

from django.db.models import QuerySet

from flashcards.models import Learner
from flashcards.steps import finish
from flashcards.transfer.pacing import Work
from landmarks.calendars.rows import fields_of
from landmarks.calendars.scoring import library_of, scores
from landmarks.calendars.storing import stored_text
from landmarks.models import Calendar, Event
from landmarks.reading.records import Occurrence, Reading


def stored_between(learner: Learner, first: date | None, until: date | None) -> QuerySet[Event]:
    """Those that overlap the learner's days from `first` up to, but not including, `until`."""
    events = learner.events.all()
    if first:
        events = events.filter(last_day__gte=first.toordinal())
    return events.filter(first_day__lt=until.toordinal()) if until else events


def events_between(learner: Learner, first: date, until: date) -> list[Event]:
    """In order of time. Those beyond their calendar's horizon are not saved."""
    later: list[Occurrence] = []
    for calendar in learner.calendars.filter(horizon_day__range=(1, until.toordinal())):
        known = set(calendar.events.values_list("key", flat=True))
        later += [
            event
            for event in (finish(read_again(calendar, until)) or Reading()).occurrences
            if event.key not in known and event.last_date >= first and event.start.date() < until
        ]
    events = list(stored_between(learner, first, until))
    if later:
        library = library_of(learner, later)
        scored = scores(library.model(), library.cases)[-len(later) :]
        for event, (chance, reasons) in zip(later, scored, strict=True):
            score = {"probability": chance, "memorability": chance, "reasons": reasons}
            events.append(Event(**fields_of(event), **score))
    return sorted(events, key=lambda event: (event.start_ms, event.end_ms, event.title))


def read_again(calendar: Calendar, horizon: date) -> Work[Reading | None]:
    """From what is stored of it, if anything is."""
    from landmarks.reading.occurrences import read_in_steps
    from landmarks.reading.outline import outline_of
    from landmarks.reading.public_holidays import holidays_in

    zone = calendar.owner.calendar.zone
    if calendar.kind == Calendar.Kind.HOLIDAYS:
        return Reading(holidays_in(calendar.key, zone, horizon))
    text = stored_text(calendar)
    return (yield from read_in_steps(outline_of(text), zone, horizon)) if text else None
