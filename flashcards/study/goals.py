"""What a learner asks of the plan: minutes, recall, and each deck's share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import Deck, Learner
from flashcards.models.learners import MOST_MINUTES
from flashcards.study.changes import collection_changed

MOST_NEW_PER_DAY = 9999


@dataclass(frozen=True)
class Goals:
    # Seven numbers, from Monday on.
    minutes: Sequence[int]
    recall_target: float
    max_interval_days: int

    @classmethod
    def of(cls, learner: Learner) -> Self:
        return cls(learner.minutes_by_weekday, learner.recall_target, learner.max_interval_days)


@dataclass(frozen=True)
class DeckGoals:
    """An empty priority or target follows the deck above; an empty cap is no cap."""

    priority: int | None = None
    recall_target: float | None = None
    most_new_per_day: int | None = None

    @classmethod
    def of(cls, deck: Deck) -> Self:
        return cls(deck.priority, deck.recall_target, deck.most_new_per_day)


def check_minutes(minutes: Sequence[int]) -> None:
    if len(minutes) != 7 or not all(0 <= day <= MOST_MINUTES for day in minutes):
        raise Refused(_("Give each day of the week from 0 to %d minutes.") % MOST_MINUTES)
    if not any(minutes):
        raise Refused(_("At least one day needs some minutes. For a break, add days off."))


@transaction.atomic
def set_goals(*, learner: Learner, goals: Goals) -> None:
    check_minutes(goals.minutes)
    _store(
        learner,
        minutes_per_day=max(1, round(sum(goals.minutes) / 7)),
        weekday_minutes=list(goals.minutes) if len(set(goals.minutes)) > 1 else [],
        recall_target=goals.recall_target,
        max_interval_days=goals.max_interval_days,
    )
    collection_changed(learner)


@transaction.atomic
def set_deck_goals(*, learner: Learner, deck_id: int, goals: DeckGoals) -> Deck:
    deck = learner.decks.get(pk=deck_id)
    _store(deck, **vars(goals))
    collection_changed(learner)
    return deck


def _store(row: Model, **values: object) -> None:
    for name, value in values.items():
        setattr(row, name, value)
    try:
        row.clean_fields(exclude={field.name for field in row._meta.fields} - values.keys())
    except ValidationError as error:
        row.refresh_from_db(fields=list(values))
        raise Refused(" ".join(error.messages)) from None
    row.save(update_fields=list(values))
