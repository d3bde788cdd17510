"""Text and names from files, made fit to store."""

import unicodedata

from flashcards.exchange.records import DEFAULT_DECK

MAX_MEDIA_NAME = 255


def clean_text(text: str) -> str:
    """Composed form, so that equal words compare equal; no NUL, which PostgreSQL refuses."""
    return unicodedata.normalize("NFC", text.replace("\0", ""))


def deck_name(name: str) -> str:
    """Schema 18 joins a deck's levels with U+001F."""
    name = clean_text(name.replace("\x1f", "::"))
    return name if name.replace("::", " ").strip() else DEFAULT_DECK


def is_media_name(name: str) -> bool:
    """A bare file name: cards cannot refer to anything else."""
    return (
        0 < len(name) <= MAX_MEDIA_NAME
        and name not in {".", ".."}
        and not any(character in "/\\" or character < " " for character in name)
    )
