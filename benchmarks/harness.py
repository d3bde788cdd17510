"""What every benchmark shares. Each one is a module with `run(bench)` that yields rows."""

import http.client
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

USER = "bench"
_MAKE_CREDENTIALS = f"""
import json
from django.contrib.auth.models import User
from django.test import Client
from rest_framework.authtoken.models import Token
user = User.objects.get(username="{USER}")
user.learner.welcomed = True
user.learner.save()
client = Client()
client.force_login(user)
token = Token.objects.get_or_create(user=user)[0]
print(json.dumps([client.cookies["cairn_session"].value, token.key]))
"""


@dataclass(frozen=True)
class Row:
    name: str
    ours: float
    unit: str
    target: str = ""
    peer: float | None = None


def timings_ms(action: Callable[[], object], repeats: int = 20) -> list[float]:
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        timings.append((time.perf_counter() - start) * 1000)
    return timings


def median_ms(action: Callable[[], object], repeats: int = 20) -> float:
    return statistics.median(timings_ms(action, repeats))


def p95(timings: list[float]) -> float:
    return statistics.quantiles(timings, n=20, method="inclusive")[-1]


@dataclass(frozen=True)
class Install:
    """A data folder, and the `cairn` command run against it."""

    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        own = {"CAIRN_DATA_DIR": str(self.folder), "DJANGO_SETTINGS_MODULE": "cairn.settings"}
        # Embedding a large collection takes minutes, so a benchmark has to ask for it.
        return {"CAIRN_EMBEDDING_MODEL": "none", **os.environ, **own}

    def cairn(self, *arguments: str) -> str:
        command = [sys.executable, "-m", "cairn", *arguments]
        return subprocess.check_output(command, env=self.environment, text=True)

    @classmethod
    def fresh(cls, folder: Path) -> Install:
        shutil.rmtree(folder, ignore_errors=True)
        install = cls(folder)
        install.cairn("migrate", "-v0")
        install.cairn("createsuperuser", "--noinput", "-v0", "--username", USER, "--email", "")
        return install

    @contextmanager
    def serving(self) -> Iterator[int]:
        """Runs `cairn serve` on a free loopback port."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "cairn", "serve", "--port", str(port)]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    raise RuntimeError("The server did not start.")
                yield port
            finally:
                server.terminate()


class Site:
    """A signed-in learner's kept-alive connection to a running server."""

    def __init__(self, install: Install, port: int) -> None:
        self.install = install
        self.url = f"http://127.0.0.1:{port}"
        self.session, token = json.loads(install.cairn("shell", "-v0", "-c", _MAKE_CREDENTIALS))
        csrf = "c" * 32
        self._as_program = {"Authorization": f"Token {token}"}
        self._as_browser = {
            "Cookie": f"cairn_session={self.session}; csrftoken={csrf}",
            "X-CSRFToken": csrf,
        }
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def request(self, path: str, body: object = None, method: str = "POST") -> bytes:
        """A GET or, with a body, a POST: of a form if that is bytes, or else of JSON."""
        headers = self._as_program if path.startswith("/api/") else self._as_browser
        if body is None:
            self._connection.request("GET", path, headers=headers)
        elif isinstance(body, bytes):
            headers = {**headers, "Content-Type": "application/x-www-form-urlencoded"}
            self._connection.request("POST", path, body, headers)
        else:
            headers = {**headers, "Content-Type": "application/json"}
            self._connection.request(method, path, json.dumps(body), headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {content[:200]!r}")
        return content


@dataclass
class Bench:
    """One synthetic collection, loaded into Cairn and into Anki on first use."""

    folder: Path
    notes: int
    reviews: int

    @cached_property
    def package(self) -> Path:
        path = self.folder / f"collection-{self.notes}-{self.reviews}.apkg"
        if not path.exists():
            import_module("benchmarks.collection").write_package(path, self.notes, self.reviews)
        return path

    @cached_property
    def _loaded(self) -> Path:
        path = self.package.with_suffix(".cairn")
        if not path.exists():
            install = Install.fresh(self.folder / "loading")
            install.cairn("import", str(self.package), "--user", USER)
            install.cairn("work")
            install.folder.rename(path)
        return path

    @contextmanager
    def site(self) -> Iterator[Site]:
        """A server on its own copy of the imported collection."""
        install = Install(self.folder / "serving")
        shutil.rmtree(install.folder, ignore_errors=True)
        shutil.copytree(self._loaded, install.folder)
        with install.serving() as port:
            yield Site(install, port)

    @contextmanager
    def anki(self) -> Iterator[Any]:
        """Anki's `Collection`, holding the same package."""
        from anki.collection import Collection

        path = self.package.with_suffix(".anki2")
        loaded = path.exists()
        collection = Collection(str(path))
        try:
            if not loaded:
                import_into_anki(collection, self.package)
            yield collection
        finally:
            collection.close()


def import_into_anki(collection: Any, package: Path) -> None:
    from anki.collection import ImportAnkiPackageOptions, ImportAnkiPackageRequest

    options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
    collection.import_anki_package(
        ImportAnkiPackageRequest(package_path=str(package), options=options)
    )
