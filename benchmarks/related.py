"""Related cards over HTTP, an edit beside a rebuild, and the worker's memory.

Embedding every note would take minutes, and says nothing more than its rate does. So the model
embeds the first thousand notes, timed, and each of the others is given a stand-in: a random blend
of three of those vectors. Everything after that is the product's own path, with the model loaded
and embedding each edit and search. No row here says anything of the quality of the results.
"""

import json
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import astuple
from functools import partial
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import django
import numpy as np

from benchmarks.harness import Bench, Install, Row, Site, p95, timings_ms

if TYPE_CHECKING:
    from flashcards.models import Learner

MODEL = "Xenova/all-MiniLM-L6-v2"
REALLY_EMBEDDED = 1000
REQUESTS, EDITS = 200, 9


class _WithModel(Install):
    @property
    def environment(self) -> dict[str, str]:
        return {**super().environment, "CAIRN_EMBEDDING_MODEL": MODEL}


def run(bench: Bench) -> Iterator[Row]:
    install = _WithModel(bench.folder / "related")
    shutil.rmtree(install.folder, ignore_errors=True)
    shutil.copytree(bench._loaded, install.folder)
    install.cairn("migrate", "-v0")
    command = [sys.executable, "-m", __name__]
    for line in subprocess.check_output(command, env=install.environment).splitlines():
        yield Row(*json.loads(line))
    with install.serving() as port:
        yield from _over_http(Site(install, port), bench.notes)


def _over_http(site: Site, notes: int) -> Iterator[Row]:
    random = np.random.default_rng(0)

    def anywhere(path: str) -> None:
        site.request(path.format(random.integers(1, notes)))

    start = time.perf_counter()
    anywhere("/cards/{}/related/")
    yield Row(
        "Related cards: a process's first request", (time.perf_counter() - start) * 1000, "ms"
    )
    for name, path in [
        ("after an answer", "/cards/{}/related/"),
        ("by API", "/api/notes/{}/related/"),
    ]:
        timings = timings_ms(partial(anywhere, path), REQUESTS)
        yield Row(f"Related cards {name}: median", median(timings), "ms")
        yield Row(f"Related cards {name}: p95", p95(timings), "ms", "≤ 30 ms")

    page = json.loads(site.request("/api/notes/"))["results"]
    texts = iter([note["fields"][0] for note in page])

    def search() -> None:
        site.request(f"/api/related/search/?{urlencode({'q': next(texts)})}")

    search()
    yield Row("Search by meaning: p95", p95(timings_ms(search, len(page) - 1)), "ms")
    for name, path in [("The topic map", "/browse/map/"), ("Related decks", "/decks/2/related/")]:
        yield Row(name, median(timings_ms(partial(site.request, path), 5)), "ms")

    waits = [_until_reflected(site, page[n], page[-1 - n]) for n in range(EDITS)]
    yield Row("An edit is reflected: the first after a restart", waits[0], "s")
    yield Row("An edit is reflected: the slowest of the others", max(waits[1:]), "s", "≤ 2 s")


def _until_reflected(site: Site, note: dict[str, object], twin: dict[str, object]) -> float:
    """Rewrites a note to say what another does, and waits for it to be listed under that one."""
    assert isinstance(twin["fields"], list)
    fields = [f"{twin['fields'][0]} {{{{c1::again}}}}", twin["fields"][1]]
    start = time.perf_counter()
    site.request(f"/api/notes/{note['id']}/", {"fields": fields, "tags": twin["tags"]}, "PATCH")
    while time.perf_counter() - start < 120:
        found = json.loads(site.request(f"/api/notes/{twin['id']}/related/"))
        if found and found[0]["note"] == note["id"]:
            return time.perf_counter() - start
        time.sleep(0.05)
    raise RuntimeError("An edit was never reflected.")


def _as_the_worker() -> Iterator[Row]:
    """Times are of the processor, so that they hold on a busy machine."""
    from django.utils import timezone

    from flashcards import jobs
    from flashcards.library.notes import update_note
    from flashcards.models import Learner
    from recommender.model_state import FETCH_MODEL
    from recommender.related.jobs import REBUILD, UPDATE

    learner = Learner.objects.get()
    jobs.run(jobs.enqueue(FETCH_MODEL, None, model=MODEL).pk)
    yield _embed(learner)
    # Twice, since a rebuild needs most memory while the graph before it is still in use.
    for _rebuild in range(2):
        marks = [time.process_time()]
        note_time = partial(lambda into, *_: into.append(time.process_time()), marks)
        jobs.run(jobs.enqueue(REBUILD, learner).pk, between_steps=note_time)
        marks.append(time.process_time())
    rebuild = marks[-1] - marks[0]
    yield Row("A rebuild, without embedding", rebuild, "s")
    yield Row("… its longest step", max(end - start for start, end in pairwise(marks)), "s")

    costs = []
    for n, note in enumerate(learner.notes.order_by("-pk")[:EDITS]):
        fields, tags = [f"{note.fields[0]} edit {n}"], [f"topic::t{n}", "edited"]
        update_note(learner=learner, note=note, fields=fields, tags=tags, now=timezone.now())
        start = time.process_time()
        jobs.run(jobs.enqueue(UPDATE, learner).pk)
        costs.append(time.process_time() - start)
    yield Row("An edit of text and tags, beside a rebuild", median(costs), "s", "≤ 0.05", rebuild)
    jobs.run_waiting()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    yield Row("The worker's peak memory, with its other jobs", gigabytes, "GB", "≤ 1.5 GB")


def _embed(learner: Learner) -> Row:
    from flashcards.bulk import chunks
    from recommender.meanings import embed_notes, store_meanings, stored_meanings
    from recommender.related.reading import read_texts

    ids = sorted(learner.notes.values_list("pk", flat=True))
    texts = read_texts(learner, ids[:REALLY_EMBEDDED])
    start = time.process_time()
    embed_notes(learner, texts)
    each = (time.process_time() - start) / len(texts)
    real, random = (
        np.array(list(stored_meanings(learner, texts).values())),
        np.random.default_rng(0),
    )
    for part in chunks(ids[REALLY_EMBEDDED:]):
        blends = real[random.integers(len(real), size=(len(part), 3))].sum(axis=1)
        store_meanings(learner, read_texts(learner, part), blends)
    name = f"Embedding every note, estimated from {len(texts):,}; the rest get stand-in vectors"
    return Row(name, each * len(ids), "s")


if __name__ == "__main__":
    django.setup()
    for row in _as_the_worker():
        print(json.dumps(astuple(row)), flush=True)
