"""What is known about the learner, as opposed to a card, between refits."""

from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Context:
    """`Context()` is a learner with no history."""

    form: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """An empty dictionary gives a learner with no history."""
        return cls(**stored)
