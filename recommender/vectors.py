"""Dense rows: scaled to length 1, and stored as bytes."""

import numpy as np
from numpy.typing import NDArray

type Vectors = NDArray[np.float32]
type Bytes = NDArray[np.int8]
type Ids = NDArray[np.int64]


def unit(rows: Vectors | Bytes) -> Vectors:
    """Rows of zeros stay as they are."""
    floats = rows.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", floats, floats))
    floats /= np.maximum(lengths, 1e-12)[..., None]
    return floats


def quantised(rows: Vectors) -> Bytes:
    """Keeps each row's direction, which `unit` gives back to within about 1%."""
    largest = np.abs(rows).max(axis=-1, keepdims=True, initial=1e-12)
    rounded: Bytes = np.rint(rows * (127 / largest)).astype(np.int8)
    return rounded
