"""Array types, and the JSON form of the dataclasses that hold them."""

import base64
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]


def _pack(array: Floats | np.generic) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return [list(array.shape), base64.b64encode(array.astype("<f4").tobytes()).decode()]


def _unpack(_: type, packed: list[Any]) -> Floats:
    shape, text = packed
    return np.frombuffer(base64.b64decode(text), "<f4").astype(np.float64).reshape(shape)


class Stored:
    """A dataclass that survives a trip through JSON. Arrays keep single precision."""

    def to_dict(self) -> dict[str, Any]:
        stored: dict[str, Any] = msgspec.to_builtins(self, str_keys=True, enc_hook=_pack)
        return stored

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return msgspec.convert(stored, cls, str_keys=True, dec_hook=_unpack)
