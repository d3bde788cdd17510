from landmarks.models.anchors import Anchor, Burst, Decision
from landmarks.models.calendars import LANDMARK_FROM, Calendar, CalendarText, Event, Subscription

__all__ = [
    "LANDMARK_FROM",
    "Anchor",
    "Burst",
    "Calendar",
    "CalendarText",
    "Decision",
    "Event",
    "Subscription",
]
