"""The timeline over HTTP, with 10,000 events and notes written over eight years."""

import json
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import urlencode

from benchmarks.collection import SUBJECTS, WORD
from benchmarks.harness import USER, Bench, Row, Site, median_ms

TARGET = "≤ 100 ms"
EVENTS = 10_000
YEARS = 8
_TITLES = ("Team meeting", "Lunch with", "Lecture", "Dentist", "Concert", "Exam", "Trip to")
# The collection's notes were all written within two days.
_SPREAD_NOTES = """
from django.db.models import F, Max
from flashcards.models import Note
last = Note.objects.aggregate(last=Max("pk"))["last"]
Note.objects.update(created_ms={now_ms} - (last - F("pk")) * ({span_ms} // last))
"""


def run(bench: Bench) -> Iterator[Row]:
    with bench.site() as site:
        _furnish(bench, site)
        views = {scale: {"scale": scale} for scale in ("years", "months", "weeks", "days")}
        views |= {
            "a word's hits": {"q": WORD},
            "hits around a landmark": {"q": "around:trip"},
            "hits on a fifth of the cards": {"q": f"deck:{SUBJECTS[1]}"},
            "hits on every card": {"q": "deck:*"},
        }
        paths = {name: f"/timeline/?{urlencode(query)}" for name, query in views.items()}
        paths["years, by API"] = "/api/timeline/?scale=years"
        paths["the offer on the home page"] = "/timeline/offers/next/"
        for name, path in paths.items():
            yield Row(f"Timeline: {name}", median_ms(partial(site.request, path), 9), "ms", TARGET)


def _furnish(bench: Bench, site: Site) -> None:
    now = datetime.now(UTC)
    spread = _SPREAD_NOTES.format(now_ms=int(time.time() * 1000), span_ms=YEARS * 365 * 86_400_000)
    site.install.cairn("shell", "-v0", "-c", spread)
    path = bench.folder / "timeline.ics"
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", *_events(now), "END:VCALENDAR", ""]
    path.write_bytes("\r\n".join(lines).encode())
    site.install.cairn("import", str(path), "--user", USER)
    deadline = time.monotonic() + 600
    while not json.loads(site.request("/api/timeline/?scale=years"))["complete"]:
        if time.monotonic() > deadline:
            raise RuntimeError("The timeline never became complete.")
        time.sleep(1)
    site.install.cairn("work")


def _events(now: datetime) -> Iterator[str]:
    chance = random.Random(0)
    for index in range(EVENTS):
        [title] = chance.choices(_TITLES, weights=(40, 20, 25, 5, 5, 2, 3))
        start = now - timedelta(hours=chance.randrange(-24 * 180, 24 * 365 * YEARS))
        yield "BEGIN:VEVENT"
        yield f"UID:{index}"
        yield f"SUMMARY:{title} {chance.randrange(500)}"
        yield f"DTSTART:{start:%Y%m%dT%H0000Z}"
        yield f"DURATION:PT{96 if title == 'Trip to' else 1}H"
        yield "END:VEVENT"
