"""Limits on calendars, all far above real use. docs/calendars.md states them."""

from flashcards.exchange.limits import MB

MOST_BYTES = 50 * MB
MOST_EVENTS = 100_000
MOST_EVENTS_IN_ALL = 200_000
MOST_CALENDARS = 100
