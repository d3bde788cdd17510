"""What a review does to a card, on average: the edges of the long-term queue network."""

from dataclasses import dataclass

import numpy as np

from flashcards.leitner.answers import GRADES, STEP_SECONDS, after_each_grade
from flashcards.leitner.arrays import Floats, Ints
from flashcards.leitner.boxes import tally
from flashcards.leitner.inputs import Costs, Phase
from flashcards.memory import Grade, Memories, RecallModel

DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Step:
    """By card, then by grade: its chance, and the card as the sitting leaves it."""

    chance: Floats
    strength: Floats
    difficulty: Floats
    seconds: Floats  # Expected, by card.

    def routes(self, mass: Floats, row: Ints, rows: int) -> Floats:
        """Where `mass` of each card goes, added up by `row` and state."""
        moved = self.chance * mass[:, None]
        return tally(self.strength, self.difficulty, moved, row[:, None], rows)


def review(
    model: RecallModel, costs: Costs, strength: Floats, difficulty: Floats, delay: Floats
) -> Step:
    recall = model.recall(strength, delay)
    after = after_each_grade(model, model.typical(strength, difficulty), delay)
    after[::4] = _relearned(model, after[::4], STEP_SECONDS[Phase.REVIEW, 0])
    chance = np.column_stack([1 - recall, np.outer(recall, costs.pass_grades)])
    seconds = recall * costs.pass_seconds + (1 - recall) * costs.lapse_seconds
    return _step(model, after, chance, seconds)


def introduction(model: RecallModel, costs: Costs) -> Step:
    after = model.advance(model.new(4), 0.0, GRADES)
    steps = STEP_SECONDS[Phase.NEW]
    after[steps > 0] = _relearned(model, after[steps > 0], steps[steps > 0])
    return _step(model, after, np.array([costs.first_grades]), np.array([costs.new_seconds]))


def _relearned(model: RecallModel, memories: Memories, seconds: Ints | np.int64) -> Memories:
    return model.advance(memories, seconds / DAY_SECONDS, Grade.GOOD)


def _step(model: RecallModel, after: Memories, chance: Floats, seconds: Floats) -> Step:
    strength, difficulty = model.strength(after), model.difficulty(after)
    return Step(chance, strength.reshape(-1, 4), difficulty.reshape(-1, 4), seconds)
