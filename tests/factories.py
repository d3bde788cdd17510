from django.utils import timezone

from flashcards.library.decks import ensure_deck
from flashcards.library.note_types import stock_note_type
from flashcards.library.notes import add_note


def make_note(learner, front="Front", back="Back", *, deck="Deck", stock="basic", tags=()):
    return add_note(
        learner=learner,
        note_type=stock_note_type(learner=learner, stock=stock),
        deck=ensure_deck(learner=learner, name=deck),
        fields=[front, back],
        tags=tags,
        now=timezone.now(),
    )


def make_cards(learner, count, **options):
    return [make_note(learner, f"Q{n}", f"A{n}", **options).cards.get() for n in range(count)]
