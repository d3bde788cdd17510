"""iCalendar files and public holidays, as plain occurrences. No Django."""
