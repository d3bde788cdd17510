"""Incremental Probabilistic Action Modeling (Davison and Hirsh, 1998): what follows what."""

from dataclasses import dataclass, field

# The share of a row that outlives each update.
KEPT = 0.8
# What has faded below this is forgotten, which holds a row to about 25 actions.
_FAINTEST = 0.001
MOST_ACTIONS = 100

type Chances = dict[str, float]


@dataclass
class Ipam:
    last: str = ""
    after: dict[str, Chances] = field(default_factory=dict)
    # Whatever came before. It starts each new row, and orders what a row says nothing of.
    anywhere: Chances = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)

    def predicted(self) -> list[str]:
        """Every remembered action, the likeliest to come next first."""
        row = self.after.get(self.last, {})
        return sorted(
            self.most_frequent(), key=lambda a: (-row.get(a, 0), -self.anywhere.get(a, 0))
        )

    def most_frequent(self) -> list[str]:
        return sorted(self.counts, key=lambda a: (-self.counts[a], -self.anywhere.get(a, 0), a))

    def observe(self, action: str) -> None:
        if self.last:
            self.after[self.last] = _favouring(self.after.get(self.last, self.anywhere), action)
        self.anywhere = _favouring(self.anywhere, action)
        self.counts[action] = self.counts.get(action, 0) + 1
        self.last = action
        if len(self.counts) > MOST_ACTIONS:
            rarest = next(a for a in reversed(self.most_frequent()) if a not in self.anywhere)
            del self.counts[rarest]
            self.after.pop(rarest, None)


def _favouring(row: Chances, action: str) -> Chances:
    """Scales the row down and gives `action` the share freed. What a row lacks of 1 is unseen."""
    faded = {a: round(p * KEPT, 5) for a, p in row.items() if p > _FAINTEST}
    return faded | {action: round(faded.get(action, 0) + 1 - KEPT, 5)}
