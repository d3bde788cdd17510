"""The properties of events, each as one of a few states."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from landmarks.memorability.subjects import SUBJECTS, gist, subject_of
from landmarks.reading.records import Details, Occurrence

_ATYPIA = ("none", "unique", "rare", "usual", "common")
PROPERTIES: dict[str, tuple[str, ...]] = {
    "time_of_day": ("all day", "early", "morning", "afternoon", "evening"),
    "weekday": ("midweek", "friday", "weekend"),
    "duration": ("brief", "hour", "hours", "day", "days", "weeks", "months"),
    "subject": SUBJECTS,
    "location": ("none", "online", "room", "place"),
    "organiser": ("none", "self", "colleague", "outsider"),
    "invitees": ("none", "one", "few", "many", "crowd"),
    "role": ("none", "organiser", "required", "optional", "unlisted"),
    "response": ("none", "accepted", "tentative", "declined", "unanswered", "not asked"),
    "recurrence": ("once", "yearly", "monthly", "weekly"),
    "busy": ("busy", "free", "tentative", "away"),
    "group_alias": ("no", "yes"),
    "company": ("none", "colleagues", "mixed", "outsiders"),
    "familiarity": ("none", "strangers", "acquainted", "close"),
    "title_atypia": _ATYPIA,
    "location_atypia": _ATYPIA,
    "organiser_atypia": _ATYPIA,
    "attendee_atypia": _ATYPIA,
}
_CODES = [{state: code for code, state in enumerate(states)} for states in PROPERTIES.values()]
# Rarity is judged within the year around an event.
_HALF_YEAR_DAYS = 182
_ONLINE = re.compile(r"https?://|zoom|teams|skype|webex|google meet|online|phone", re.IGNORECASE)
_ROOM = re.compile(r"\b(room|rm|raum|salle|sala|office|conf|floor|lab)\b", re.IGNORECASE)
# Sharing one of these says nothing about working together.
_PUBLIC_MAIL = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|yahoo|icloud|me|aol|gmx|web|proton|protonmail|qq)\."
)

type States = NDArray[np.int8]


@dataclass(frozen=True)
class Cases:
    """Events as models see them: a row of `PROPERTIES` each, and titles for their owner's alone."""

    states: States
    titles: Sequence[str]

    def __getitem__(self, rows: NDArray[np.intp]) -> Cases:
        return Cases(self.states[rows], [self.titles[row] for row in rows])


def subject_for(event: Occurrence) -> str:
    subject = subject_of(event.title)
    return "holiday" if event.holiday and subject != "feast" else subject


def own_addresses(events: Sequence[Occurrence]) -> set[str]:
    """A calendar's owner is the one address in most of its meetings."""
    meetings = {event.series: event.details for event in events if event.details.attendees}
    seen = Counter(address for details in meetings.values() for address in _people(details))
    ranked = [*seen.most_common(2), ("", 0), ("", 0)]
    (address, most), (_, next_most) = ranked[:2]
    return {address} if most > max(next_most, len(meetings) / 2) else set()


def describe(events: Sequence[Occurrence], own: Iterable[str] = ()) -> Cases:
    """`events` are all of one person's, and `own` the addresses that are theirs."""
    selves = frozenset(own)
    days = [event.start.toordinal() for event in events]
    others = [_people(event.details) - selves for event in events]
    meetings = _counts(days, others)
    organisers = [{event.details.organiser} - selves - {""} for event in events]
    columns = zip(
        map(_familiarity, meetings),
        _atypia(_counts(days, [{gist(event.title)} - {""} for event in events])),
        _atypia(_counts(days, [{event.location.casefold()} - {""} for event in events])),
        _atypia(_counts(days, organisers)),
        _atypia(meetings),
        strict=True,
    )
    rows = (
        (*_basic(event), *_social(event.details, selves), *derived)
        for event, derived in zip(events, columns, strict=True)
    )
    codes = [list(map(dict.__getitem__, _CODES, row, strict=True)) for row in rows]
    states = np.array(codes, np.int8).reshape(-1, len(PROPERTIES))
    return Cases(states, [event.title for event in events])


def _basic(event: Occurrence) -> tuple[str, ...]:
    hours = (event.end - event.start) / timedelta(hours=1)
    duration = PROPERTIES["duration"][bisect_left((0.5, 1.5, 4, 25, 96, 35 * 24), hours)]
    hour = PROPERTIES["time_of_day"][1 + bisect_right((8, 12, 17), event.start.hour)]
    weekday = PROPERTIES["weekday"][bisect_right((4, 5), event.start.weekday())]
    return (
        "all day" if event.all_day else hour,
        weekday,
        duration,
        subject_for(event),
        _place(event),
    )


def _place(event: Occurrence) -> str:
    if not event.location:
        return "none"
    if _ONLINE.search(event.location):
        return "online"
    return "room" if _ROOM.search(event.location) else "place"


def _people(details: Details) -> set[str]:
    return {details.organiser, *(person.address for person in details.attendees)} - {""}


@lru_cache(maxsize=1000)
def _social(details: Details, selves: frozenset[str]) -> tuple[str, ...]:
    domains = {domain for domain in map(_domain, selves) if not _PUBLIC_MAIL.match(domain)} - {""}
    others = _people(details) - selves
    colleagues = {address for address in others if _domain(address) in domains}
    invitees = PROPERTIES["invitees"][bisect_left((0, 1, 5, 15), len(others))]
    listed = next((person for person in details.attendees if person.address in selves), None)
    alias = "yes" if details.through_group else "no"
    if not others:
        return "none", "none", "none", "none", details.frequency, details.busy, alias, "none"
    if details.organiser in selves:
        organiser, role, response = "self", "organiser", "accepted"
    else:
        organiser = "colleague" if details.organiser in colleagues else "outsider"
        role = "unlisted" if not listed else "optional" if listed.optional else "required"
        response = listed.response if listed else "not asked"
    company = "colleagues" if colleagues == others else "mixed" if colleagues else "outsiders"
    return organiser, invitees, role, response, details.frequency, details.busy, alias, company


def _domain(address: str) -> str:
    return address.partition("@")[2]


def _counts(days: list[int], values: Sequence[set[str]]) -> list[list[int]]:
    """For each value of each event, how many events of the year around it have that value."""
    days_with = defaultdict(list)
    for day, found in sorted(zip(days, values, strict=True), key=lambda pair: pair[0]):
        for value in found:
            days_with[value].append(day)
    return [
        [
            bisect_right(days_with[value], day + _HALF_YEAR_DAYS)
            - bisect_left(days_with[value], day - _HALF_YEAR_DAYS)
            for value in found
        ]
        for day, found in zip(days, values, strict=True)
    ]


def _atypia(counts: list[list[int]]) -> list[str]:
    """The percentile band of each event's least frequent value, among the events that have one."""
    least = [min(found, default=0) for found in counts]
    ranked = sorted(filter(None, least))

    def band(count: int) -> str:
        if count <= 1:
            return _ATYPIA[count]
        percentile = 100 * bisect_right(ranked, count) / len(ranked)
        return _ATYPIA[2 + bisect_left((25, 60), percentile)]

    bands = {count: band(count) for count in set(least)}
    return [bands[count] for count in least]


def _familiarity(meetings: list[int]) -> str:
    """By how often a year the learner meets the middle one of these people."""
    if not meetings:
        return "none"
    return PROPERTIES["familiarity"][1 + bisect_left((2, 12), sorted(meetings)[len(meetings) // 2])]
