"""Turn a note type and a note into the two sides of a card."""

from flashcards.rendering.card import render_card
from flashcards.rendering.cloze import without_cloze
from flashcards.rendering.generation import card_ordinals, filled_ordinals
from flashcards.rendering.media import media_names, rename_media
from flashcards.rendering.records import (
    CardError,
    Layout,
    NoteTypeLike,
    RenderedCard,
    Side,
    Sound,
    Speech,
    TypedAnswer,
)
from flashcards.rendering.text import plain_text

__all__ = [
    "CardError",
    "Layout",
    "NoteTypeLike",
    "RenderedCard",
    "Side",
    "Sound",
    "Speech",
    "TypedAnswer",
    "card_ordinals",
    "filled_ordinals",
    "media_names",
    "plain_text",
    "rename_media",
    "render_card",
    "without_cloze",
]
