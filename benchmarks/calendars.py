"""Importing and scoring a real ten-year calendar, from the command's start to its exit."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import USER, Bench, Install, Row, Site, median_ms

CALENDAR = Path(__file__).resolve().parents[2] / "shared/data/calendars/google-large.ics"


def run(bench: Bench) -> Iterator[Row]:
    if not CALENDAR.exists():
        print(f"Skipped calendars: there is no {CALENDAR}.")
        return
    install = Install.fresh(bench.folder / "calendars")
    started = time.perf_counter()
    install.cairn("import", str(CALENDAR), "--user", USER)
    yield Row("Import and score google-large.ics", time.perf_counter() - started, "s", "≤ 5 s")
    with install.serving() as port:
        site = Site(install, port)
        yield Row("Next event to label", median_ms(lambda: site.request("/events/label/")), "ms")
