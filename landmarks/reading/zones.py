"""The time zones of one calendar, which no other calendar can see or change."""

from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cache
from io import StringIO
from zoneinfo import ZoneInfo, available_timezones

from dateutil.tz import tzical
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from landmarks.reading.outline import Outline, name_of, value_of
from landmarks.reading.rules import is_dense, read_rule

_MOST_RULES = 200


class Zones:
    def __init__(self, outline: Outline) -> None:
        self._definitions = {_bare(value_of(lines, "TZID")): lines for lines in outline.zones}
        self._found: dict[str, tzinfo | None] = {}
        self.default = self.named(value_of(outline.header, "X-WR-TIMEZONE"))

    def named(self, name: str) -> tzinfo | None:
        """An exact IANA name wins over the file's definition, which often omits the past."""
        if name not in self._found:
            bare = _bare(name)
            exact = ZoneInfo(bare) if _iana_names().get(bare.lower()) == bare else None
            self._found[name] = exact or _defined(self._definitions.get(bare)) or _guessed(bare)
        return self._found[name]


def _bare(name: str) -> str:
    return name.strip('/" ')


@cache
def _iana_names() -> dict[str, str]:
    # "localtime" is the server's own zone, on systems that have it.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _defined(lines: list[str] | None) -> tzinfo | None:
    with suppress(ValueError, TypeError, IndexError, OverflowError):
        rules = [read_rule(line[6:]) for line in lines or () if name_of(line) == "RRULE"]
        tame = all(rule["FREQ"] == ["YEARLY"] and not is_dense(rule) for rule in rules)
        if lines and tame and len(rules) <= _MOST_RULES:
            body = [_plain(line) for line in lines if name_of(line) != "TZID"]
            text = "\n".join(["BEGIN:VTIMEZONE", "TZID:own", *body, "END:VTIMEZONE"])
            zone: tzinfo | None = tzical(StringIO(text)).get()
            # A bad offset shows only when it is used.
            for month in (1, 7):
                datetime(2020, month, 1, tzinfo=zone).utcoffset()
            return zone
    return None


def _plain(line: str) -> str:
    """dateutil takes no parameters here, and no time in UTC."""
    return f"{name_of(line)}:{line.rpartition(':')[2].replace('Z', '')}"


def _guessed(name: str) -> tzinfo | None:
    """A Windows name, or an IANA one in the wrong case or behind a vendor's prefix."""
    parts = WINDOWS_TO_OLSON.get(name, name).lower().replace(" ", "_").split("/")[-3:]
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    known = next((_iana_names()[end] for end in endings if end in _iana_names()), None)
    return ZoneInfo(known) if known else None
