"""A learner's recall model, and the memories that it keeps on their cards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from flashcards.bulk import rows_where
from flashcards.days import DAY_MS
from flashcards.memory import Context, Memories, RecallModel, Replay, pack, unpack
from flashcards.models import Card, Learner, MemoryFit

MEMORY_COLUMNS = ["memory", "strength", "difficulty", "last_review_ms"]
NO_MEMORY = (None, None, None, None)


@dataclass(frozen=True)
class Mind:
    fit: MemoryFit
    model: RecallModel
    context: Context


def mind_of(learner: Learner) -> Mind:
    [fit] = rows_where(MemoryFit, "owner_id = %s", learner.pk) or [MemoryFit(owner=learner)]
    model = RecallModel.from_dict(fit.parameters or {})
    return Mind(fit, model, Context.from_dict(fit.context or {}))


def memories_of(cards: Sequence[Card]) -> Memories:
    return unpack([card.memory or b"" for card in cards], [c.pooled_difficulty for c in cards])


def memory_columns(
    model: RecallModel, memories: Memories, last_review_ms: list[int]
) -> Iterator[tuple[Any, ...]]:
    """The values of `MEMORY_COLUMNS` for each card."""
    strengths, difficulties = model.strength(memories), model.difficulty(memories)
    columns = pack(memories), strengths.tolist(), difficulties.tolist(), last_review_ms
    return (row if row[1] > 0 else NO_MEMORY for row in zip(*columns, strict=True))


def replayed_columns(model: RecallModel, replay: Replay) -> dict[int, tuple[Any, ...]]:
    columns = memory_columns(model, replay.memories, replay.last_review_ms.tolist())
    return dict(zip(replay.card.tolist(), columns, strict=True))


def days_since_review(card: Card, now_ms: int) -> float:
    return 0.0 if card.last_review_ms is None else max(0, now_ms - card.last_review_ms) / DAY_MS


def recall_now(model: RecallModel, card: Card, now_ms: int) -> float | None:
    if card.strength is None:
        return None
    return float(model.recall(card.strength, days_since_review(card, now_ms)))
