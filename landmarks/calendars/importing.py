"""Calendar files, and zips of them, on the import page and under `cairn import`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards.errors import Refused
from flashcards.exchange.archive import open_archive
from flashcards.exchange.limits import check_count
from flashcards.exchange.problems import UnreadableFile
from flashcards.jobs import Steps
from flashcards.models import Learner
from flashcards.transfer.options import Options
from flashcards.transfer.pacing import Work, stage
from flashcards.transfer.readers import Incoming, Reader, register
from flashcards.transfer.report import Report
from landmarks.calendars.scoring import request_scoring, score_events
from landmarks.calendars.storing import calendar_for, horizon_at, keep_text, store_events
from landmarks.models import Calendar
from landmarks.reading.limits import MOST_BYTES, MOST_CALENDARS
from landmarks.reading.records import Reading, digest, is_calendar, one_line

_SUFFIXES = {".ics", ".ical", ".icalendar", ".ifb"}
_COUNTS = (
    gettext_noop("Events added"),
    gettext_noop("Events updated"),
    gettext_noop("Events removed"),
)
_UNCHANGED = gettext_noop("Events already here")
_UNREADABLE = gettext_noop("Skipped a calendar that could not be read")


def _named_as_one(name: str) -> bool:
    path = PurePosixPath(name)
    # macOS puts a hidden twin beside each file in a zip.
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith("._")


def holds_calendars(file: Incoming) -> bool:
    if file.entries:
        return any(map(_named_as_one, file.entries))
    return _named_as_one(file.name) or is_calendar(file.start)


def import_calendars(learner: Learner, file: Incoming, options: Options, now: datetime) -> Steps:
    report = Report(onward=("calendars", gettext_noop("Go to your calendars")))
    done: list[int] = []
    for name, content in _contents(file):
        try:
            work = _import_one(learner, name, content, now, report, done)
            yield from stage(work, 0.05, 0.8, _("Reading events"))
        except UnreadableFile as problem:
            if not file.entries:
                raise
            report.notices.add(_UNREADABLE, f"{problem} ({name})")
    if not done:
        unreadable = report.notices.get(_UNREADABLE)
        raise Refused(
            unreadable.examples[0] if unreadable else _("There are no events in this file.")
        )
    yield 0.85, _("Finding landmarks")
    score_events(learner)
    return report


def _contents(file: Incoming) -> Iterator[tuple[str, bytes]]:
    if not file.entries:
        with file.path.open("rb") as opened:
            yield file.name, opened.read(MOST_BYTES + 1)
        return
    names = list(filter(_named_as_one, file.entries))
    check_count(len(names), MOST_CALENDARS, gettext_noop("calendars"))
    with open_archive(file.path) as archive:
        for name in names:
            yield name, b"".join(archive.chunks(name, limit=MOST_BYTES))


def _import_one(
    learner: Learner, name: str, content: bytes, now: datetime, report: Report, done: list[int]
) -> Work[None]:
    from landmarks.reading.occurrences import read_in_steps
    from landmarks.reading.outline import outline_of

    outline = outline_of(content)
    if not outline.events:
        return
    reading = yield from read_in_steps(outline, learner.calendar.zone, horizon_at(now))
    title = one_line(outline.name) or one_line(PurePosixPath(name).stem) or _("Calendar")
    text = outline.as_bytes()
    with transaction.atomic():
        # The key starts with what the file calls itself, which outlasts a change of name here.
        family = digest(outline.name)[:16]
        key = _earlier_key(learner, family, reading, done) or family + digest(text)[:16]
        calendar = calendar_for(learner, Calendar.Kind.FILE, key, title)
        counts = store_events(calendar=calendar, reading=reading, now=now)
        keep_text(calendar, text)
        learner.calendars.filter(pk=calendar.pk).update(refreshed_at=now, problem="")
        # In case a later calendar of the zip ends this job.
        request_scoring(learner)
    done.append(calendar.pk)
    report.counts.update(dict(zip(_COUNTS, counts, strict=True)))
    report.counts[_UNCHANGED] += len(reading.occurrences) - counts[0] - counts[1]
    for reason, notice in reading.notices.items():
        for example in notice.examples:
            report.notices.add(reason, example)
        report.notices[reason].count += notice.count - len(notice.examples)


def _earlier_key(learner: Learner, family: str, reading: Reading, done: list[int]) -> str | None:
    """Of the upload that this is a newer export of: it has that name, and half of its events.

    A name alone would not do, since many programs call every calendar "Calendar".
    """
    series = {event.series for event in reading.occurrences} | reading.cancelled
    uploads = learner.calendars.filter(kind=Calendar.Kind.FILE, key__startswith=family)
    for calendar in uploads.exclude(pk__in=done).order_by("pk"):
        held = set(calendar.events.values_list("series", flat=True))
        if held and len(held & series) >= len(held) / 2:
            return calendar.key
    return None


register(Reader(holds_calendars, import_calendars))
