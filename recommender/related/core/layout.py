"""Circles on a map, with like topics near each other and none overlapping."""

from dataclasses import dataclass

import numpy as np

from recommender.vectors import Ids, Vectors

WIDTH = 360
_LEAST_RADIUS, _LARGEST_RADIUS, _GAP = 31, 62, 3
_PACKING = 0.55
_ROUNDS = 200


@dataclass(frozen=True)
class Circle:
    x: int
    y: int
    radius: int


def lay_out(centres: Vectors, sizes: Ids) -> tuple[list[Circle], int]:
    """The circles, and the height of the map."""
    radii = np.maximum(_LEAST_RADIUS, _LARGEST_RADIUS * np.sqrt(sizes / sizes.max())) + _GAP
    height = max(2 * radii.max(), np.pi * (radii**2).sum() / _PACKING / WIDTH)
    box = np.array([WIDTH, height])
    # The two main directions in which topics differ; by rank, so that an outlier takes no room.
    left, _values, _right = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)
    axes = np.pad(left, ((0, 0), (0, 1)))[:, [1, 0]]
    places = (axes.argsort(axis=0).argsort(axis=0) + 0.5) / len(sizes) * box
    for _round in range(_ROUNDS):
        offsets = places[:, None] - places
        distances = np.maximum(np.linalg.norm(offsets, axis=2), 1e-6)
        overlaps = np.maximum(radii[:, None] + radii - distances, 0)
        np.fill_diagonal(overlaps, 0)
        places += 0.6 * (offsets * (overlaps / distances)[:, :, None]).sum(axis=1)
        places = places.clip(radii[:, None], box - radii[:, None])
        if overlaps.max() < 0.5:
            break
    circles = [
        Circle(round(x), round(y), round(radius - _GAP))
        for (x, y), radius in zip(places.tolist(), radii.tolist(), strict=True)
    ]
    return circles, round(height)
