"""What is assumed of a learner before their own reviews say more."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from flashcards.memory.context import INSTANT_FEATURES
from flashcards.memory.newton import Belief
from flashcards.memory.strength import FEATURES

SHIPPED = Path(__file__).with_name("prior.json")
CURVE = ("log spread", "shape", "same-day shape")
WEIGHTS = CURVE + FEATURES


@dataclass(frozen=True, eq=False)
class Prior:
    scheduled: Belief
    instant: Belief

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_text(encoding="utf-8"))
        scheduled, instant = (
            Belief(np.array([part["mean"][name] for name in names]), np.array(part["precision"]))
            for part, names in [
                (stored["scheduled"], WEIGHTS),
                (stored["instant"], INSTANT_FEATURES),
            ]
        )
        return cls(scheduled, instant)

    def save(self, path: Path) -> None:
        stored = {
            part: {
                "mean": dict(zip(names, belief.mean.round(4).tolist(), strict=True)),
                "precision": belief.precision.round(3).tolist(),
            }
            for part, names, belief in [
                ("scheduled", WEIGHTS, self.scheduled),
                ("instant", INSTANT_FEATURES, self.instant),
            ]
        }
        path.write_text(json.dumps(stored) + "\n", encoding="utf-8")


@cache
def shipped_prior() -> Prior:
    return Prior.load(SHIPPED)
