"""Changes to cards that leave their history alone. Ids that are not the learner's are ignored."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from flashcards.bulk import update_rows
from flashcards.errors import Refused
from flashcards.library.watching import announce_notes
from flashcards.models import Card, Deck, Flag, Learner
from flashcards.search.sql import own_cards
from flashcards.study.changes import collection_changed


@transaction.atomic
def flag_cards(*, learner: Learner, card_ids: Iterable[int], flag: int) -> int:
    if flag not in Flag.values:
        raise Refused(_("There is no such flag."))
    return _update(learner, card_ids, flag=flag)


@transaction.atomic
def suspend_cards(*, learner: Learner, card_ids: Iterable[int], suspended: bool = True) -> int:
    collection_changed(learner)
    return _update(learner, card_ids, suspended=suspended)


@transaction.atomic
def bury_cards(
    *, learner: Learner, card_ids: Iterable[int], now: datetime, buried: bool = True
) -> int:
    """Hide cards until the learner's next day starts."""
    calendar = learner.calendar
    until_ms = calendar.start_ms(calendar.today(now) + 1) if buried else 0
    return _update(learner, card_ids, buried_until_ms=until_ms)


@transaction.atomic
def move_cards(*, learner: Learner, card_ids: Iterable[int], deck: Deck) -> int:
    if not learner.decks.filter(pk=deck.pk).exists():
        raise Refused(_("That deck no longer exists."))
    collection_changed(learner)
    card_ids = list(card_ids)
    announce_notes(learner, note_ids_of(learner, card_ids))
    return _update(learner, card_ids, deck=deck)


@transaction.atomic
def reposition_cards(*, learner: Learner, positions: Mapping[int, int]) -> int:
    """Give new cards their place in line, by card id. Cards already started are passed over."""
    cards = own_cards(learner, positions).values_list("pk", "due_ms")
    rows = [(positions[pk], pk) for pk, due_ms in cards if due_ms is None]
    update_rows(Card, ["position"], rows)
    return len(rows)


def note_ids_of(learner: Learner, card_ids: Iterable[int]) -> list[int]:
    """The notes behind the learner's own cards, once each."""
    return _notes_behind(own_cards(learner, card_ids))


def own_note_ids(learner: Learner, note_ids: Iterable[int]) -> list[int]:
    # By their cards, since the owner's index on notes would be the slow way to them.
    return _notes_behind(own_cards(learner, note_ids, by="note"))


def _notes_behind(cards: QuerySet[Card]) -> list[int]:
    return sorted(set(cards.values_list("note_id", flat=True)))


def _update(learner: Learner, card_ids: Iterable[int], **values: object) -> int:
    return own_cards(learner, card_ids).update(**values)
