"""Calendars in a learner's backup."""

import zlib

import msgspec

from flashcards.exchange.backup import damaged
from flashcards.models import Learner
from flashcards.transfer.sections import Restored, Section, include, leave_out
from landmarks.calendars.refreshing import address_missing
from landmarks.calendars.rows import details_of
from landmarks.calendars.scoring import request_scoring
from landmarks.calendars.sources import request_refresh
from landmarks.calendars.storing import stored_text
from landmarks.models import Calendar, CalendarText, Event, Subscription


def _settle(learner: Learner, restored: Restored) -> None:
    if not (restored.added[Calendar] or restored.added[Event]):
        return
    added = learner.calendars.filter(pk__in=restored.added[Calendar])
    try:
        for text in learner.events.values_list("details", flat=True).distinct():
            details_of(text)
        for calendar in added:
            stored_text(calendar)
            request_refresh(calendar, fetch=False)
    except (msgspec.MsgspecError, zlib.error) as error:
        raise damaged(Event._meta.label_lower) from error
    added.filter(kind=Calendar.Kind.SUBSCRIPTION).update(problem=str(address_missing()))
    request_scoring(learner)


include(Section(Calendar, key=("kind", "key")))
include(Section(CalendarText, owner="calendar__owner", key=("calendar",)))
include(Section(Event, key=("calendar", "key"), settle=_settle))
leave_out(Subscription, because="its address is a secret, and backups get passed around")
