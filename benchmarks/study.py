"""Answering, the next card and the deck list, over HTTP."""

import json
import random
from collections.abc import Iterator
from uuid import uuid4

from benchmarks.harness import Bench, Row, Site, median_ms, p95, timings_ms

ANSWERS = 300


def run(bench: Bench) -> Iterator[Row]:
    with bench.anki() as collection:
        anki_list = median_ms(collection.sched.deck_due_tree)
        decks = collection.sched.deck_due_tree().children
        largest = max(decks, key=lambda deck: deck.total_including_children)

        def open_deck() -> None:
            # Choosing a deck is what makes Anki build its queue.
            collection.decks.select(1)
            collection.decks.select(largest.deck_id)
            collection.sched.getCard().question()

        anki_first = median_ms(open_deck)

    with bench.site() as site:
        ours = json.loads(site.request("/api/decks/?page_size=1000"))["results"]
        deck_id = next(deck["id"] for deck in ours if deck["name"] == largest.name)
        yield Row("Deck list", median_ms(lambda: site.request("/")), "ms", "≤ 0.5", anki_list)
        first = median_ms(lambda: site.request(f"/api/next/?deck={deck_id}"))
        yield Row("First card of the largest deck", first, "ms", "≤ 0.5", anki_first)
        page = median_ms(lambda: site.request(f"/decks/{deck_id}/"))
        yield Row("Page of the largest deck", page, "ms")
        fetches, answers = _sitting(site)
        both = [fetch + answer for fetch, answer in zip(fetches, answers, strict=True)]
        yield Row("Next card, p95", p95(fetches), "ms", "≤ 15 ms")
        yield Row("Answer, p95", p95(answers), "ms", "≤ 15 ms")
        yield Row("Answer and next card together, p95", p95(both), "ms", "≤ 15 ms")


def _sitting(site: Site) -> tuple[list[float], list[float]]:
    grades = random.Random(0).choices([1, 2, 3, 4], [12, 8, 70, 10], k=ANSWERS)
    shown: list[int] = []

    def fetch() -> None:
        shown.append(json.loads(site.request("/api/next/"))["cards"][0]["id"])

    def answer() -> None:
        body = {"answer_id": str(uuid4()), "card": shown[-1], "grade": grades[len(shown) - 1]}
        site.request("/api/answers/", {**body, "duration_ms": 2000})

    pairs = [(timings_ms(fetch, 1)[0], timings_ms(answer, 1)[0]) for _ in grades]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
