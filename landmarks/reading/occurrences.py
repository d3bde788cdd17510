"""Laying a calendar out as the occurrences that take place."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from time import thread_time
from typing import Any

import recurring_ical_events

from flashcards.exchange.limits import check_count
from flashcards.exchange.problems import Notices, UnreadableFile, gettext_noop
from landmarks.reading.entries import BAD_RULE, BAD_VALUE, Entry
from landmarks.reading.limits import MOST_EVENTS
from landmarks.reading.outline import Outline, value_of
from landmarks.reading.records import (
    FIRST_DATE,
    LAST_DATE,
    Details,
    Occurrence,
    Reading,
    digest,
    in_zone,
)
from landmarks.reading.zones import Zones

NO_START = gettext_noop("Skipped an event whose date could not be read")
SAME_UID = gettext_noop("Kept the latest version of an event that is in the file twice")

# Apple starts a birthday with no year in 1604.
REPEATS_FROM = date(1970, 1, 1)
MOST_SECONDS = 90
_PER_STEP = 500


class _Dated(recurring_ical_events.Occurrence):
    def __init__(self, entry: Entry, start: date | None = None, end: date | None = None) -> None:
        super().__init__(entry, start, end)
        self.entry = entry


class _Series(recurring_ical_events.Series):
    def occurrence(self, adapter: Any, start: Any = None, end: Any = None) -> _Dated:
        return _Dated(adapter, start, end)


def read_in_steps(outline: Outline, zone: tzinfo, horizon: date) -> Generator[float, None, Reading]:
    """Yields the share done. Repeats go up to `horizon`; single events have no limit."""
    into = Reading()
    zones = Zones(outline)
    by_uid: defaultdict[str, list[Entry]] = defaultdict(list)
    for lines, share in _paced(outline.events):
        try:
            entry = Entry(lines, zones, horizon, into.notices)
            by_uid[entry.uid].append(entry)
        except BAD_VALUE:
            into.notices.add(NO_START, value_of(lines, "SUMMARY"))
        if share:
            yield share / 2
    for entries, share in _paced(list(by_uid.values())):
        try:
            _add_series(entries, zone, horizon, into)
        except BAD_VALUE:
            into.notices.add(NO_START, entries[0].title)
        check_count(len(into.occurrences) + len(into.cancelled), MOST_EVENTS, "events")
        if share:
            yield (1 + share) / 2
    if NO_START in into.notices and not into.occurrences:
        raise UnreadableFile(gettext_noop("No event in this calendar has a date that can be read."))
    return into


def _paced(items: list[Any]) -> Iterator[tuple[Any, float]]:
    """Each item, now and then with the share done, for as long as any real calendar takes."""
    spent = 0.0
    for done, item in enumerate(items, 1):
        started = thread_time()
        yield item, 0 if done % _PER_STEP else done / len(items)
        # A step's pause holds other jobs' work, which is not this calendar's doing.
        spent += thread_time() - started if done % _PER_STEP else 0
        if spent > MOST_SECONDS:
            raise UnreadableFile(gettext_noop("This calendar’s repeats take too long to work out."))


def _add_series(entries: list[Entry], zone: tzinfo, horizon: date, into: Reading) -> None:
    originals = [entry for entry in entries if entry.replaces is None]
    core = max(originals or entries, key=lambda entry: entry.sequence)
    if len({(entry.title, entry.start) for entry in originals}) > 1:
        into.notices.add(SAME_UID, core.title)
    dates = _dates(entries, core, horizon, into.notices)
    repeats = len(dates) > 1 or bool(core.rrules or core.replaces)
    frequency = "monthly" if core.frequency == "once" and len(dates) > 1 else core.frequency

    series = digest(core.uid)
    details: dict[Entry, Details] = {}
    on_day: Counter[date] = Counter()
    for first_planned, dated in sorted(((_planned(d, core), d) for d in dates), key=lambda p: p[0]):
        entry, day = dated.entry, first_planned.date()
        # By its date, so that it is the same occurrence when the whole series changes its hour.
        on_day[day] += 1
        key = digest(core.uid, day, on_day[day]) if repeats else series
        if entry.cancelled:
            into.cancelled.add(key)
            continue
        if entry not in details:
            details[entry] = entry.details(frequency)
        start, end, all_day = _span(dated, zone)
        into.occurrences.append(
            Occurrence(
                series, key, entry.title, start, end, all_day, entry.location, details[entry]
            )
        )


def _dates(entries: list[Entry], core: Entry, horizon: date, notices: Notices) -> list[Any]:
    if len(entries) == 1 and not core.has_recurrence_rules():  # type: ignore[no-untyped-call]
        return [_Dated(core)]
    span = (REPEATS_FROM, horizon) if any(e.rrules for e in entries) else (FIRST_DATE, LAST_DATE)
    try:
        return list(_Series(entries).between(*span))
    except BAD_VALUE:
        notices.add(BAD_RULE, core.title)
        return [_Dated(entry) for entry in entries if entry is core or entry.replaces]


def _planned(dated: _Dated, core: Entry) -> datetime:
    """Where the rule put it before any move, on the series' own clock."""
    entry = dated.entry
    moved_alone = entry.replaces and not entry.this_and_future
    moment = entry.replaces if moved_alone else dated.start - entry.move_recurrences_by
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())  # type: ignore[arg-type]
    clock = getattr(core.start, "tzinfo", None)
    return (moment.astimezone(clock) if clock and moment.tzinfo else moment).replace(tzinfo=None)


def _span(dated: _Dated, zone: tzinfo) -> tuple[datetime, datetime, bool]:
    start: date = dated.start
    end: Any = dated.end
    if isinstance(start, datetime) and dated.entry.whole_days and start.time() == time():
        start, end = start.date(), end.date()
    all_day = not isinstance(start, datetime)
    if all_day:
        end = max(end, start + timedelta(days=1))
    if not FIRST_DATE.year <= start.year < LAST_DATE.year:
        raise ValueError(start)
    begins = in_zone(start, zone)
    ends = in_zone(end if end.year < LAST_DATE.year else LAST_DATE, zone)
    return begins, max(begins, ends, key=datetime.timestamp), all_day
