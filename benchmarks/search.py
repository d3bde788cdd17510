"""The browser's first page over HTTP, beside Anki's search for the same cards.

Anki's time is `find_cards` alone, in this process: it neither sorts nor draws rows. Its result
is also the count, which Cairn's page asks for afterwards; the rows "with its count" add that.
"""

import json
import re
import time
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlencode

from benchmarks.collection import TAG, WORD
from benchmarks.harness import Bench, Row, Site, median_ms

TARGET = "≤ 0.5"
SEARCHES = {
    "a word": WORD,
    "a tag": f"tag:{TAG}",
    "a rare word": "figure-4200.png",
    "a word that is nowhere": "xylophone",
    "a word in most notes": "a",
    "one Chinese character": "山",
    "a character that is nowhere": "猫",
    "a word in a deck": f"{WORD} deck:Medicine",
}


def run(bench: Bench) -> Iterator[Row]:
    with bench.anki() as anki:
        counts = {query: len(anki.find_cards(query)) for query in SEARCHES.values()}
        with bench.site() as site:
            for name, query in SEARCHES.items():
                page, count = (
                    partial(site.request, f"{path}?{urlencode({'q': query})}")
                    for path in ("/browse/", "/browse/count/")
                )
                if (found := _number_in(count())) != counts[query]:
                    raise RuntimeError(f"{query} finds {found} cards; Anki finds {counts[query]}.")
                peer = median_ms(partial(anki.find_cards, query, order=False))
                ours = median_ms(page)
                yield Row(f"Search for {name}: first page", ours, "ms", TARGET, peer)
                if name in ("a word", "a tag"):
                    yield Row("… with its count", ours + median_ms(count), "ms", peer=peer)
            yield from _changing_everything(site)


def _number_in(page: bytes) -> int:
    found = re.search(rb'data-count="(\d+)"', page)
    assert found
    return int(found[1])


def _changing_everything(site: Site) -> Iterator[Row]:
    """Suspends every card, while timing another write, which has to wait for the same lock."""
    start = time.perf_counter()
    change = json.loads(site.request("/api/changes/", {"action": "suspend", "search": "deck:*"}))
    yield Row("Suspend every card: the request", (time.perf_counter() - start) * 1000, "ms")
    waits = [0.0]
    while change["state"] != "done":
        if change["problem"]:
            raise RuntimeError(change["problem"])
        write = partial(site.request, "/api/saved-searches/", {"name": "Due", "query": "is:due"})
        waits.append(median_ms(write, repeats=1))
        time.sleep(0.1)
        change = json.loads(site.request(f"/api/changes/{change['id']}/"))
    yield Row("Suspend every card: until done", time.perf_counter() - start, "s")
    yield Row("Suspend every card: longest wait of another write", max(waits), "ms")
