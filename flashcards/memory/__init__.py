"""The recall model: how likely a learner is to remember a card, and what an answer does to that.

Forgetting is exponential at an uncertain rate. A card's **strength** is the delay, in days, at
which its recall has fallen to 90% (below half a day it gets there sooner); with the learner's curve
it fixes the card's recall at every delay. Everything is vectorised over cards and broadcasts
scalars, delays are in days, and nothing is changed in place. docs/recall.md describes the model.

A card's memory is one row of `Memories`. Treat it as opaque, and store it with `pack`/`unpack`.

    model = RecallModel.prior()                 # or RecallModel.from_dict(stored)
    model.new(n), model.seeded(interval_days)   # unseen cards; cards that come with no history
    model.strength(memories), model.difficulty(memories)     # a new card's strength is 0
    model.recall(strength, delay), model.mean_recall(strength, delay)
    model.delay_for(strength, recall)
    model.advance(memories, delay, grade)       # what an answer would do: previews, simulation
    model.typical(strength, difficulty)         # representative reviewed cards, for planning

A real answer also moves the learner's `Context`, which is stored beside their model:

    memory, context = model.answer(memory, context, time_ms=..., delay_days=..., grade=...)
    model.instant(memories, delay, context, time_ms=...)    # recall now, given today's form

`model.replay(log)` rebuilds every memory and the context from a `ReviewLog`, and agrees with
answering one at a time. When `refit_due` says so, call `refit(log, model)`; if the result says
`adopt`, store its model and replay the log under it.
"""

from flashcards.memory.context import Context
from flashcards.memory.fitting import Refit, refit, refit_due
from flashcards.memory.log import Grade, ReviewLog
from flashcards.memory.model import RecallModel, Replay
from flashcards.memory.state import Memories, pack, unpack

__all__ = [
    "Context",
    "Grade",
    "Memories",
    "RecallModel",
    "Refit",
    "Replay",
    "ReviewLog",
    "pack",
    "refit",
    "refit_due",
    "unpack",
]
