"""The Celery worker that `cairn serve` runs beside the site when there is no Redis."""

import multiprocessing
import os
import signal
import threading
import time
from multiprocessing.connection import wait

_RESTART_PAUSE_SECONDS = 1


def keep_worker_running() -> None:
    threading.Thread(target=_supervise, name="worker-supervisor", daemon=True).start()


def _supervise() -> None:
    while threading.main_thread().is_alive():
        child = multiprocessing.get_context("spawn").Process(target=_work, daemon=True)
        child.start()
        child.join()
        time.sleep(_RESTART_PAUSE_SECONDS)


def _work() -> None:
    import django
    from celery.beat import Scheduler, Service

    from cairn.celery import app

    # Ctrl-C reaches the whole process group; the parent decides when this one ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    app.loader.import_default_modules()
    # The in-memory broker reaches only this process, so beat has to be a thread of it.
    threading.Thread(target=Service(app, scheduler_cls=Scheduler).start, daemon=True).start()
    app.WorkController(
        pool_cls="solo", without_heartbeat=True, without_mingle=True, without_gossip=True
    ).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    # No clean-up is owed: an unfinished job is still in its table, and runs again.
    os._exit(0)
