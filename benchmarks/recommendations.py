"""Recommendation pages over HTTP, on a site of 1,000 learners and 2,000 published decks."""

import json
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Bench, Row, Site, median_ms, timings_ms
from benchmarks.library_site import library_site

TARGET = "≤ 50 ms"
MANY_MARKS = 120
_TRAINING_SECONDS = "print(DeckModel.objects.get().cpu_seconds)"


def run(bench: Bench) -> Iterator[Row]:
    with library_site(bench) as site:
        seconds = float(site.install.cairn("shell", "-v0", "-c", _TRAINING_SECONDS))
        yield Row("Recommendations: training, processor time", seconds, "s")
        site.request("/decks/library/")
        first = timings_ms(partial(site.request, "/decks/for-you/"), 1)[0]
        yield Row("Recommendations: first page after training, which loads the model", first, "ms")
        goal = json.loads(site.request("/api/goals/", {"text": "pass JLPT N5"}))["id"]
        yield _page(site, "decks for you", "/decks/for-you/", "Already know it")
        yield _page(site, "the library's picks", "/decks/for-you/picks/", "For you")
        yield _page(site, "a goal", f"/decks/for-you/goals/{goal}/", "Matches your goal")
        yield _page(site, "through the API", "/api/recommendations/", '"reason"')
        yield _page(site, "the palette, one letter", "/palette/options/?command=s", "Study")
        for _ in range(MANY_MARKS // 40):
            for each in json.loads(site.request("/api/recommendations/?count=40"))["results"]:
                path = f"/api/recommendations/feedback/{each['publication']['id']}/"
                site.request(path, {"verdict": "interesting"}, method="PUT")
        yield _page(site, f"after {MANY_MARKS} marks", "/decks/for-you/", "Already know it")
        yield _page(site, "decks you have marked", "/decks/for-you/feedback/", "Older")


def _page(site: Site, name: str, path: str, expected: str) -> Row:
    if expected.encode() not in site.request(path):
        raise RuntimeError(f"{path} does not show “{expected}”.")
    return Row(f"Recommendations: {name}", median_ms(partial(site.request, path)), "ms", TARGET)
