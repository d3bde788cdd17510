"""What is read from a calendar."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from hashlib import blake2b
from typing import Literal

import msgspec

from flashcards.exchange.cleaning import clean_text
from flashcards.exchange.problems import Notices

LONGEST_TEXT = 300
# Far enough inside the range of dates that any zone or view can be laid over them.
FIRST_DATE, LAST_DATE = date(1000, 1, 1), date(9000, 1, 1)
_OPENING = re.compile(rb"(?:\A\W*|[\r\n])BEGIN:VCALENDAR\s*[\r\n]", re.IGNORECASE)

type Response = Literal["accepted", "tentative", "declined", "unanswered", "not asked"]
type Busy = Literal["busy", "free", "tentative", "away"]
type Frequency = Literal["once", "yearly", "monthly", "weekly"]


class Attendee(msgspec.Struct, frozen=True, array_like=True):
    address: str
    response: Response = "not asked"
    optional: bool = False


class Details(msgspec.Struct, frozen=True, omit_defaults=True):
    organiser: str = ""
    attendees: tuple[Attendee, ...] = ()
    through_group: bool = False
    busy: Busy = "busy"
    frequency: Frequency = "once"
    """Anything more often than weekly counts as weekly."""


@dataclass(frozen=True, slots=True)
class Occurrence:
    """`start` and `end` are in the learner's time zone, and `end` is excluded."""

    series: str
    key: str
    title: str
    start: datetime
    end: datetime
    all_day: bool = False
    location: str = ""
    details: Details = field(default_factory=Details)
    holiday: bool = False

    @property
    def last_date(self) -> date:
        return max(self.start, self.end - timedelta(microseconds=1)).date()


@dataclass
class Reading:
    occurrences: list[Occurrence] = field(default_factory=list)
    cancelled: set[str] = field(default_factory=set)
    """The keys of the occurrences that were called off."""
    notices: Notices = field(default_factory=Notices)


def is_calendar(start: bytes) -> bool:
    # Without its zero bytes, the ASCII in UTF-16 reads as it does in any other encoding.
    return bool(_OPENING.search(start.replace(b"\0", b"")))


def digest(*parts: object) -> str:
    return blake2b("\n".join(map(str, parts)).encode(), digest_size=16).hexdigest()


def in_zone(moment: date, zone: tzinfo) -> datetime:
    """Dates, and times with no zone of their own, are the learner's wherever they are."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    # By way of UTC, so that a time which a clock change skipped becomes a real one.
    return moment.astimezone(UTC).astimezone(zone)


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split())[:LONGEST_TEXT]
