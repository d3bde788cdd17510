"""Cutting iCalendar text into the few lines that Cairn reads.

icalendar's own file parser gives up on a whole file over one bad line, and keeps time zones in a
cache that the process shares. So it is given single lines, and never a file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import chardet
from icalendar.parser import Contentline

from flashcards.exchange.limits import MB, check_count
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from landmarks.reading.limits import MOST_BYTES, MOST_EVENTS
from landmarks.reading.records import is_calendar

_LONGEST_LINE = 200_000
_DEEPEST = 20

_HEADER = {"X-WR-CALNAME", "NAME", "X-WR-TIMEZONE"}
_ZONE = {"TZID", "DTSTART", "RRULE", "RDATE", "TZOFFSETFROM", "TZOFFSETTO"}
_EVENT = {
    *("UID", "SEQUENCE", "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE"),
    *("RECURRENCE-ID", "SUMMARY", "LOCATION", "STATUS", "TRANSP", "ORGANIZER", "ATTENDEE"),
    *("X-MICROSOFT-CDO-BUSYSTATUS", "X-MICROSOFT-CDO-ALLDAYEVENT"),
}
_OBSERVANCES = ("STANDARD", "DAYLIGHT")
_NAME = re.compile(r"[A-Za-z0-9-]+(?=[;:])")
_FOLD = re.compile(rb"(?:\r\n|\r|\n)[ \t]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]")


@dataclass
class Outline:
    """One calendar, without its descriptions, attachments, alarms and to-dos."""

    header: list[str] = field(default_factory=list)
    zones: list[list[str]] = field(default_factory=list)
    events: list[list[str]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return value_of(self.header, "X-WR-CALNAME") or value_of(self.header, "NAME")

    def as_bytes(self) -> bytes:
        lines = ["BEGIN:VCALENDAR", *self.header]
        for name, blocks in (("VTIMEZONE", self.zones), ("VEVENT", self.events)):
            for block in blocks:
                lines += [f"BEGIN:{name}", *block, f"END:{name}"]
        return "\n".join([*lines, "END:VCALENDAR"]).encode()


def name_of(line: str) -> str:
    found = _NAME.match(line)
    return found[0].upper() if found else ""


def value_of(lines: list[str], name: str) -> str:
    for line in lines:
        if name_of(line) == name:
            try:
                return Contentline(line).parts()[2].strip()
            except ValueError:
                return line.rpartition(":")[2].strip()
    return ""


def outline_of(content: bytes) -> Outline:
    """Several calendars in one file count as one."""
    check_count(len(content) // MB, MOST_BYTES // MB - 1, gettext_noop("MB"))
    if not is_calendar(content[:4096]):
        raise UnreadableFile(gettext_noop("This is not a calendar in iCalendar (.ics) format."))
    outline = Outline()
    inside: list[str] = []
    for line in _lines(content):
        name = name_of(line)
        if name == "BEGIN":
            _begin(line[6:].strip().upper(), inside, outline)
        elif name == "END":
            _end(line[4:].strip().upper(), inside, outline)
        elif inside:
            _keep(name, line, inside, outline)
    if inside:
        raise UnreadableFile(
            gettext_noop("This calendar stops in the middle. The download may have been cut short.")
        )
    return outline


def _lines(content: bytes) -> Iterator[str]:
    if b"\0" in content[:4]:
        content = content.decode(_encoding(content), errors="replace").encode()
    # Unfolded before it is decoded, because a fold may split a character.
    lines = [line[:_LONGEST_LINE] for line in _FOLD.sub(b"", content).splitlines() if line]
    # Line by line, since a feed in UTF-8 may hold a few titles that were pasted in as they came.
    odd = {line for line in lines if line.decode(errors="ignore").encode() != line}
    other = _encoding(b" ".join(sorted(line.partition(b":")[2] for line in odd))) if odd else ""
    for line in lines:
        text = line.decode(other if line in odd else "utf-8", errors="replace")
        yield _CONTROLS.sub("", text).rstrip()


def _encoding(content: bytes) -> str:
    found = chardet.detect(
        content, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return found["encoding"] or "utf-8"


def _begin(component: str, inside: list[str], outline: Outline) -> None:
    if component in ("VEVENT", "VTIMEZONE"):
        # Neither can be inside anything but the calendar, so a missing END stops here.
        del inside[1:]
        blocks = outline.events if component == "VEVENT" else outline.zones
        blocks.append([])
        check_count(len(blocks), MOST_EVENTS, gettext_noop("events"))
    elif component == "VCALENDAR":
        inside.clear()
    elif component in _OBSERVANCES and "VTIMEZONE" in inside:
        outline.zones[-1].append(f"BEGIN:{component}")
    inside.append(component)
    check_count(len(inside), _DEEPEST, gettext_noop("parts inside one another"))


def _end(component: str, inside: list[str], outline: Outline) -> None:
    if component in _OBSERVANCES and "VTIMEZONE" in inside:
        outline.zones[-1].append(f"END:{component}")
    if component in inside:
        del inside[inside.index(component) :]
    elif len(inside) == 1 and component.startswith("VCAL"):
        inside.clear()


def _keep(name: str, line: str, inside: list[str], outline: Outline) -> None:
    if inside[-1] == "VEVENT" and name in _EVENT:
        outline.events[-1].append(line)
    elif "VTIMEZONE" in inside and name in _ZONE:
        outline.zones[-1].append(line)
    elif inside[-1] == "VCALENDAR" and name in _HEADER:
        outline.header.append(line)
