"""Actions on cards."""

import random
import re
from abc import abstractmethod
from collections import defaultdict
from datetime import date, datetime
from typing import Any

from django import forms
from django.db.models import Min
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from flashcards.actions.base import Action, Arguments
from flashcards.bulk import update_rows
from flashcards.errors import Refused
from flashcards.library import cards
from flashcards.library.decks import LONGEST_NAME, ensure_deck
from flashcards.library.notes import next_position
from flashcards.library.watching import announce_notes
from flashcards.models import Card, Change, Deck, Flag, Learner
from flashcards.search.sql import among, own_cards
from flashcards.study.changes import collection_changed
from flashcards.study.log import reset_cards, set_due_days, undo_entries

MOST_DAYS_AHEAD = 36_500


class ColumnAction(Action):
    """Sets one column, and remembers each card as [id, old value, new value]."""

    column: str

    @abstractmethod
    def set(self, change: Change, items: list[Any], now: datetime) -> None: ...

    def card_ids(self, items: list[Any]) -> list[int]:
        return items

    def apply(self, change: Change, items: list[Any], now: datetime) -> list[Any]:
        rows = own_cards(change.owner, self.card_ids(items)).values_list("pk", self.column)
        old = dict(rows.all())
        self.set(change, items, now)
        return [[pk, old[pk], new] for pk, new in rows.all() if new != old[pk]]

    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        rows = Card.objects.filter(among("pk", [pk for pk, _old, _new in before]))
        present = dict(rows.values_list("pk", self.column))
        untouched = [(old, pk) for pk, old, new in before if present.get(pk) == new]
        update_rows(Card, [self.column], untouched)
        collection_changed(change.owner)


class Suspend(ColumnAction):
    name, title, icon, column = "suspend", _("Suspend"), "pause", "suspended"

    def set(self, change: Change, items: list[int], now: datetime) -> None:
        cards.suspend_cards(learner=change.owner, card_ids=items)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Suspended %d card", "Suspended %d cards", count) % count


class Unsuspend(ColumnAction):
    name, title, icon, column = "unsuspend", _("Unsuspend"), "play", "suspended"

    def set(self, change: Change, items: list[int], now: datetime) -> None:
        cards.suspend_cards(learner=change.owner, card_ids=items, suspended=False)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Unsuspended %d card", "Unsuspended %d cards", count) % count


class Bury(ColumnAction):
    name, title, icon, column = "bury", _("Bury until tomorrow"), "moon", "buried_until_ms"

    def set(self, change: Change, items: list[int], now: datetime) -> None:
        cards.bury_cards(learner=change.owner, card_ids=items, now=now)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Buried %d card", "Buried %d cards", count) % count


class Unbury(ColumnAction):
    name, title, icon, column = "unbury", _("Unbury"), "spark", "buried_until_ms"

    def set(self, change: Change, items: list[int], now: datetime) -> None:
        cards.bury_cards(learner=change.owner, card_ids=items, now=now, buried=False)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Unburied %d card", "Unburied %d cards", count) % count


class FlagForm(forms.Form):
    flag = forms.TypedChoiceField(label=_("Flag"), choices=Flag.choices, coerce=int)


class SetFlag(ColumnAction):
    name, title, icon, column, form = "flag", _("Flag"), "flag", "flag", FlagForm

    def set(self, change: Change, items: list[int], now: datetime) -> None:
        cards.flag_cards(learner=change.owner, card_ids=items, flag=change.arguments["flag"])

    def summary(self, count: int, arguments: Arguments) -> str:
        if arguments["flag"] == Flag.NONE:
            return ngettext("Unflagged %d card", "Unflagged %d cards", count) % count
        return ngettext("Flagged %d card", "Flagged %d cards", count) % count


class MoveForm(forms.Form):
    deck = forms.CharField(
        label=_("To the deck"),
        max_length=LONGEST_NAME,
        help_text=_("A new name makes a new deck. Spanish::Verbs puts it inside Spanish."),
    )


class Move(ColumnAction):
    name, title, icon, column, form = "move", _("Move"), "decks", "deck_id", MoveForm

    def set(self, change: Change, items: list[int], now: datetime) -> None:
        deck = ensure_deck(learner=change.owner, name=change.arguments["deck"])
        cards.move_cards(learner=change.owner, card_ids=items, deck=deck)

    def apply(self, change: Change, items: list[int], now: datetime) -> list[Any]:
        moved = super().apply(change, items, now)
        # Emptying a deck and then deleting it is common, and must not stand in the way of undo.
        left = Deck.objects.filter(pk__in={old for _pk, old, _new in moved})
        change.arguments.setdefault("from", {}).update({str(deck.pk): deck.name for deck in left})
        return moved

    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        learner = change.owner
        homes = {}
        for old in {old for _pk, old, _new in before}:
            name = change.arguments["from"][str(old)]
            home = learner.decks.filter(pk=old).first() or ensure_deck(learner=learner, name=name)
            homes[old] = home.pk
        super().revert(change, [[pk, homes[old], new] for pk, old, new in before], now)
        announce_notes(learner, cards.note_ids_of(learner, [pk for pk, _old, _new in before]))

    def summary(self, count: int, arguments: Arguments) -> str:
        said = ngettext(
            "Moved %(count)d card to %(deck)s", "Moved %(count)d cards to %(deck)s", count
        )
        return said % {"count": count, "deck": arguments["deck"]}


class RepositionForm(forms.Form):
    place = forms.ChoiceField(
        label=_("Learn them"),
        widget=forms.RadioSelect,
        initial="first",
        choices=[
            ("first", _("Before the other new cards")),
            ("last", _("After the other new cards")),
            ("at", _("From a position")),
        ],
    )
    start = forms.IntegerField(label=_("Position"), required=False, min_value=0, max_value=10**9)
    shuffle = forms.BooleanField(label=_("Shuffle them"), required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("place") == "at" and self.cleaned_data.get("start") is None:
            self.add_error("start", _("Say which position."))


class Reposition(ColumnAction):
    name, title, icon, column = "reposition", _("Reposition"), "upload", "position"
    form = RepositionForm
    caution = _("This changes the order of new cards only. They keep the order of the list.")

    def prepare(
        self, learner: Learner, card_ids: list[int], arguments: Arguments, now: datetime
    ) -> list[Any]:
        rows = own_cards(learner, card_ids).values_list("pk", "note", "due_ms")
        notes = {pk: note for pk, note, due_ms in rows if due_ms is None}
        siblings = defaultdict(list)
        for pk in filter(notes.__contains__, card_ids):
            siblings[notes[pk]].append(pk)
        line = list(siblings.values())
        if arguments["shuffle"]:
            random.Random(now.timestamp()).shuffle(line)
        start = arguments["start"]
        if arguments["place"] == "last":
            start = next_position(learner)
        elif arguments["place"] == "first":
            lowest = learner.all_cards.filter(due_ms=None).aggregate(at=Min("position"))["at"]
            start = (lowest or 0) - len(line)
        return [[pk, place] for place, ids in enumerate(line, start) for pk in ids]

    def card_ids(self, items: list[Any]) -> list[int]:
        return [pk for pk, _place in items]

    def set(self, change: Change, items: list[Any], now: datetime) -> None:
        cards.reposition_cards(learner=change.owner, positions=dict(items))

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Repositioned %d new card", "Repositioned %d new cards", count) % count


class LoggedAction(Action):
    """Writes an entry of the review log for each card, and remembers those entries."""

    # Undoing reads each card's whole history.
    step = 300

    def revert(self, change: Change, before: list[int], now: datetime) -> None:
        undo_entries(learner=change.owner, entry_ids=before, now=now)
        collection_changed(change.owner)


class Reset(LoggedAction):
    name, title, icon = "reset", _("Reset"), "undo"
    caution = _("They become new cards again. Their past answers stay in their history.")

    def apply(self, change: Change, items: list[int], now: datetime) -> list[int]:
        rows = own_cards(change.owner, items).values_list("pk", "due_ms")
        started = [pk for pk, due_ms in rows if due_ms is not None]
        collection_changed(change.owner)
        return reset_cards(learner=change.owner, card_ids=started, now=now)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Reset %d card", "Reset %d cards", count) % count


class DueForm(forms.Form):
    days = forms.CharField(
        label=_("Due in how many days?"),
        initial="0",
        max_length=30,
        help_text=_(
            "0 is today and 1 tomorrow. 3-7 spreads them out. A date works too: 2030-06-21."
        ),
    )

    def clean_days(self) -> list[int] | str:
        typed = self.cleaned_data["days"]
        # Anki's "!" also sets the interval, which here always follows from the card's memory.
        span = re.fullmatch(r"(\d{1,5})(?:\s*[-–]\s*(\d{1,5}))?!?", typed)
        if span is None:
            day: date = forms.DateField(error_messages=self._UNREADABLE).clean(typed)
            return day.isoformat()
        return sorted([int(span[1]), int(span[2] or span[1])])

    _UNREADABLE = {"invalid": _("Type a number of days, a range such as 3-7, or a date.")}


class SetDue(LoggedAction):
    name, title, icon, form = "set-due", _("Set due date"), "calendar", DueForm

    def prepare(
        self, learner: Learner, card_ids: list[int], arguments: Arguments, now: datetime
    ) -> list[Any]:
        today, days = learner.calendar.today(now), arguments["days"]
        first, last = (
            [date.fromisoformat(days).toordinal() - today] * 2 if isinstance(days, str) else days
        )
        if first < 0 or last > MOST_DAYS_AHEAD:
            raise Refused(_("Choose a day from today to a hundred years ahead."))
        span = list(range(today + first, today + last + 1))
        # Evenly spread, with neighbours in the list on different days.
        random.Random(now.timestamp()).shuffle(span)
        return [[pk, span[at % len(span)]] for at, pk in enumerate(card_ids)]

    def apply(self, change: Change, items: list[Any], now: datetime) -> list[int]:
        collection_changed(change.owner)
        return set_due_days(learner=change.owner, days=dict(items), now=now)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Set when %d card is due", "Set when %d cards are due", count) % count


ACTIONS = (
    *(Move(), SetFlag(), Suspend(), Unsuspend(), Bury(), Unbury()),
    *(SetDue(), Reset(), Reposition()),
)
