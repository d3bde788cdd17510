"""One card's memory, as a row of numbers."""

from collections.abc import Iterable

import numpy as np

from flashcards.memory.log import Floats

Memories = Floats

STRENGTH, DIFFICULTY = range(2)
WIDTH = 2


def pack(memories: Memories) -> list[bytes]:
    """The bytes to store, one item per card."""
    rows = np.ascontiguousarray(memories, dtype="<f8")
    packed: list[bytes] = rows.view(f"V{8 * WIDTH}").ravel().tolist()
    return packed


def unpack(stored: Iterable[bytes | memoryview]) -> Memories:
    """The memories of several cards. Empty bytes stand for a new card."""
    new = bytes(8 * WIDTH)
    rows = np.frombuffer(b"".join([row or new for row in stored]), dtype="<f8")
    return rows.reshape(-1, WIDTH).astype(np.float64)
