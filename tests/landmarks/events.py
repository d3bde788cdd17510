"""Events and calendar files for tests."""

from datetime import timedelta
from uuid import uuid4

from flashcards.days import to_ms
from landmarks.models import Calendar
from landmarks.reading.records import in_zone


def make_event(learner, title, first, days=1, **fields):
    """A row for whole days, as it is after scoring."""
    calendar, _ = learner.calendars.get_or_create(kind=Calendar.Kind.OWN, defaults={"name": title})
    zone, key = learner.calendar.zone, uuid4().hex
    usual = {
        "calendar": calendar,
        "series": key,
        "key": key,
        "start_ms": to_ms(in_zone(first, zone)),
        "end_ms": to_ms(in_zone(first + timedelta(days=days), zone)),
        "all_day": True,
        "first_day": first.toordinal(),
        "last_day": first.toordinal() + days - 1,
        "probability": 0.9,
        "memorability": 0.9,
    }
    return learner.events.create(title=title, **(usual | fields))


def vevent(uid, title, start, *lines):
    """`start` is what follows DTSTART, such as ":20240301T100000Z"."""
    body = [f"UID:{uid}", f"SUMMARY:{title}", f"DTSTART{start}", *lines]
    return "\r\n".join(["BEGIN:VEVENT", *body, "END:VEVENT"])


def ics(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""]).encode()
