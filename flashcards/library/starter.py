"""A small deck for a newcomer to try Cairn on."""

from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from flashcards.library.decks import ensure_deck
from flashcards.library.note_types import stock_note_type
from flashcards.library.notes import add_note
from flashcards.models import Deck, Learner


def _notes() -> list[tuple[str, str, str, str]]:
    """Kind, two fields and a tag for each."""
    return [
        ("basic", _("What is a cairn?"), _("A pile of stones that marks a path."), "cairn"),
        (
            "basic",
            _("You could not remember the answer. Which button do you press?"),
            _("<b>Again.</b> The card comes back in a minute or so."),
            "cairn",
        ),
        ("basic", _("What is the capital of Australia?"), _("Canberra"), "places"),
        (
            "cloze",
            _("Sunlight takes about {{c1::eight minutes}} to reach the Earth."),
            _("It covers 150 million kilometres."),
            "science",
        ),
        ("reversed", _("<i>la piedra</i> (Spanish)"), _("the stone"), "words"),
        (
            "basic",
            _("You remembered, after a moment's thought. Which button?"),
            _("<b>Good.</b> Keep Hard for a real struggle, and Easy for no effort at all."),
            "cairn",
        ),
        ("basic", _("How many hearts has an octopus?"), _("Three"), "science"),
        (
            "basic",
            _(r"What is the area of a circle of radius \(r\)?"),
            r"\[A = \pi r^2\]",
            "science",
        ),
        (
            "cloze",
            _("The deepest lake is {{c1::Baikal}}, in {{c2::Russia::country}}."),
            "",
            "places",
        ),
        (
            "basic",
            _("What is <i>petrichor</i>?"),
            _("The smell of rain on dry ground."),
            "words",
        ),
        ("basic", _("Which element has the symbol W?"), _("Tungsten, or wolfram"), "science"),
        (
            "basic",
            _("How many new cards a day should you ask for?"),
            _("You don't have to. Say how many minutes you have, and Cairn works it out."),
            "cairn",
        ),
    ]


@transaction.atomic
def add_starter_deck(*, learner: Learner, now: datetime) -> Deck:
    learner.lock()
    deck = ensure_deck(learner=learner, name=_("First steps"))
    if not learner.cards.filter(deck=deck).exists():
        for stock, first, second, tag in _notes():
            note_type = stock_note_type(learner=learner, stock=stock)
            fields = [first, second]
            add_note(
                learner=learner, note_type=note_type, deck=deck, fields=fields, tags=[tag], now=now
            )
    return deck
