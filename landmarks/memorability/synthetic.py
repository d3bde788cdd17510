"""Synthetic people with model-labelled calendars, for want of any public labelled ones."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from math import exp, log
from pathlib import Path
from random import Random
from re import sub
from typing import Any

import numpy as np

from landmarks.memorability.features import Cases, describe, own_addresses, subject_for
from landmarks.memorability.network import Labels
from landmarks.reading.public_holidays import holidays_in
from landmarks.reading.records import Attendee, Busy, Details, Occurrence, Response

KINDS = ("student", "office", "parent", "manager", "freelancer", "retired", "carer")
_START, _YEARS = datetime(2022, 1, 3, tzinfo=UTC), 3
_DAYS_BETWEEN = {"weekly": 7, "monthly": 28, "yearly": 365}
_PARTY_SIZES = {"team": (1, 7), "colleagues": (1, 9), "outsiders": (1, 12), "friends": (1, 8)}
_RESPONSES: list[Response] = ["accepted", "tentative", "declined", "unanswered", "not asked"]
_MISSED = {"declined": -3.0, "unanswered": -0.8, "tentative": -0.6}
_TOPICS = ["Anatomy", "Algebra", "Biology", "Law", "History", "Statistics", "Physics", "French"]
_SELF = "me@work.example"


@dataclass(frozen=True)
class Person:
    """Labelled events. `groups` are the same for events that must not be split by a test."""

    name: str
    cases: Cases
    labels: Labels
    groups: list[str]


@dataclass(frozen=True)
class Habits:
    """How someone keeps a calendar."""

    records_people: bool
    records_places: bool
    titles: str
    """Either "plain", "foreign" for a language with no subject words, or "hidden"."""


def synthetic_person(seed: str, kind: str, habits: Habits | None = None) -> Person:
    events, labels = zip(*_Life(seed, kind, habits).labelled_events(), strict=True)
    cases = describe(events, own_addresses(events))
    return Person(kind, cases, np.array(labels), [event.series for event in events])


def synthetic_people(seed: str, count: int, habits: Habits | None = None) -> list[Person]:
    return [synthetic_person(f"{seed} {n}", KINDS[n % len(KINDS)], habits) for n in range(count)]


@cache
def _activities() -> list[dict[str, Any]]:
    text = Path(__file__).with_name("activities.toml").read_text("utf-8")
    return list(tomllib.loads(text)["activity"])


class _Life:
    def __init__(self, seed: str, kind: str, habits: Habits | None) -> None:
        self.kind = kind
        self.random = random = Random(seed)
        usual = Habits(
            records_people=random.random() < (0.8 if kind in ("office", "manager") else 0.25),
            records_places=random.random() < 0.5,
            titles=random.choices(["plain", "foreign", "hidden"], [80, 15, 5])[0],
        )
        self.habits = habits or usual
        # Some write down only what matters, and some everything.
        self.diligence = random.choice([0.05, 0.3, 0.6, 1, 1, 1.5])
        self.generosity = random.gauss(0, 0.6)
        self.frees_whole_days = random.random() < 0.6
        self.names = [self._word() for _ in range(25)]
        self.serial = 0

    def labelled_events(self) -> Iterator[tuple[Occurrence, bool]]:
        random = self.random
        for activity in _activities():
            if self.kind in activity.get("who", KINDS):
                chance = activity["chance"]
                taste = log(chance / (1 - chance)) + self.generosity + random.gauss(0, 1)
                rate = activity["yearly"] * exp(random.gauss(0, 0.5))
                rate *= self.diligence if chance < 0.3 else 1
                years = 1 if activity.get("repeats") == "yearly" else _YEARS
                for _ in range(int(rate * years + random.random())):
                    yield from self._series(activity, taste)
        if random.random() < 0.5:
            yield from self._holidays()

    def _holidays(self) -> Iterator[tuple[Occurrence, bool]]:
        region = self.random.choice(["US", "GB", "DE", "BR", "JP", "IN", "FR"])
        keeps = self.random.uniform(0.05, 0.5)
        for event in holidays_in(region, UTC, date(_START.year + _YEARS - 1, 1, 1)):
            if event.start >= _START:
                great = subject_for(event) == "feast"
                yield event, self.random.random() < (0.8 if great else keeps)

    def _series(self, activity: dict[str, Any], taste: float) -> Iterator[tuple[Occurrence, bool]]:
        random = self.random
        first = self._event(activity)
        own = next((p for p in first.details.attendees if p.address == _SELF), None)
        odds = taste + random.gauss(0, 0.5) + _MISSED.get(own.response if own else "", 0)
        odds += 0.5 * log(1 + (first.end - first.start).days / 3)
        step = timedelta(days=_DAYS_BETWEEN.get(activity.get("repeats", ""), 0))
        count = {0: 1, 365: _YEARS, 28: 12, 7: random.randint(8, 35)}[step.days]
        for number in range(count):
            event = replace(first, start=first.start + number * step, end=first.end + number * step)
            # The first time of anything stands out.
            novelty = 1.0 if count > 1 and number == 0 else 0
            yield event, random.random() < 1 / (1 + exp(-odds - novelty))

    def _event(self, activity: dict[str, Any]) -> Occurrence:
        random = self.random
        span = 365 if activity.get("repeats") == "yearly" else 365 * _YEARS
        start = _START + timedelta(days=random.randrange(span))
        if activity.get("weekend") and random.random() < 0.8:
            start += timedelta(days=random.choice([4, 5, 5, 6]) - start.weekday())
        elif "who" in activity and start.weekday() > 4 and random.random() < 0.85:
            start -= timedelta(days=random.randint(2, 5))
        hours = random.uniform(*activity["hours"])
        all_day = "at" not in activity
        if all_day:
            length = timedelta(days=round(hours / 24))
        else:
            start += timedelta(hours=random.randint(*activity["at"]))
            # Many people leave a new event at the hour that their program proposes.
            length = timedelta(hours=1 if hours < 12 and random.random() < 0.2 else hours)
        self.serial += 1
        key = str(self.serial)
        title, place = self._title(activity), self._place(activity)
        details = self._details(activity, all_day)
        return Occurrence(key, key, title, start, start + length, all_day, place, details)

    def _word(self) -> str:
        pick = self.random.choice
        return "".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(3)).title()

    def _title(self, activity: dict[str, Any]) -> str:
        random = self.random
        if self.habits.titles == "hidden":
            return "Busy"
        lists = {"name": self.names, "topic": _TOPICS}
        title = sub(
            r"\{(\w+)\}",
            lambda slot: random.choice(lists.get(slot[1]) or [self._word()]),
            random.choice(activity["titles"].split("|")),
        )
        return title[::-1] if self.habits.titles == "foreign" else title

    def _place(self, activity: dict[str, Any]) -> str:
        random = self.random
        if not self.habits.records_places or random.random() < 0.4:
            return ""
        return {
            "room": f"Room {int(random.expovariate(0.3))}",
            "online": random.choice(["Zoom", f"https://meet.example/{self._word()}"]),
            "usual": f"{self.names[int(random.expovariate(0.3)) % 25]} Street",
            "new": self._word(),
        }.get(activity.get("place", ""), "")

    def _details(self, activity: dict[str, Any], all_day: bool) -> Details:
        random = self.random
        busy: Busy = "busy"
        if activity.get("free") or (all_day and self.frees_whole_days):
            busy = "free"
        elif all_day and activity["chance"] > 0.7 and self.habits.records_people:
            busy = random.choice(["away", "busy"])
        # Some repeats are entered one by one, or come from a feed that spells each one out.
        frequency = activity.get("repeats", "once") if random.random() < 0.8 else "once"
        alone = Details(busy=busy, frequency=frequency)  # type: ignore[arg-type]
        company = activity.get("with")
        if not (company and self.habits.records_people):
            return alone
        if company == "friends" and random.random() < 0.6:
            return alone
        others = self._guests(company)
        hosts = company != "company" and random.random() < 0.3
        response = "accepted" if hosts else random.choices(_RESPONSES, [70, 6, 7, 12, 5])[0]
        listed = [] if company == "company" else [Attendee(_SELF, response, random.random() < 0.1)]
        return Details(
            organiser=_SELF if hosts else others[0],
            attendees=(*listed, *map(Attendee, others)),
            through_group=company == "company",
            busy="tentative" if response == "tentative" else busy,
            frequency=alone.frequency,
        )

    def _guests(self, company: str) -> list[str]:
        random = self.random
        if company == "company":
            return [f"p{random.randrange(40)}@work.example", "all@work.example"]
        circle = {"team": 3, "colleagues": 15, "friends": 8, "outsiders": 150}[company]
        fewest, most = _PARTY_SIZES[company]
        guests = []
        for _ in range(random.randint(fewest, random.choice([fewest, most, 2 * most]))):
            inside = company in ("team", "colleagues") or random.random() < 0.15
            domain = "work.example" if inside else f"{company}.example"
            guests.append(f"p{int(random.expovariate(1 / circle))}@{domain}")
        return guests
