"""Mending the loose ends that generators and crashes leave in a collection, and saying so."""

from collections import Counter

from flashcards.exchange import limits
from flashcards.exchange.problems import gettext_noop
from flashcards.exchange.records import (
    DEFAULT_DECK,
    FIELD_SEPARATOR,
    Collection,
    DeckRecord,
    NoteRecord,
    NoteTypeRecord,
)

MAX_GUID = 60
NO_NOTE_TYPE = gettext_noop("The note’s type is missing from the file, so it got a plain one")
EXTRA_FIELDS = gettext_noop("The note has more fields than its type; the rest joined the last one")
SHARED_GUID = gettext_noop("The note’s id is missing or used twice, so it got a new one")
BROKEN_TEXT = gettext_noop("The note has characters that could not be read, shown as �")
NO_NOTE = gettext_noop("Skipped a card whose note is missing from the file")
REPEATED_CARD = gettext_noop("Skipped a card that is in the file twice")
NO_DECK = gettext_noop("The card’s deck is missing from the file, so it went to “Default”")


def repair(collection: Collection) -> None:
    """Afterwards every note fits its type and has its own guid, and every card a note and deck."""
    _supply_note_types(collection)
    _repair_notes(collection)
    _repair_cards(collection)


def plain_note_type(key: int, name: str, field_names: list[str]) -> NoteTypeRecord:
    """One card: the first field asks, and the others answer."""
    first, *others = field_names
    answers = "".join(
        f"{{{{#{other}}}}}<div>{{{{{other}}}}}</div>{{{{/{other}}}}}\n" for other in others
    )
    template = {
        "name": "Card 1",
        "front": f"{{{{{first}}}}}",
        "back": f"{{{{FrontSide}}}}\n<hr id=answer>\n{answers}",
    }
    return NoteTypeRecord(key, name, "standard", [{"name": one} for one in field_names], [template])


def _describe(note: NoteRecord) -> str:
    return note.fields.partition(FIELD_SEPARATOR)[0]


def _supply_note_types(collection: Collection) -> None:
    known = {note_type.id for note_type in collection.note_types}
    widths: dict[int, int] = {}
    for note in collection.notes:
        if note.note_type_id not in known:
            width = min(note.fields.count(FIELD_SEPARATOR) + 1, limits.TABLE_COLUMNS)
            widths[note.note_type_id] = max(width, widths.get(note.note_type_id, 0))
            collection.notices.add(NO_NOTE_TYPE, _describe(note))
    limits.check_count(len(widths), limits.NAMED_THINGS, gettext_noop("note types"))
    for key, width in widths.items():
        names = [f"Field {number + 1}" for number in range(width)]
        collection.note_types.append(plain_note_type(key, "Recovered", names))


def _repair_notes(collection: Collection) -> None:
    widths = {note_type.id: len(note_type.fields) for note_type in collection.note_types}
    seen = Counter([""])
    for index, note in enumerate(collection.notes):
        limits.check_count(
            len(note.fields), limits.NOTE_CHARACTERS, gettext_noop("characters in one note")
        )
        width = widths[note.note_type_id]
        if note.fields.count(FIELD_SEPARATOR) + 1 != width:
            values = note.fields.split(FIELD_SEPARATOR) + [""] * width
            if any(values[width:]):
                collection.notices.add(EXTRA_FIELDS, _describe(note))
            values[width - 1 :] = ["<br>".join(filter(None, values[width - 1 :]))]
            note = note._replace(fields=FIELD_SEPARATOR.join(values))
        if "\ufffd" in note.fields:
            collection.notices.add(BROKEN_TEXT, _describe(note))
        guid = note.guid[:MAX_GUID].replace("\0", "")
        if guid in seen:
            collection.notices.add(SHARED_GUID, _describe(note))
        # Derived rather than random, so that a second import finds the same notes.
        while guid in seen:
            seen[guid] += 1
            guid = f"{guid or note.id}~{seen[guid]}"
        seen[guid] = 1
        collection.notes[index] = note if guid == note.guid else note._replace(guid=guid)


def _repair_cards(collection: Collection) -> None:
    notes = {note.id: note for note in collection.notes}
    decks = {deck.id for deck in collection.decks}
    homeless = set()
    cards = {}
    for card in collection.cards:
        identity = (card.note_id, card.ordinal)
        if card.note_id not in notes:
            collection.notices.add(NO_NOTE, str(card.id))
        elif identity in cards:
            collection.notices.add(REPEATED_CARD, _describe(notes[card.note_id]))
        else:
            cards[identity] = card
            if card.deck_id not in decks:
                homeless.add(card.deck_id)
                collection.notices.add(NO_DECK, _describe(notes[card.note_id]))
    collection.cards = list(cards.values())
    collection.decks += [DeckRecord(key, DEFAULT_DECK) for key in homeless]
