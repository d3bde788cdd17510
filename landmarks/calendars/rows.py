"""Between the rows of `Event` and the records that the cores work on."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from functools import lru_cache
from typing import Any

import msgspec

from flashcards.days import from_ms, to_ms
from landmarks.memorability.features import subject_for
from landmarks.models import Event
from landmarks.reading.records import Details, Occurrence

COLUMNS = (
    *("series", "key", "title", "start_ms", "end_ms", "all_day", "location", "details", "kind"),
    *("first_day", "last_day", "recurring", "subject"),
)


def row_of(event: Occurrence) -> tuple[Any, ...]:
    """Its values for `COLUMNS`."""
    return (
        *(event.series, event.key, event.title, to_ms(event.start), to_ms(event.end)),
        *(event.all_day, event.location, msgspec.json.encode(event.details).decode()),
        (Event.Kind.HOLIDAY if event.holiday else Event.Kind.EVENT).value,
        *(event.start.toordinal(), event.last_date.toordinal()),
        event.details.frequency != "once",
        subject_for(event),
    )


def fields_of(event: Occurrence) -> dict[str, Any]:
    return dict(zip(COLUMNS, row_of(event), strict=True))


def occurrences_of(rows: Iterable[Any], zone: tzinfo) -> Iterator[Occurrence]:
    """From events, or from named rows that have `COLUMNS`."""
    for row in rows:
        yield Occurrence(
            series=row.series,
            key=row.key,
            title=row.title,
            start=from_ms(row.start_ms).astimezone(zone),
            end=from_ms(row.end_ms).astimezone(zone),
            all_day=row.all_day,
            location=row.location,
            details=details_of(row.details),
            holiday=row.kind == Event.Kind.HOLIDAY,
        )


@lru_cache(maxsize=1000)
def details_of(text: str) -> Details:
    return msgspec.json.decode(text, type=Details)
