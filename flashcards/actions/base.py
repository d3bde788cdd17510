from abc import ABC, abstractmethod
from datetime import datetime
from typing import Any

from django import forms

from flashcards.models import Change, Learner

type Arguments = dict[str, Any]


class Action(ABC):
    """One kind of change. Arguments, items and what `apply` remembers are all stored as JSON."""

    name: str
    title: object
    icon: str
    # Checks the arguments, for the page and the API alike.
    form: type[forms.Form] = forms.Form
    # A sentence to read before going ahead.
    caution: object = ""
    # Items to a transaction: few enough that nobody notices waiting for one.
    step = 1500

    def prepare(
        self, learner: Learner, card_ids: list[int], arguments: Arguments, now: datetime
    ) -> list[Any]:
        """The items to work through, from the learner's chosen cards in the order shown."""
        return card_ids

    @abstractmethod
    def apply(self, change: Change, items: list[Any], now: datetime) -> list[Any]:
        """Returns what undoing needs: an element for each card or note that was altered."""

    @abstractmethod
    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        """Leaves alone whatever the learner has altered again since."""

    @abstractmethod
    def summary(self, count: int, arguments: Arguments) -> str:
        """As in "Suspended 3 cards"."""


actions: dict[str, Action] = {}


def register(action: Action) -> None:
    actions[action.name] = action
