"""The columns of a note that follow from its fields."""

from collections.abc import Sequence

from flashcards.models import FIELD_SEPARATOR
from flashcards.rendering import plain_text

SORT_TEXT_LENGTH = 200


def note_texts(fields: Sequence[str], sort_field: int) -> tuple[str, str]:
    """A note's `search_text` and `sort_text`."""
    plain = [plain_text(field) for field in fields]
    sort_text = plain[min(sort_field, len(plain) - 1)][:SORT_TEXT_LENGTH]
    return FIELD_SEPARATOR.join(plain).casefold(), sort_text
