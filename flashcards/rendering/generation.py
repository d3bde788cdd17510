"""Which cards a note yields."""

from collections.abc import Sequence
from functools import lru_cache

from flashcards.rendering import cloze
from flashcards.rendering.records import CardError, NoteTypeLike
from flashcards.rendering.template import Insert, Template, inserts, parse
from flashcards.rendering.text import is_empty

_ALWAYS_FILLED = frozenset({"Deck", "Subdeck", "Card", "Type", "CardFlag", "CardID"})


def card_ordinals(
    note_type: NoteTypeLike, fields: Sequence[str], tags: Sequence[str] = ()
) -> list[int]:
    """Never empty: a note that would get no card gets the first, so that it can be found."""
    return filled_ordinals(note_type, fields, tags) or [0]


def filled_ordinals(
    note_type: NoteTypeLike, fields: Sequence[str], tags: Sequence[str] = ()
) -> list[int]:
    """The cards whose front has something to ask."""
    if note_type.kind != "standard":
        numbers = {number for field in fields for number in cloze.numbers_in(field)}
        return sorted({min(number, cloze.MAX_NUMBER) - 1 for number in numbers})
    named = zip(note_type.fields, fields, strict=False)
    filled = [field["name"] for field, value in named if not is_empty(value)]
    if tags:
        filled.append("Tags")
    fronts = tuple(template["front"] for template in note_type.templates)
    return list(_filled_templates(fronts, tuple(filled)))


def shows_a_field(template: Template, filled: frozenset[str]) -> bool:
    return any(
        isinstance(node, Insert) and node.name in filled
        for node in inserts(template.nodes, filled.__contains__)
    )


@lru_cache(maxsize=1024)
def _filled_templates(fronts: tuple[str, ...], filled: tuple[str, ...]) -> tuple[int, ...]:
    ordinals = []
    for ordinal, front in enumerate(fronts):
        try:
            if shows_a_field(parse(front), _ALWAYS_FILLED.union(filled)):
                ordinals.append(ordinal)
        except CardError:
            continue  # A broken template makes no new cards; those it has show the error.
    return tuple(ordinals)
