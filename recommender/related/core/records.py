"""What goes into a graph, and the names of its nodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import blake2b

from recommender.vectors import Bytes

_ID_BITS = 56

# The texts of those of the notes that still exist, by id.
type TextReader = Callable[[list[int]], Mapping[int, str]]
# Whether the learner called two notes related, by their ids with the lower first; latest last.
type Verdicts = Mapping[tuple[int, int], bool]


class Kind(IntEnum):
    """A node's key holds its kind and its id. A note's key is its id; all other nodes are hubs."""

    NOTE = 0
    TAG = 1
    SOURCE = 2
    EVENT = 3
    PERSON = 4
    DECK = 5

    def key(self, name: int | str) -> int:
        if isinstance(name, str):
            digest = blake2b(name.encode(errors="replace"), digest_size=_ID_BITS // 8).digest()
            name = int.from_bytes(digest)
        return self << _ID_BITS | name


def kind_and_id(key: int) -> tuple[Kind, int]:
    return Kind(key >> _ID_BITS), key & ((1 << _ID_BITS) - 1)


@dataclass(frozen=True)
class Notes:
    ids: Sequence[int]
    texts: Sequence[str]
    hubs: Sequence[Sequence[int]]
    # Zeros for a note with no embedding, and no columns at all without a model.
    meanings: Bytes
