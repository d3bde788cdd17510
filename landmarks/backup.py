"""Calendars in a learner's backup."""

from flashcards.transfer.sections import Section, include, leave_out
from landmarks.models import Calendar, CalendarText, Event, Subscription

include(Section(Calendar, key=("kind", "key")))
include(Section(CalendarText, owner="calendar__owner", key=("calendar",)))
include(Section(Event, key=("calendar", "key")))
leave_out(Subscription, because="its address is a secret, and backups get passed around")
