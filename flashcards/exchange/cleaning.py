"""Text and names from files, made fit to store."""

import unicodedata

from flashcards.exchange import limits
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from flashcards.exchange.records import DEFAULT_DECK

MAX_MEDIA_NAME = 255


def clean_text(text: str) -> str:
    """Composed form, so that equal words compare equal; no NUL, which PostgreSQL refuses."""
    return unicodedata.normalize("NFC", text.replace("\0", ""))


def nested_name(name: str) -> str:
    """A deck's or tag's name with its levels trimmed and the empty ones dropped."""
    levels = [level.strip() for level in name.replace("\x1f", "::").split("::")]
    if len(levels) > limits.NAME_LEVELS:
        raise UnreadableFile(
            gettext_noop("“%(name)s…” is nested more than %(limit)s levels deep."),
            name=name[:40],
            limit=limits.NAME_LEVELS,
        )
    return clean_text("::".join(filter(None, levels)))


def deck_name(name: str) -> str:
    return nested_name(name) or DEFAULT_DECK


def is_media_name(name: str) -> bool:
    """A bare file name: cards cannot refer to anything else."""
    return (
        0 < len(name) <= MAX_MEDIA_NAME
        and name not in {".", ".."}
        and not any(character in "/\\" or character < " " for character in name)
    )
