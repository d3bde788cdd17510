"""Lasting names for fields, templates and cards, which either side may rename or reorder."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flashcards.exchange.records import Json
from flashcards.models import FIELD_SEPARATOR, NoteType, SharedNote
from flashcards.rendering import NoteTypeLike

# In each field and template of a published note type, and of every copy of it.
PART_ID = "shared_id"


class Wording(NamedTuple):
    """A shared note as it was in the editions before `until`."""

    until: int
    note_type: int
    fields: dict[str, str]
    tags: str
    cards: dict[str, int]
    """Each card's deck, by `card_key`."""


def wordings_since(note: SharedNote, version: int) -> list[Wording]:
    """Oldest first, beginning with the one that a copy at that version was given."""
    return [Wording(*row) for row in note.earlier or () if row[0] > version]


def stamp(parts: list[Json], published: Sequence[Json]) -> bool:
    """Give each part an id, and say whether any lacked one. An import drops them, but not names."""
    taken = {part.get(PART_ID) for part in parts}
    former = {part["name"]: part[PART_ID] for part in published if part[PART_ID] not in taken}
    bare = [part for part in parts if PART_ID not in part]
    for part in bare:
        part[PART_ID] = former.pop(part["name"], None) or secrets.token_hex(4)
    return bool(bare)


def places_of(parts: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    return {part[PART_ID]: place for place, part in enumerate(parts) if PART_ID in part}


def fields_by_id(note_type: NoteTypeLike, content: str) -> dict[str, str]:
    values = dict(enumerate(content.split(FIELD_SEPARATOR)))
    return {key: values.get(place, "") for key, place in places_of(note_type.fields).items()}


def card_key(note_type: NoteTypeLike, ordinal: int) -> str | None:
    """The same for a card and its copies. None for one that has no counterpart."""
    if note_type.kind != NoteType.Kind.STANDARD:
        return str(ordinal)
    templates = note_type.templates
    return templates[ordinal].get(PART_ID) if ordinal < len(templates) else None


def ordinal_of(note_type: NoteTypeLike, key: str) -> int | None:
    if note_type.kind != NoteType.Kind.STANDARD:
        return int(key) if key.isdecimal() else None
    return places_of(note_type.templates).get(key)
