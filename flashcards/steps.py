"""Long work as a generator that yields its progress and returns its result."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

Given = TypeVar("Given")
Told = TypeVar("Told")
Result = TypeVar("Result")


def retold(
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


def finish(steps: Generator[Any, None, Result]) -> Result:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
