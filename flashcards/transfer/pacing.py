"""Long work in short steps, with its progress, on two cores."""

import gc
import sys
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from flashcards.steps import retold

# Work that yields the share of it that is done.
type Work[Result] = Generator[float, None, Result]


def stage[Result](
    work: Work[Result], start: float, end: float, message: str
) -> Generator[tuple[float, str], None, Result]:
    """Report `work` as the part of a job from `start` to `end`."""
    yield start, message
    return (yield from retold(work, lambda share: (start + share * (end - start), message)))


def slices(count: int, size: int) -> Iterator[tuple[slice, float]]:
    """Parts of a sequence, each with the share that is done after it."""
    for start in range(0, count, size):
        yield slice(start, start + size), min(1, (start + size) / count)


def prepared_slices[Result](
    count: int, size: int, prepare: Callable[[slice], Result]
) -> Iterator[tuple[slice, Result, float]]:
    """Like `slices`, while a thread prepares the next part. `prepare` must not use the database."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(prepare, slice(0, size))
        for part, share in slices(count, size):
            ready, coming = coming, helper.submit(prepare, slice(part.stop, part.stop + size))
            yield part, ready.result(), share


@contextmanager
def tuned_for_bulk() -> Iterator[None]:
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    # Python's collector would walk a large file's records over and over, and free none.
    gc.set_threshold(1_000_000)
    # The thread that writes gives up the interpreter for each statement, and needs it back soon.
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)
