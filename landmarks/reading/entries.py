"""One VEVENT: its times for recurring-ical-events to expand, and the rest for Cairn."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

import icalendar
from icalendar.parser import Contentline, Parameters
from recurring_ical_events import EventAdapter

from flashcards.exchange.problems import Notices, gettext_noop
from landmarks.reading.outline import name_of
from landmarks.reading.records import Attendee, Busy, Details, Frequency, Response, one_line
from landmarks.reading.rules import cut_short, frequency_of, read_rule
from landmarks.reading.zones import Zones

BAD_VALUE = (ValueError, TypeError, KeyError, IndexError, OverflowError, AttributeError)
BAD_RULE = gettext_noop("Kept only the first date of an event whose repeats could not be read")
BAD_TIME = gettext_noop("Ignored an end or an exception that could not be read")
DENSE_RULE = gettext_noop("Kept only the first 5,000 repeats of an event that repeats all day")
UNKNOWN_ZONE = gettext_noop("Used your own time zone for one that the calendar does not define")

_MOST_ATTENDEES = 100
_MOST_RULES = 4
_MOMENT = re.compile(r"\d{8}(T\d{4}(\d\d)?Z?)?")
_RESPONSES: dict[str, Response] = {
    "ACCEPTED": "accepted",
    "TENTATIVE": "tentative",
    "DECLINED": "declined",
    "DELEGATED": "declined",
    "NEEDS-ACTION": "unanswered",
}
_BUSY: dict[str, Busy] = {"FREE": "free", "TENTATIVE": "tentative", "OOF": "away", "BUSY": "busy"}
_GROUP = re.compile(r"(^|[._-])(all|team|staff|everyone|list|dl)[._@-]|@(googlegroups|lists?)\.")


class Entry(EventAdapter):
    """Raises one of `BAD_VALUE` without a readable start. Anything else is noted and passed by."""

    def __init__(self, lines: list[str], zones: Zones, horizon: date, notices: Notices) -> None:
        self._zones, self._notices = zones, notices
        self._lines: defaultdict[str, list[tuple[Parameters, str]]] = defaultdict(list)
        for line in lines:
            self._lines[name_of(line)].append(_parts(line))
        self.title = one_line(self.text("SUMMARY"))
        self.location = one_line(self.text("LOCATION"))
        self.cancelled = self.text("STATUS").upper() in ("CANCELLED", "CANCELED")
        self.whole_days = self.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
        self.frequency: Frequency = "once"

        self._event = icalendar.Event()
        start = self._moment(*self._lines["DTSTART"][0])
        self._event["DTSTART"] = icalendar.vDDDTypes(start)
        # With no UID, only what it says can tell it from the others next time.
        self._event["UID"] = self.text("UID") or f"{self.title} {start} {self.location}"
        with suppress(ValueError):
            self._event["SEQUENCE"] = int(self.text("SEQUENCE"))
        self._add_times()
        self._add_rules(start, horizon)
        super().__init__(self._event)

    def text(self, name: str) -> str:
        found = self._lines.get(name)
        return found[0][1].strip() if found else ""

    @property
    def replaces(self) -> date | None:
        """The start of the occurrence that this one stands in for."""
        moved = self._event.get("RECURRENCE-ID")
        return None if moved is None else moved.dt

    def details(self, frequency: Frequency) -> Details:
        people = [
            (_address(value), options)
            for options, value in self._lines["ATTENDEE"][:_MOST_ATTENDEES]
            if _option(options, "CUTYPE") not in ("ROOM", "RESOURCE")
        ]
        return Details(
            organiser=_address(self.text("ORGANIZER")),
            attendees=tuple(_attendee(address, options) for address, options in people if address),
            through_group=any(_is_group(address, options) for address, options in people),
            busy=self._busy(),
            frequency=frequency,
        )

    def _busy(self) -> Busy:
        if stated := _BUSY.get(self.text("X-MICROSOFT-CDO-BUSYSTATUS").upper()):
            return stated
        if self.text("STATUS").upper() == "TENTATIVE":
            return "tentative"
        return "free" if self.text("TRANSP").upper() == "TRANSPARENT" else "busy"

    def _add_times(self) -> None:
        for name in ("DTEND", "DURATION", "RECURRENCE-ID", "EXDATE", "RDATE"):
            for options, value in self._lines.get(name, ()):
                for part in filter(None, value.split(",")):
                    try:
                        self._add_time(name, options, part.strip())
                    except BAD_VALUE:
                        self._notices.add(BAD_TIME, f"{self.title}: {name} {part}")

    def _add_time(self, name: str, options: Parameters, value: str) -> None:
        first, _, last = value.partition("/")
        when: Any = self._moment_or_length(options, first, name == "DURATION")
        if last:
            when = (when, self._moment_or_length(options, last, "P" in last))
        if name in ("EXDATE", "RDATE"):
            self._event.setdefault(name, []).append(icalendar.vDDDLists([when]))
        else:
            self._event[name] = icalendar.vDDDTypes(when)
            self._event[name].params["RANGE"] = _option(options, "RANGE")

    def _add_rules(self, start: date, horizon: date) -> None:
        for _, text in self._lines.get("RRULE", [])[:_MOST_RULES]:
            try:
                if text:
                    rule = read_rule(text)
                    if cut_short(rule, start, horizon):
                        self._notices.add(DENSE_RULE, self.title)
                    self._event.setdefault("RRULE", []).append(rule)
                    self.frequency = frequency_of(rule)
            except BAD_VALUE:
                self._notices.add(BAD_RULE, f"{self.title}: {text}")

    def _moment_or_length(self, options: Parameters, text: str, length: bool) -> date | timedelta:
        return icalendar.vDuration.from_ical(text) if length else self._moment(options, text)

    def _moment(self, options: Parameters, text: str) -> date:
        text = re.sub(r"[-:]|\.\d+", "", text.strip().upper())
        if not _MOMENT.fullmatch(text):
            raise ValueError(text)
        if "T" not in text:
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            # Google writes a series in UTC, and means it to keep to the calendar's own clock.
            return moment.astimezone(self._zones.default or UTC)
        return moment.replace(tzinfo=self._zone(options))

    def _zone(self, options: Parameters) -> tzinfo | None:
        name = _option(options, "TZID", upper=False)
        zone = (name and self._zones.named(name)) or self._zones.default
        if name and not zone:
            self._notices.add(UNKNOWN_ZONE, f"{self.title}: {name}")
        return zone


def _parts(line: str) -> tuple[Parameters, str]:
    name, _, value = line.partition(":")
    if ";" not in name and "\\" not in value:
        return Parameters(), value
    try:
        _, options, value = Contentline(line).parts()
    except ValueError:
        return Parameters(), line.rpartition(":")[2]
    if name_of(line).startswith("DT") and ":" in value and "TZID" in options and value[4] != "-":
        # Outlook leaves a zone such as (UTC+01:00) Amsterdam unquoted.
        rest, _, value = value.rpartition(":")
        options["TZID"] = f"{_option(options, 'TZID', upper=False)}:{rest}"
    return options, value


def _option(options: Parameters, name: str, *, upper: bool = True) -> str:
    value = options.get(name, "")
    text = ",".join(value) if isinstance(value, list) else str(value)
    return text.upper() if upper else text


def _address(value: str) -> str:
    return one_line(value.lower().removeprefix("mailto:"))


def _attendee(address: str, options: Parameters) -> Attendee:
    asked: Response = "unanswered" if _option(options, "RSVP") == "TRUE" else "not asked"
    optional = _option(options, "ROLE") in ("OPT-PARTICIPANT", "NON-PARTICIPANT")
    return Attendee(address, _RESPONSES.get(_option(options, "PARTSTAT"), asked), optional)


def _is_group(address: str, options: Parameters) -> bool:
    stated = _option(options, "CUTYPE") == "GROUP" or "MEMBER" in options
    return stated or bool(_GROUP.search(address))
