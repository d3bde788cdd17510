"""Adding cards up by deck and box."""

import numpy as np

from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.boxes import BOXES, box_of
from flashcards.leitner.plan import Plan
from flashcards.leitner.policy import longest_delay
from flashcards.memory import RecallModel


def box_totals(
    plan: Plan,
    model: RecallModel,
    deck: Ints,
    strength: Floats,
    difficulty: Floats,
    days_waited: Floats | Ints,
) -> dict[int, Floats]:
    """`Plan.box_totals` for these cards."""
    delay = plan.policies.delay(strength, difficulty, plan.targets_of(deck))
    delay = np.minimum(delay, longest_delay(model, plan.settings, strength))
    recall = model.recall(strength, days_waited)
    decks, row = np.unique(deck, return_inverse=True)
    cell = row * BOXES + box_of(strength) - 1
    sums = [np.bincount(cell, x, len(decks) * BOXES) for x in (None, 1 / delay, delay, recall)]
    totals = np.stack(sums, axis=1).astype(np.float64).reshape(len(decks), BOXES, 4)
    return dict(zip(decks.tolist(), totals, strict=True))
