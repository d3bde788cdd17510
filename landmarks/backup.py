"""Calendars in a learner's backup."""

from flashcards.transfer.sections import Section, include, leave_out
from landmarks.models import Anchor, Burst, Calendar, CalendarText, Decision, Event, Subscription

include(Section(Calendar, key=("kind", "key")))
include(Section(CalendarText, owner="calendar__owner", key=("calendar",)))
include(Section(Event, key=("calendar", "key")))
leave_out(Subscription, because="its address is a secret, and backups get passed around")
include(Section(Anchor))
include(Section(Decision, key=("event", "title", "first_day")))
leave_out(Burst, because="it follows from the notes")
