"""Import and export. Cairn's times are whole commands, start-up included; Anki's are one call."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from anki.collection import Collection, ExportAnkiPackageOptions, ImportCsvRequest

from benchmarks.collection import write_table
from benchmarks.harness import USER, Bench, Install, Row, Site, import_into_anki, p95, timings_ms

# A small parent, because a process inherits its parent's peak memory.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.check_output([sys.executable, "-m", "cairn", *sys.argv[1:]])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps([time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes]))
"""
PAUSE_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float = 0


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "transfer"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    table = write_table(folder / "table.csv", rows=bench.notes)

    install = Install.fresh(folder / "cairn")
    with closing(Collection(str(folder / "package.anki2"))) as anki:
        ours = _cairn(install, "import", bench.package)
        yield from _rows(
            "Package import", ours, _peer(lambda: import_into_anki(anki, bench.package))
        )

        options = ExportAnkiPackageOptions(
            with_scheduling=True, with_deck_configs=True, with_media=True
        )
        out = str(folder / "anki.apkg")
        ours = _cairn(install, "export", folder / "cairn.apkg")
        theirs = _peer(lambda: anki.export_anki_package(out_path=out, options=options, limit=None))
        yield from _rows("Package export", ours, theirs)

    install = Install.fresh(folder / "cairn")
    with closing(Collection(str(folder / "table.anki2"))) as anki:
        request = ImportCsvRequest(
            path=str(table), metadata=anki.get_csv_metadata(str(table), None)
        )
        ours = _cairn(install, "import", table)
        yield from _rows("CSV import", ours, _peer(lambda: anki.import_csv(request)))
        if anki.note_count() != bench.notes:
            raise RuntimeError("Anki did not import the whole table.")

    yield Row(
        "Answer during another learner's import, p95", _answering_during_import(bench, folder), "ms"
    )
    shutil.rmtree(folder)


def _cairn(install: Install, command: str, file: Path) -> Cost:
    arguments = [sys.executable, "-c", _MEASURE, command, str(file), "--user", USER]
    return Cost(*json.loads(subprocess.check_output(arguments, env=install.environment)))


def _peer(action: Callable[[], object]) -> Cost:
    start, cpu_start = time.perf_counter(), time.process_time()
    action()
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start)


def _rows(name: str, ours: Cost, theirs: Cost) -> Iterator[Row]:
    yield Row(name, ours.seconds, "s", "≤ 1.0 of Anki's", theirs.seconds)
    yield Row(f"{name}, CPU", ours.cpu_seconds, "s", peer=theirs.cpu_seconds)
    yield Row(f"{name}, peak memory", ours.megabytes, "MB", "< 1000 MB")


def _answering_during_import(bench: Bench, folder: Path) -> float:
    install = Install.fresh(folder / "cairn")
    install.cairn("import", str(write_table(folder / "small.csv", rows=200)), "--user", USER)
    install.cairn("createsuperuser", "--noinput", "-v0", "--username", "other", "--email", "")
    install.cairn("work")
    command = [sys.executable, "-m", "cairn", "import", str(bench.package), "--user", "other"]
    with install.serving() as port:
        site = Site(install, port)
        cards = [card["id"] for card in json.loads(site.request("/api/cards/"))["results"]]
        timings: list[float] = []

        def answer() -> None:
            card = cards[len(timings) % len(cards)]
            site.request("/api/answers/", {"answer_id": str(uuid4()), "card": card, "grade": 3})

        with subprocess.Popen(command, env=install.environment, stdout=subprocess.DEVNULL) as job:
            while job.poll() is None:
                timings += timings_ms(answer, 1)
                time.sleep(PAUSE_SECONDS)
    if job.returncode:
        raise RuntimeError("The import failed.")
    return p95(timings)
