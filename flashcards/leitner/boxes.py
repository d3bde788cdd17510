"""Boxes are bands of strength, each twice as wide as the last."""

import numpy as np
from numpy.typing import ArrayLike

from flashcards.leitner.arrays import Floats, Ints

BOXES = 12
# The least strength, in days, of box 1, box 2 and so on.
BOX_FLOORS = (0.0, *(2.0**power for power in range(BOXES - 1)))
# A card that has been seen is "being learned" while its strength is below this.
LEARNED_STRENGTH = 16.0

# The planner's states: the middle of every box, with two more for either open end, by lane.
NODES = 2.0 ** (np.arange(-2, BOXES + 2) - 0.5)
LANES = np.linspace(0, 1, 6)
STATE_STRENGTH = np.repeat(NODES, len(LANES))
STATE_DIFFICULTY = np.tile(LANES, len(NODES))
STATES = len(STATE_STRENGTH)


def box_of(strength: ArrayLike) -> Ints:
    """From 1 to BOXES, for cards that have been seen."""
    return np.asarray(np.searchsorted(BOX_FLOORS, np.asarray(strength), side="right"))


def nearest_states(strength: Floats, difficulty: Floats) -> tuple[Ints, Floats]:
    """The four states around each card and their weights, along a new first axis."""
    node = np.log2(strength.clip(NODES[0], NODES[-1]) / NODES[0])
    lane = difficulty.clip(0, 1) * (len(LANES) - 1)
    low_node = np.minimum(node.astype(np.int64), len(NODES) - 2)
    low_lane = np.minimum(lane.astype(np.int64), len(LANES) - 2)
    up, across = node - low_node, lane - low_lane
    states = np.add.outer([0, 1, len(LANES), len(LANES) + 1], low_node * len(LANES) + low_lane)
    weights = [(1 - up) * (1 - across), (1 - up) * across, up * (1 - across), up * across]
    return states, np.array(weights)


def tally(strength: Floats, difficulty: Floats, mass: Floats, row: Ints, rows: int) -> Floats:
    """Add cards up into a table of `rows` by STATES."""
    states, weights = nearest_states(strength, difficulty)
    cells = np.bincount((row * STATES + states).ravel(), (weights * mass).ravel(), rows * STATES)
    return cells.astype(np.float64).reshape(rows, STATES)
