"""Use cases for calendars, events and labels."""
