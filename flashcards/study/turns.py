"""On SQLite, a process serves its study requests one at a time.

A thread that finds the write lock taken sleeps for longer and longer, while later ones overtake
it. Threads share one interpreter anyway, so a queue costs nothing, and is fair.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

# Behind a request that takes long, such as one with a slow search, the rest go ahead.
_PATIENCE_SECONDS = 0.15
_turn = threading.Lock()


@contextmanager
def in_turn() -> Iterator[None]:
    taken = connection.vendor == "sqlite" and _turn.acquire(timeout=_PATIENCE_SECONDS)
    try:
        yield
    finally:
        if taken:
            _turn.release()
