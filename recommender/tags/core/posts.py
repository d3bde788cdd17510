"""What the ranker is told. A post is a tagged note; on a public data set it has many authors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from recommender.vectors import Vectors

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Draft:
    text: str
    seconds: float
    user: int = 0
    # Which note this is. What the history holds under the same key is no evidence for it.
    key: int = -1
    deck: int = -1
    # The text's sentence embedding, when there is a model.
    vector: Vectors | None = None
    # The tags that it has so far.
    tags: Sequence[str] = ()
    # How many other people gave each tag to the same item.
    shared: Mapping[str, int] = field(default_factory=dict)
