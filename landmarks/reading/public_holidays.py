"""Public holidays by region: a country's code, or that with a part of it, as in DE-BY."""

import re
from datetime import date, timedelta, tzinfo
from functools import cache

import holidays
from holidays.registry import COUNTRIES

from landmarks.reading.records import Details, Occurrence, digest, in_zone, one_line

FIRST_YEAR = 2006
_DETAILS = Details(busy="free", frequency="yearly")


@cache
def countries() -> dict[str, str]:
    """Names by code, in the order of the names."""
    names = {code: re.sub(r"(?<=.)(?=[A-Z])", " ", name) for name, code, *_ in COUNTRIES.values()}
    tidy = {
        code: re.sub(r" (And|Of|The)\b", lambda m: m[0].lower(), n) for code, n in names.items()
    }
    return dict(sorted(tidy.items(), key=lambda pair: pair[1]))


def parts_of(country: str) -> dict[str, str]:
    if country not in countries():
        return {}
    aliases = holidays.country_holidays(country).get_subdivision_aliases()
    return {code: max(names, key=len, default=code) for code, names in aliases.items()}


def region_name(region: str) -> str | None:
    country, _, part = region.partition("-")
    name = countries().get(country)
    if not part:
        return name
    return f"{parts_of(country)[part]}, {name}" if part in parts_of(country) else None


def holidays_in(region: str, zone: tzinfo, horizon: date) -> list[Occurrence]:
    country, _, part = region.partition("-")
    years = range(FIRST_YEAR, horizon.year + 1)
    found = holidays.country_holidays(country, part or None, years, language="en_US")
    return [
        Occurrence(
            series=digest(name),
            key=digest(day),
            title=one_line(name),
            start=in_zone(day, zone),
            end=in_zone(day + timedelta(days=1), zone),
            all_day=True,
            details=_DETAILS,
            holiday=True,
        )
        for day, name in sorted(found.items())
        # Sweden's law makes every Sunday one.
        if name != "Sunday"
    ]
