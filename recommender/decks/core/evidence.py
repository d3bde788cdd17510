"""What learners have shown of their taste, on one scale."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.decks.core.sparse import Flags, Floats, Ints

# From here up a deck counts as liked: taking it is just enough, and so are four stars.
LIKED = 0.5
WISHED = 2.0
# Other people's choices count only where this many agree, so that nobody shows.
FEWEST_PEOPLE = 3
_CARDS_OF_A_REGULAR = 50


class Verdict(StrEnum):
    INTERESTING = "interesting"
    NOT_INTERESTING = "not_interesting"
    KNOWN = "known"
    MORE = "more"


_LIKING = {
    Verdict.NOT_INTERESTING: -1.0,
    Verdict.KNOWN: 0.2,
    Verdict.INTERESTING: 1.0,
}


def liking(
    *, taken: bool, cards_studied: int = 0, stars: float | None = None, verdict: str | None = None
) -> float:
    """From -1 to 2. Stars come from having tried a deck, so only a wish overrules them."""
    if verdict == Verdict.MORE:
        return WISHED
    if stars is not None:
        return max(-1.0, (stars - 3) / 1.5)
    said = _LIKING[Verdict(verdict)] if verdict else 0.0
    if not taken:
        return said
    return max(said, LIKED + (1 - LIKED) * min(1.0, cards_studied / _CARDS_OF_A_REGULAR))


@dataclass(frozen=True)
class Evidence:
    """An entry for each (learner, deck) pair that has met; by learner, then oldest first."""

    learners: Ints
    # Places in the catalogue.
    decks: Ints
    days: Floats
    likings: Floats
    # They have the deck, or say that they know what is in it.
    known: Flags

    @classmethod
    def of(cls, rows: list[tuple[int, int, float, float, bool]]) -> Evidence:
        learners, decks, days, likings, known = np.array(rows, np.float64).reshape(-1, 5).T
        found = cls(learners.astype(np.int64), decks.astype(np.int64), days, likings, known > 0)
        return found[np.lexsort((decks, days, learners))]

    def __len__(self) -> int:
        return len(self.decks)

    def __getitem__(self, chosen: Ints | Flags | slice) -> Evidence:
        return Evidence(*(column[chosen] for column in vars(self).values()))

    def by_learner(self) -> dict[int, Evidence]:
        ids, firsts, counts = np.unique(self.learners, return_index=True, return_counts=True)
        return {
            int(learner): self[first : first + count]
            for learner, first, count in zip(ids, firsts, counts, strict=True)
        }

    def earliest(self, share: float) -> Flags:
        """Marks that share of each learner's entries, rounded down."""
        firsts = np.searchsorted(self.learners, self.learners)
        counts = np.searchsorted(self.learners, self.learners, "right") - firsts
        marked: Flags = np.arange(len(self)) - firsts < np.floor(counts * share + 1e-9)
        return marked


def recency(count: int, half_life: float) -> Floats:
    """1 for the last of `count` entries, halving every `half_life` entries before it."""
    weights: Floats = 0.5 ** (np.arange(count)[::-1] / half_life)
    return weights
