"""Recurrence rules, made safe to follow: dateutil has no limits, and cannot be interrupted."""

from datetime import date, datetime, time
from itertools import islice

from dateutil.rrule import rrulestr
from icalendar import vRecur

from landmarks.reading.records import Frequency

MOST_DENSE_REPEATS = 5000
_MOST_POSITIONS = 12
_CLOCK_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
_DATE_PARTS = ("BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH", "BYSETPOS")
_PARTS = {"FREQ", "UNTIL", "COUNT", "INTERVAL", "WKST", *_CLOCK_PARTS, *_DATE_PARTS}
_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}


def read_rule(text: str) -> vRecur:
    """Raises `ValueError` for one that is malformed, or that could search for hours in vain."""
    pairs = (part.partition("=") for part in text.upper().replace(" ", "").split(";"))
    parts = {name: value for name, _, value in pairs if value}
    if parts.get("RSCALE", "GREGORIAN") != "GREGORIAN":
        raise ValueError(text)
    if parts.get("COUNT", "").startswith("-"):
        del parts["COUNT"]
    rule: vRecur = vRecur.from_ical(";".join(f"{k}={v}" for k, v in parts.items() if k in _PARTS))
    unit = parts.get("FREQ")
    positions = len(rule.get("BYSETPOS", ()))
    if (
        unit is None
        or int(parts.get("INTERVAL", 1)) < 1
        or positions > (_MOST_POSITIONS if _DAYS.get(unit, 0) > 1 else 0)
        or (unit in ("MINUTELY", "SECONDLY") and parts.keys() & {*_CLOCK_PARTS, *_DATE_PARTS})
    ):
        raise ValueError(text)
    return rule


def is_dense(rule: vRecur) -> bool:
    """Whether it can repeat more than once in a day."""
    return rule["FREQ"][0] not in _DAYS or any(len(rule.get(p, ())) > 1 for p in _CLOCK_PARTS)


def cut_short(rule: vRecur, start: date, horizon: date) -> bool:
    """Ends a dense rule after `MOST_DENSE_REPEATS`, and says whether that loses any."""
    if not is_dense(rule):
        return False
    endless = vRecur({name: value for name, value in rule.items() if name != "UNTIL"})
    repeats = rrulestr(endless.to_ical().decode(), dtstart=_wall_time(start))
    beyond = next(islice(repeats, MOST_DENSE_REPEATS, None), None)
    if beyond is None or beyond > min(map(_wall_time, [horizon, *rule.get("UNTIL", ())])):
        return False
    rule.pop("UNTIL", None)
    rule["COUNT"] = [MOST_DENSE_REPEATS]
    return True


def frequency_of(rule: vRecur) -> Frequency:
    days = _DAYS.get(rule["FREQ"][0], 0) * rule.get("INTERVAL", [1])[0]
    return "yearly" if days >= 300 else "monthly" if days >= 25 else "weekly"


def _wall_time(moment: date) -> datetime:
    is_timed = isinstance(moment, datetime)
    return datetime.combine(moment, moment.time() if is_timed else time())  # type: ignore[attr-defined]
