"""The whole progress page over HTTP, beside Anki's `graphs` call for the same cards and period."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from benchmarks.collection import SUBJECTS, TAG
from benchmarks.harness import Bench, Row, Site, timings_ms

TARGET = "≤ 0.25 × Anki"
ANSWERS_IN_A_SITTING = 100
ROUNDS = 9


def run(bench: Bench) -> Iterator[Row]:
    with bench.site() as site, bench.anki() as anki:
        decks = json.loads(site.request("/api/decks/?page_size=1000"))["results"]
        ids = {deck["name"]: deck["id"] for deck in decks}
        subject, chapter = SUBJECTS[1], f"{SUBJECTS[1]}::Chapter 1"
        scopes: dict[str, tuple[dict[str, Any], str]] = {
            "everything": ({}, ""),
            "a deck with a fifth of the cards": ({"deck": ids[subject]}, f"deck:{subject}"),
            "a deck with a fiftieth": ({"deck": ids[chapter]}, f'"deck:{chapter}"'),
            "a tag": ({"tag": TAG}, f"tag:{TAG}"),
        }
        compare = partial(_compare, site, anki)
        yield compare("everything, first visit after a start", {}, "", rounds=1)
        for name, (query, search) in scopes.items():
            yield compare(name, query, search)
        yield compare("everything, all time", {}, "", all_time=True)
        _study(site)
        yield compare(f"everything, after {ANSWERS_IN_A_SITTING} answers", {}, "")


def _compare(
    site: Site,
    anki: Any,
    name: str,
    query: dict[str, Any],
    search: str,
    *,
    all_time: bool = False,
    rounds: int = ROUNDS,
) -> Row:
    path = "/stats/?" + urlencode({**query, "period": "all" if all_time else "year"})

    def page() -> None:
        if b"Flow through the boxes" not in site.request(path):
            raise RuntimeError(f"{path} drew no charts.")

    graphs = partial(anki._backend.graphs, search=search, days=0 if all_time else 365)
    # In turns, so that a busy moment slows both.
    turns = [(*timings_ms(page, 1), *timings_ms(graphs, 1)) for _ in range(rounds)]
    ours, peer = map(statistics.median, zip(*turns, strict=True))
    return Row(f"Progress page: {name}", ours, "ms", TARGET, peer)


def _study(site: Site) -> None:
    for _ in range(ANSWERS_IN_A_SITTING):
        card = json.loads(site.request("/api/next/"))["cards"][0]["id"]
        site.request("/api/answers/", {"answer_id": str(uuid4()), "card": card, "grade": 3})
