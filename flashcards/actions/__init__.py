"""Actions on many cards or notes at once, each of which can be undone, also after a restart."""

from flashcards.actions import cards, notes, replacing, tags
from flashcards.actions.base import Action, actions, register
from flashcards.actions.running import act_on_cards, recent_changes, start_change, undo_change

for _action in (
    *cards.ACTIONS,
    notes.AddTags(),
    notes.RemoveTags(),
    tags.ReplaceTag(),
    replacing.Replace(),
    notes.Delete(),
):
    register(_action)

__all__ = [
    "Action",
    "act_on_cards",
    "actions",
    "recent_changes",
    "register",
    "start_change",
    "undo_change",
]
