"""Making a calendar's rows match what was read, while each event keeps its row."""

import zlib
from collections import defaultdict
from datetime import date, datetime
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from flashcards.bulk import chunks, insert_rows, update_rows
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.models import Learner
from landmarks.calendars.rows import COLUMNS, row_of
from landmarks.models import Calendar, CalendarText, Event
from landmarks.reading.limits import MOST_BYTES, MOST_CALENDARS, MOST_EVENTS_IN_ALL
from landmarks.reading.records import Reading
from landmarks.signals import events_changed

_YEARS_AHEAD = 3
_UNSCORED = {"probability": 0.0, "memorability": 0.0, "reasons": ""}


def horizon_at(now: datetime) -> date:
    """Repeats are laid out for this year and the next two."""
    return date(now.year + _YEARS_AHEAD, 1, 1)


def calendar_for(learner: Learner, kind: str, key: str, name: str) -> Calendar:
    """The one that is there, or a new one. Call it in a transaction."""
    learner.lock()
    if found := learner.calendars.filter(kind=kind, key=key).first():
        return found
    if learner.calendars.count() >= MOST_CALENDARS:
        raise Refused(_("You can have at most %d calendars. Remove one first.") % MOST_CALENDARS)
    return learner.calendars.create(kind=kind, key=key, name=name[:200])


def check_room(learner: Learner, more: int) -> None:
    if more > 0 and learner.events.count() + more > MOST_EVENTS_IN_ALL:
        limit = f"{MOST_EVENTS_IN_ALL:,}"
        raise Refused(_("Your calendars can hold at most %s events in all.") % limit)


def stored_text(calendar: Calendar) -> bytes | None:
    text = CalendarText.objects.filter(calendar=calendar).first()
    return zlib.decompressobj().decompress(text.compressed, MOST_BYTES) if text else None


def keep_text(calendar: Calendar, text: bytes) -> None:
    compressed = zlib.compress(text)
    CalendarText.objects.update_or_create(calendar=calendar, defaults={"compressed": compressed})


@transaction.atomic
def store_events(*, calendar: Calendar, reading: Reading, now: datetime) -> tuple[int, int, int]:
    """Says how many events were added, changed and removed. New ones have yet to be scored."""
    learner = calendar.owner
    learner.lock()
    laid_out = {"time_zone": learner.time_zone, "horizon_day": horizon_at(now).toordinal()}
    if not learner.calendars.filter(pk=calendar.pk).update(**laid_out):
        raise Refused(_("This calendar has been removed."))
    before = {row.key: row for row in calendar.events.values_list(*COLUMNS, "pk", named=True)}
    matched, added, gone = _match(before, reading)
    changed = [(*row, old.pk) for row, old in matched if row != old[:-1]]
    removed = _unwanted(calendar, gone, reading.cancelled, now)
    check_room(learner, len(added) - len(removed))

    for ids in chunks(removed):
        calendar.events.filter(pk__in=ids).delete()
    update_rows(Event, COLUMNS, changed)
    fixed = {"owner_id": learner.pk, "calendar_id": calendar.pk, **_UNSCORED}
    insert_rows(Event, [*COLUMNS, *fixed], ((*row, *fixed.values()) for row in added))
    if added or changed or removed:
        events_changed.send(Event, learner=learner)
    return len(added), len(changed), len(removed)


def _match(before: dict[str, Any], reading: Reading) -> tuple[list[Any], list[Any], list[Any]]:
    """Pairs of a new row and its old one, new rows with none, and old rows left over."""
    rows = [(row_of(event), event, before.pop(event.key, None)) for event in reading.occurrences]
    # Some feeds make up new UIDs each time, and editing "this and later" starts a new series.
    alike = defaultdict(list)
    for old in before.values():
        alike[old.title, old.first_day].append(old)
    matched, added = [], []
    for row, event, old in rows:
        if not old and (same := alike.get((event.title, event.start.toordinal()))):
            old = before.pop(same.pop(0).key)
        if old:
            matched.append((row, old))
        else:
            added.append(row)
    return matched, added, list(before.values())


def _unwanted(calendar: Calendar, gone: list[Any], cancelled: set[str], now: datetime) -> list[int]:
    """Feeds let old events go. Those that the learner has made something of stay here."""
    if not gone:
        return []
    used = Q(label=True)
    for relation in Event._meta.related_objects:
        used |= Q(**{f"{relation.name}__isnull": False})
    kept = set(calendar.events.filter(used, end_ms__lt=to_ms(now)).values_list("key", flat=True))
    kept -= cancelled
    return [row.pk for row in gone if row.key not in kept]
