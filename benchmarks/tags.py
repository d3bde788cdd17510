"""Tag suggestions over HTTP while notes are being added. Anki suggests none; it only completes."""

import itertools
import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlencode

from benchmarks.harness import Bench, Row, Site, median_ms, p95, timings_ms

TARGET = "≤ 50 ms"
ASKED = 100


def run(bench: Bench) -> Iterator[Row]:
    with bench.site() as site:
        notes = json.loads(site.request(f"/api/notes/?page_size={4 * ASKED}"))["results"]
        deck = json.loads(site.request("/api/decks/"))["results"][0]
        # Every text is another, so that none is embedded from a cache.
        drafts = itertools.cycle(note["fields"] for note in notes)

        def by_api(**more: Any) -> bytes:
            body = {"fields": next(drafts), "deck": deck["id"], **more}
            return site.request("/api/tag-suggestions/", body)

        def by_page() -> bytes:
            sent = {"field": next(drafts), "deck": deck["name"], "tags": notes[0]["tags"][0]}
            return site.request("/notes/tags/", urlencode(sent, doseq=True).encode())

        yield Row("Tag suggestions: the first after a start", median_ms(by_api, 1), "ms")
        # The embedding model loads in the background.
        time.sleep(5)
        yield Row("Tag suggestions: API, p95", p95(timings_ms(by_api, ASKED)), "ms", TARGET)
        yield Row("Tag suggestions: editor, p95", p95(timings_ms(by_page, ASKED)), "ms", TARGET)
        completing = partial(by_api, typed="t1")
        yield Row("Tag completion: API, p95", p95(timings_ms(completing, ASKED)), "ms", TARGET)
        timings = [_after_saving(site, note, by_api) for note in notes[:20]]
        yield Row("Tag suggestions: just after a save, p95", p95(timings), "ms", TARGET)
        panel = partial(site.request, f"/decks/{deck['id']}/tags/")
        yield Row("A deck's suggested tags", median_ms(panel, 5), "ms")
        yield Row("Tags that look alike", median_ms(partial(site.request, "/tags/alike/"), 5), "ms")


def _after_saving(site: Site, like: dict[str, Any], ask: Callable[..., bytes]) -> float:
    tag = f"fresh{like['id']}"
    deck = json.loads(site.request("/api/decks/"))["results"][0]["id"]
    site.request("/api/notes/", {"deck": deck, "fields": [f"About {tag}", "Yes"], "tags": [tag]})
    start = time.perf_counter()
    reply = ask(fields=[f"More about {tag}"])
    elapsed = (time.perf_counter() - start) * 1000
    if {"name": tag, "kind": "known"} not in [
        {"name": each["name"], "kind": each["kind"]} for each in json.loads(reply)
    ]:
        raise RuntimeError(f"{tag} was used a moment ago, and is not suggested.")
    return elapsed
