"""Every page, endpoint and command about a collection, at 1,000 notes and at the full size.

Calendars, the library and recommendations have data and benchmarks of their own.
"""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from statistics import median

from django.urls import URLPattern, URLResolver, get_resolver

from benchmarks.harness import USER, Bench, Row, median_ms

SMALL_NOTES, SMALL_REVIEWS = 1000, 10_000
SLOWEST_SHOWN = 12
_LIST = "from benchmarks.pages import print_addresses; print_addresses()"
_ARGUMENT = re.compile(r"<(?:\w+:)?(\w+)>")


def run(bench: Bench) -> Iterator[Row]:
    for sized in Bench(bench.folder, SMALL_NOTES, SMALL_REVIEWS), bench:
        size, timings = f"{sized.notes:,} notes", {}
        with sized.site() as site:
            for pattern, url in json.loads(site.install.cairn("shell", "-v0", "-c", _LIST)).items():
                # Some take only a POST, or need a query.
                with suppress(RuntimeError):
                    timings[pattern] = median_ms(partial(site.request, url), 3)
        yield Row(f"{size}: the median of {len(timings)} addresses", median(timings.values()), "ms")
        for pattern in sorted(timings, key=timings.__getitem__, reverse=True)[:SLOWEST_SHOWN]:
            yield Row(f"{size}: `/{pattern}`", timings[pattern], "ms")

        out = bench.folder / "written"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        for name, arguments in {
            "cards": ["cards", "--user", USER, "--json"],
            "export .csv": ["export", str(out / "notes.csv"), "--user", USER],
            "export .zip": ["export", str(out / "all.zip"), "--user", USER],
            "backup": ["backup", str(out / "site")],
        }.items():
            seconds = median_ms(partial(site.install.cairn, *arguments), 1) / 1000
            yield Row(f"{size}: `cairn {name}`", seconds, "s")


def print_addresses() -> None:
    from flashcards.models import Learner

    learner = Learner.objects.get()
    card = learner.cards.order_by("-reps")[0]
    known = {
        "deck_id": learner.decks.get(name=card.deck.levels[0]).pk,
        "card_id": card.pk,
        "note_id": card.note_id,
        "note_type_id": card.note.note_type_id,
        "ordinal": 0,
        "tag_id": card.note.tags.order_by("pk")[0].pk,
    }
    addresses = {
        pattern: "/" + _ARGUMENT.sub(lambda argument: str(known[argument[1]]), pattern)
        for pattern in _patterns(get_resolver().url_patterns, "")
        if {*_ARGUMENT.findall(pattern)} <= known.keys() and "(?P" not in pattern
    }
    print(json.dumps(addresses))


def _patterns(entries: Iterable[URLPattern | URLResolver], prefix: str) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, URLResolver):
            yield from _patterns(entry.url_patterns, f"{prefix}{entry.pattern}")
        else:
            yield f"{prefix}{entry.pattern}"
