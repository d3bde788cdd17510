"""The library's pages over HTTP, on a site of 1,000 learners and 2,000 published decks."""

import json
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Bench, Row, median_ms
from benchmarks.library_site import library_site

TARGET = "≤ 50 ms"


def run(bench: Bench) -> Iterator[Row]:
    with library_site(bench) as site:
        popular = json.loads(site.request("/api/library/"))["results"][0]
        group = json.loads(site.request("/api/groups/"))["results"][0]
        pages = {
            "first page": ("/decks/library/", popular["title"]),
            "best rated, page 50": ("/decks/library/?order=rated&page=50", "50 of"),
            "a tag": ("/decks/library/?tag=spanish", "Spanish"),
            "two words": ("/decks/library/?q=japanese+kanji", "Japanese kanji"),
            "one letter": ("/decks/library/?q=a", "Anatomy"),
            "a word that no deck has": ("/decks/library/?q=zebra", "No deck matches"),
            "a deck with its preview": (f"/decks/library/{popular['id']}/", "Sample 1 of"),
            "a group": (f"/decks/groups/{group['id']}/", "learner1"),
            "a search through the API": ("/api/library/?q=verbs", "verbs"),
        }
        for name, (path, expected) in pages.items():
            if expected.encode() not in site.request(path):
                raise RuntimeError(f"{path} does not show “{expected}”.")
            yield Row(f"Library: {name}", median_ms(partial(site.request, path)), "ms", TARGET)
