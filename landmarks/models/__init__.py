from landmarks.models.calendars import LANDMARK_FROM, Calendar, CalendarText, Event, Subscription

__all__ = ["LANDMARK_FROM", "Calendar", "CalendarText", "Event", "Subscription"]
