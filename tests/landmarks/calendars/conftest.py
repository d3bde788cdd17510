import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO

import pytest
from django.core.management import call_command

from flashcards.transfer.imports import import_now


@pytest.fixture
def upload(learner, tmp_path):
    """Imports bytes as a file, and gives the finished job."""

    def upload(content, name="calendar.ics", into=learner):
        (tmp_path / name).write_bytes(content)
        return import_now(learner=into, path=tmp_path / name)

    return upload


@pytest.fixture
def listed(learner):
    """What `cairn events --json` prints."""

    def listed(first="2024-01-01", until="2025-01-01", of=learner):
        out = StringIO()
        span = ["--from", first, "--to", until]
        call_command("events", "--user", str(of), *span, "--json", stdout=out)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    return listed


class Feed(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        self.server.release.wait(self.server.delay)
        self.send_response(self.server.status)
        for header in self.server.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def start_feed(settings):
    """Starts a calendar server on loopback. No test fetches from anywhere else."""
    servers = []
    settings.CALENDAR_HOSTS = []

    def start(body=b"", *, allowed=True):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Feed)
        server.handle_error = lambda *_: None
        vars(server).update(body=body, status=200, headers={}, asked=0, delay=0)
        server.release = threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        server.address = f"http://{server.host}/private-zqxtoken/basic.ics"
        if allowed:
            settings.CALENDAR_HOSTS.append(server.host)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.release.set()
        server.shutdown()
        server.server_close()
