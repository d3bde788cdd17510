"""From a candidate's evidence to the log odds that the note gets that tag: one hidden layer."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from recommender.vectors import Vectors

SHIPPED = Path(__file__).with_name("weights.json")
_HIDDEN = 64
_BATCH = 512


@dataclass(frozen=True)
class Ranker:
    columns: list[str]
    centre: Vectors
    scale: Vectors
    # Into the hidden layer, its bias, out of it, straight through, and the last bias.
    layers: list[Vectors]

    def log_odds(self, table: Vectors) -> Vectors:
        return _forward(self.layers, self.standardised(table))[1]

    def standardised(self, table: Vectors) -> Vectors:
        return np.clip((table - self.centre) / self.scale, -8, 8)

    def to_json(self) -> dict[str, Any]:
        def listed(array: Vectors) -> Any:
            return array.astype(np.float64).round(4).tolist()

        return {
            "columns": self.columns,
            "centre": listed(self.centre),
            "scale": listed(self.scale),
            "layers": [listed(layer) for layer in self.layers],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Ranker:
        centre, scale, *layers = (
            np.array(each, np.float32)
            for each in (stored["centre"], stored["scale"], *stored["layers"])
        )
        return cls(stored["columns"], centre, scale, layers)

    @classmethod
    def untrained(cls, columns: Sequence[str], table: Vectors) -> Ranker:
        random, width = np.random.default_rng(0), len(columns)
        layers = [
            random.normal(0, 0.5 * width**-0.5, (width, _HIDDEN)),
            np.zeros(_HIDDEN),
            random.normal(0, 0.05, _HIDDEN),
            np.zeros(width),
            np.array([-4.0]),
        ]
        scale = np.maximum(table.std(axis=0), 0.05)
        return cls(list(columns), table.mean(axis=0), scale, [w.astype(np.float32) for w in layers])


@cache
def shipped_ranker() -> Ranker:
    return Ranker.from_json(json.loads(SHIPPED.read_text()))


def chance(log_odds: Vectors) -> Vectors:
    return (0.5 + 0.5 * np.tanh(log_odds / 2)).astype(np.float32)


def _forward(layers: Sequence[Vectors], inputs: Vectors) -> tuple[Vectors, Vectors]:
    inward, bias, outward, straight, last = layers
    hidden = np.maximum(inputs @ inward + bias, 0)
    return hidden, hidden @ outward + inputs @ straight + last


def fit(
    start: Ranker,
    table: Vectors,
    given: Vectors,
    weights: Vectors,
    *,
    passes: int,
    rate: float,
    pull: float,
) -> Ranker:
    """Weighted logistic loss by Adam, with every weight pulled towards where it started."""
    inputs = start.standardised(table)
    layers = [layer.copy() for layer in start.layers]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    batches = list(_batches(len(inputs), passes))
    for step, rows in enumerate(batches, 1):
        batch = inputs[rows]
        hidden, log_odds = _forward(layers, batch)
        error = (chance(log_odds) - given[rows]) * weights[rows] / np.float32(_BATCH)
        back = error[:, None] * layers[2] * (hidden > 0)
        slopes = (batch.T @ back, back.sum(axis=0), error @ hidden, error @ batch, error.sum())
        pace = rate * (1 - (step - 1) / len(batches)) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for layer, first, slope, mean, square in zip(
            layers, start.layers, slopes, means, squares, strict=True
        ):
            pulled = slope + pull * (layer - first)
            mean += 0.1 * (pulled - mean)
            square += 0.001 * (pulled**2 - square)
            layer -= pace * mean / (np.sqrt(square) + 1e-8)
    return Ranker(start.columns, start.centre, start.scale, layers)


def _batches(count: int, passes: int) -> Iterator[Any]:
    random = np.random.default_rng(0)
    for _ in range(passes):
        yield from np.array_split(random.permutation(count), -(-count // _BATCH))
