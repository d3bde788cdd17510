"""A real Cairn in processes of its own, which a test can kill, and a phone that studies on it."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

import requests

from tests.server import CAIRN, cairn, free_port, running, wait_until

_ENROL = """
import json
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
users = [User.objects.create(username=name) for name in {names!r}]
for user in users:
    user.learner.minutes_per_day = 600
    user.learner.save()
print(json.dumps({{user.username: Token.objects.create(user=user).key for user in users}}))
"""
CELERY = [sys.executable, "-m", "celery", "-A", "cairn.celery"]


class Site(ExitStack):
    """Every process that it starts ends with the block."""

    def __init__(self, env, learners):
        super().__init__()
        self.env, self.port = env, free_port()
        cairn(env, "migrate")
        self.tokens = json.loads(self.shell(_ENROL.format(names=list(learners))))

    def shell(self, code):
        return cairn(self.env, "shell", "-v0", "-c", code)

    def audit(self, function="report"):
        return json.loads(
            self.shell(f"from tests.services import audit; audit.{function}()") or "0"
        )

    def start_web(self, port=None):
        command = [*CAIRN, "serve", "--port", str(port or self.port)]
        process = self.enter_context(running(command, self.env, subprocess.PIPE))
        assert "Cairn is at" in process.stdout.readline()
        return process

    def start_workers(self):
        worker = [*CELERY, "worker", "--concurrency", "1", "--queues"]
        commands = [*CELERY, "beat"], [*worker, "short"], [*worker, "long"]
        return [self.enter_context(running(command, self.env)) for command in commands]

    def send(self, learner, method, path, port=None, **options):
        url = f"http://127.0.0.1:{port or self.port}/api/{path}"
        token = {"Authorization": f"Token {self.tokens[learner]}"}
        return requests.request(method, url, headers=token, timeout=60, **options)

    def api(self, learner, path, body=None, **options):
        method = "POST" if body is not None or "files" in options else "GET"
        response = self.send(learner, method, path, json=body, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def upload(self, learner, path):
        return self.api(learner, "imports/", files={"file": (path.name, path.read_bytes())})["id"]

    def outcome(self, learner, job_id):
        def ended():
            state = self.api(learner, f"transfers/{job_id}/")["state"]
            return state if state in ("done", "failed") else None

        return wait_until(ended)


def kill(process):
    """With everything that it has started."""
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def embedded_worker_of(web):
    for task in Path(f"/proc/{web.pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            for child in (task / "children").read_text().split():
                if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
                    return int(child)
    return None


class Phone(threading.Thread):
    """Answers until the block ends. Like the study page, it resends each until it is taken."""

    def __init__(self, site, learner):
        super().__init__(daemon=True)
        self.site, self.learner = site, learner
        self.acknowledged, self.statuses, self._over = [], set(), threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_error):
        self._over.set()
        self.join(30)

    def run(self):
        while not self._over.wait(0.05):
            for card in self._until_taken("GET", "next/")["cards"] or self._any_card():
                grade = [3, 1, 3, 4, 2][len(self.acknowledged) % 5]
                answer = {"answer_id": str(uuid4()), "card": card["id"], "grade": grade}
                self._until_taken("POST", "answers/", json={**answer, "duration_ms": 3000})
                self.acknowledged.append(answer["answer_id"])

    def _any_card(self):
        """For when the day's minutes are used up."""
        cards = self._until_taken("GET", "cards/")["results"]
        return [cards[len(self.acknowledged) % len(cards)]]

    def _until_taken(self, method, path, **options):
        while True:
            with suppress(requests.RequestException):
                response = self.site.send(self.learner, method, path, **options)
                self.statuses.add(response.status_code)
                if response.ok:
                    return response.json()
            time.sleep(0.1)

    def wait_for_answers(self, count=5):
        goal = len(self.acknowledged) + count
        wait_until(lambda: len(self.acknowledged) >= goal)
