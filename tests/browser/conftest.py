import os
import shutil
import threading

import pytest
from django.conf import settings as django_settings
from django.db import connection
from django.test import Client
from playwright.sync_api import sync_playwright

from flashcards import jobs
from tests.support import require

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# Browsers trust loopback, so plain HTTP on a home network is tested under another name for it.
LAN_HOST = "cairn.test"
LAN_FLAG = f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1"


def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "needs Chromium on PATH")
    # Playwright keeps an event loop in this thread, which Django takes for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET_FLAGS, LAN_FLAG])


@pytest.fixture
def console_errors():
    """Anything left in here fails the test; take out what the test brought about on purpose."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_device(chromium, console_errors):
    """Opens a page in a browser profile of its own: a phone, unless options say otherwise."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    def open_page(base_url, **options):
        context = chromium.new_context(base_url=base_url, **{**PHONE, **options})
        context.on("console", note)
        context.on("weberror", lambda error: console_errors.append(str(error.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    # A request still being served would deadlock with the emptying of the database.
    for thread in threading.enumerate():
        if "process_request_thread" in thread.name:
            thread.join(5)


@pytest.fixture
def device_of(live_server, new_device):
    """Opens a device on which the given learner is signed in to the live test server."""

    def open_page(learner, **options):
        client = Client()
        client.force_login(learner.user)
        name = django_settings.SESSION_COOKIE_NAME
        page = new_device(live_server.url, **options)
        cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
        page.context.add_cookies([cookie])
        return page

    return open_page


@pytest.fixture
def page(device_of, learner):
    return device_of(learner)


@pytest.fixture
def worker(transactional_db):
    """Runs jobs in the background, as Celery would."""
    stop = threading.Event()

    def work():
        while not stop.wait(0.1):
            jobs.run_waiting()
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stop.set()
    thread.join()
