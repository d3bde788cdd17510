"""A school: 1,000 learners, of whom 200 answer every 4 s while imports and retraining run.

With DATABASE_URL and REDIS_URL set it uses those, two web processes, and Celery workers.
"""

import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from typing import Any
from uuid import uuid4

import requests

from benchmarks.collection import write_package
from benchmarks.harness import Bench, Install, Row, p95

LEARNERS, STUDYING = 1000, 200
SECONDS = 60
# Seconds between one learner's answers. The search for the ceiling starts from the target.
TARGET_PACE = 4.0
PACES = (12.0, 8.0, 6.0, 5.0, TARGET_PACE, 3.0, 2.5, 2.0, 1.6, 1.3, 1.0)
SLOWEST_P95_MS = 100
IMPORTED_NOTES = 5000
# As in the study page's source.js.
ANSWERS_PER_PACK = range(3, 8)
_CSRF = "c" * 32
_TRAINED = """
from flashcards.models import Job
print(Job.objects.filter(state="done").exclude(kind="import").count())
"""

type Account = dict[str, str]


class Phone:
    """Makes the study page's one request: an answer goes up, and cards may come back."""

    def __init__(self, account: Account, port: int) -> None:
        self._owner = account["owner"]
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self._headers = {
            "Cookie": f"cairn_session={account['session']}; csrftoken={_CSRF}",
            "X-CSRFToken": _CSRF,
        }
        self._pack: dict[str, Any] = {"cards": [], "version": ""}
        self._answered = self._lasts = 0
        self._chance = random.Random(self._owner)
        self._exchange([])

    def answer(self, grade: int) -> None:
        clock = {"device_ms": int(time.time() * 1000), "offset_ms": 0, "contact_ms": 0}
        card = self._pack["cards"][self._answered]
        self._answered += 1
        answer = {"card": card["id"], "grade": grade, "duration_ms": 4000}
        self._exchange([{"type": "answer", "id": str(uuid4()), "clock": clock, **answer}])

    def _exchange(self, changes: list[dict[str, Any]]) -> None:
        have = [card[part] for card in self._pack["cards"] for part in ("face", "style")]
        keep = self._pack["version"] if self._answered < self._lasts else ""
        body = {"owner": self._owner, "device_ms": int(time.time() * 1000), "changes": changes}
        sent = json.dumps({**body, "want": {"have": have, "keep": keep}})
        self._connection.request("POST", "/study/sync/", sent, self._headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status != 200 or (reply := json.loads(content))["refused"]:
            raise RuntimeError(f"An answer got {response.status}: {content[:200]!r}")
        if "cards" in reply["pack"]:
            self._pack, self._answered = reply["pack"], 0
            self._lasts = self._chance.choice(ANSWERS_PER_PACK)


def run(bench: Bench) -> Iterator[Row]:
    install, accounts = _school(bench)
    package = write_package(bench.folder / "upload.apkg", IMPORTED_NOTES, 4 * IMPORTED_NOTES, 1)
    uploaders, upload = iter(accounts[STUDYING:]), package.read_bytes()
    with _running(install) as ports, ThreadPoolExecutor(STUDYING + 1) as pool:
        phones = [Phone(*pair) for pair in zip(accounts[:STUDYING], cycle(ports), strict=False)]
        ceiling, step = 0.0, PACES.index(TARGET_PACE)
        tried = set()
        while step in range(len(PACES)) and step not in tried:
            tried.add(step)
            pace = PACES[step]
            trained, end = _jobs_done(install), time.monotonic() + SECONDS
            importing = pool.submit(_keep_importing, ports[0], uploaders, upload, end)
            sittings = [pool.submit(_study, *pair, pace, end) for pair in enumerate(phones)]
            # Any error ends the benchmark here.
            slow = p95([ms for sitting in sittings for ms in sitting.result()])
            imports, rate = importing.result(), STUDYING / pace
            work = f"{imports} imports and {_jobs_done(install) - trained} other jobs"
            target = f"≤ {SLOWEST_P95_MS} ms" if pace == TARGET_PACE else ""
            yield Row(f"{rate:.0f} answers a second beside {work}, p95", slow, "ms", target)
            if slow <= SLOWEST_P95_MS:
                ceiling = rate
            step += 1 if slow <= SLOWEST_P95_MS else -1
        yield Row(f"Ceiling, with p95 ≤ {SLOWEST_P95_MS} ms", ceiling, "answers a second")


def _school(bench: Bench) -> tuple[Install, list[Account]]:
    kept, serving = bench.folder / "school", bench.folder / "serving"
    if os.environ.get("DATABASE_URL"):
        kept = bench.folder / "school-elsewhere"
        shutil.rmtree(kept, ignore_errors=True)
    if not (kept / "accounts.json").exists():
        sizes = [str(kept), str(LEARNERS), str(STUDYING)]
        command = [sys.executable, "-m", "benchmarks.school", *sizes]
        accounts = subprocess.check_output(command, env=Install.fresh(kept).environment)
        (kept / "accounts.json").write_bytes(accounts)
    shutil.rmtree(serving, ignore_errors=True)
    shutil.copytree(kept, serving)
    return Install(serving), json.loads((kept / "accounts.json").read_text())


@contextmanager
def _running(install: Install) -> Iterator[list[int]]:
    with ExitStack() as stack:
        ports = [stack.enter_context(install.serving())]
        if os.environ.get("REDIS_URL"):
            ports.append(stack.enter_context(install.serving()))
            celery = ["nice", sys.executable, "-m", "celery", "-A", "cairn.celery"]
            worker = ["worker", "--concurrency", "1", "--queues"]
            for role in (["beat"], [*worker, "short"], [*worker, "long"]):
                process = subprocess.Popen(
                    celery + role, env=install.environment, stdout=subprocess.DEVNULL
                )
                stack.callback(process.wait)
                stack.callback(process.terminate)
        yield ports


def _study(seed: int, phone: Phone, pace: float, end: float) -> list[float]:
    """Timed from when each answer was due, so that a stalled server cannot hide its queue."""
    chance = random.Random(seed)
    due, timings = time.monotonic() + chance.uniform(0, pace), []
    while due < end:
        time.sleep(max(0, due - time.monotonic()))
        phone.answer(*chance.choices([1, 2, 3, 4], [12, 8, 70, 10]))
        timings.append(1000 * (time.monotonic() - due))
        due += pace * chance.uniform(0.5, 1.5)
    return timings


def _keep_importing(port: int, uploaders: Iterator[Account], package: bytes, end: float) -> int:
    api, imports = f"http://127.0.0.1:{port}/api", 0
    while time.monotonic() < end:
        token = {"Authorization": f"Token {next(uploaders)['token']}"}
        job = requests.post(f"{api}/imports/", files={"file": package}, headers=token).json()
        while job["state"] in ("waiting", "running"):
            time.sleep(1)
            job = requests.get(f"{api}/transfers/{job['id']}/", headers=token).json()
        if job["state"] != "done":
            raise RuntimeError(f"An import failed: {job['message']}")
        imports += 1
        # Or else imports, which go first, would leave no turn for retraining.
        time.sleep(5)
    return imports


def _jobs_done(install: Install) -> int:
    return int(install.cairn("shell", "-v0", "-c", _TRAINED))
