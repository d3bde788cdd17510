"""Long work as a generator that yields its progress and returns its result."""

from collections.abc import Callable, Generator
from typing import Any


def retold[Given, Result, Told](
    steps: Generator[Given, None, Result], tell: Callable[[Given], Told]
) -> Generator[Told, None, Result]:
    """The same work, with its progress in other terms."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield tell(progress)


def finish[Result](steps: Generator[Any, None, Result]) -> Result:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
