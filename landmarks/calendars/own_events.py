"""Events that the learner adds by hand."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import Learner
from landmarks.calendars.rows import fields_of, occurrences_of
from landmarks.calendars.scoring import request_scoring, scores
from landmarks.calendars.storing import calendar_for, check_room
from landmarks.memorability.features import describe
from landmarks.memorability.network import seed_network
from landmarks.memorability.personal import Model
from landmarks.models import Calendar, Event
from landmarks.reading.records import Occurrence, in_zone, one_line
from landmarks.signals import events_changed

YEARS = range(1900, 2200)


@transaction.atomic
def save_event(
    *,
    learner: Learner,
    title: str,
    start: date,
    end: date | None = None,
    location: str = "",
    event_id: int | None = None,
) -> Event:
    """Dates give whole days with `end` the last of them. Times give an hour if there is no end."""
    calendar = calendar_for(learner, Calendar.Kind.OWN, "", _("Added by hand"))
    if event_id is None:
        check_room(learner, 1)
        event = Event(owner=learner, calendar=calendar, key=uuid4().hex)
    else:
        event = _own_event(learner, event_id)
    if not one_line(title):
        raise Refused(_("Give the event a title."))
    begins, ends = _span(learner, start, end)
    all_day = not isinstance(start, datetime)
    occurrence = Occurrence(
        event.key, event.key, one_line(title), begins, ends, all_day, one_line(location)
    )
    for name, value in fields_of(occurrence).items():
        setattr(event, name, value)
    # A first guess from the event alone, until the job has set it among the others.
    ((event.probability, event.reasons),) = scores(Model(seed_network()), describe([occurrence]))
    if event.label is None:
        event.memorability = event.probability
    event.save()
    _changed(learner)
    return event


@transaction.atomic
def remove_event(*, learner: Learner, event_id: int) -> None:
    learner.lock()
    _own_event(learner, event_id).delete()
    _changed(learner)


def in_present_zone(calendar: Calendar) -> list[Occurrence]:
    """Whole days keep their dates when the learner moves, and other events their instants."""
    zone, events = calendar.owner.calendar.zone, list(calendar.events.all())
    return [
        replace(
            occurrence,
            start=in_zone(date.fromordinal(event.first_day), zone),
            end=in_zone(date.fromordinal(event.last_day + 1), zone),
        )
        if event.all_day
        else occurrence
        for event, occurrence in zip(events, occurrences_of(events, zone), strict=True)
    ]


def _own_event(learner: Learner, event_id: int) -> Event:
    event = learner.events.select_related("calendar").get(pk=event_id)
    if event.calendar.kind != Calendar.Kind.OWN:
        raise Refused(_("This event comes from “%s”, so change it there.") % event.calendar)
    return event


def _span(learner: Learner, start: date, end: date | None) -> tuple[datetime, datetime]:
    if start.year not in YEARS or (end or start).year not in YEARS:
        limits = {"first": YEARS[0], "last": YEARS[-1]}
        raise Refused(_("Choose a year from %(first)d to %(last)d.") % limits)
    zone = learner.calendar.zone
    if in_zone(end or start, zone) < in_zone(start, zone):
        raise Refused(_("It cannot end before it starts."))
    if isinstance(start, datetime):
        return in_zone(start, zone), in_zone(end or start + timedelta(hours=1), zone)
    return in_zone(start, zone), in_zone((end or start) + timedelta(days=1), zone)


def _changed(learner: Learner) -> None:
    request_scoring(learner)
    events_changed.send(Event, learner=learner)
