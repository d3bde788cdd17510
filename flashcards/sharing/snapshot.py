"""Reading from an author's deck what its publication shares, and nothing else."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import NamedTuple

from django.db import transaction

from flashcards.exchange.records import DeckRecord, Json, NoteTypeRecord
from flashcards.library.decks import deck_and_children
from flashcards.models import LEVEL_SEPARATOR, Learner, NoteType, Publication
from flashcards.sharing.parts import card_key, stamp
from flashcards.transfer.gathering import cards_in, files_used, notes_in, tag_lists

# These say how the author's own study is going.
PERSONAL_TAGS = {"leech", "marked"}


class NoteShared(NamedTuple):
    note_type: int
    content: str
    tags: str
    cards: dict[str, int]


@dataclass
class Snapshot:
    notes: dict[str, NoteShared]
    """By the author's guid, in the order in which they are to be learned."""
    positions: dict[str, int]
    note_types: list[Json]
    decks: list[Json]
    media: dict[str, list[str | int]]


def take_snapshot(publication: Publication, published_types: list[Json]) -> Snapshot:
    while True:
        author = Learner.objects.get(pk=publication.owner_id)
        types = _stamped_types(author, publication, published_types)
        snapshot = _read(author, publication, types)
        # Fields that were rearranged meanwhile would be read under the wrong names.
        if _stamped_types(author, publication, published_types) == types:
            return snapshot


def _stamped_types(
    author: Learner, publication: Publication, published: list[Json]
) -> dict[int, NoteTypeRecord]:
    used = set(notes_in(author, publication.deck).order_by().values_list("note_type", flat=True))
    former = {record["id"]: record for record in published}
    with transaction.atomic():
        author.lock()
        types = list(author.note_types.filter(pk__in=used).order_by("pk"))
        for one in types:
            for name in ("fields", "templates"):
                parts = getattr(one, name)
                if stamp(parts, former.get(one.pk, {}).get(name, [])):
                    NoteType.objects.filter(pk=one.pk).update(**{name: parts})
    return {one.pk: _type_record(one) for one in types}


def _type_record(note_type: NoteType) -> NoteTypeRecord:
    return NoteTypeRecord(
        id=note_type.pk,
        name=note_type.name,
        kind=note_type.kind,
        fields=[field | {"sticky": False} for field in note_type.fields],
        # A template may name one of the author's other decks.
        templates=[template | {"deck": None} for template in note_type.templates],
        css=note_type.css,
        sort_field=note_type.sort_field,
        options={"anki": note_type.options.get("anki", {})},
    )


def _read(author: Learner, publication: Publication, types: dict[int, NoteTypeRecord]) -> Snapshot:
    root = publication.deck
    decks = {
        deck.pk: DeckRecord(
            deck.pk, LEVEL_SEPARATOR.join(deck.levels[len(root.levels) :]), deck.description
        )
        for deck in deck_and_children(author, root).order_by("key")
    }
    cards = defaultdict(list)
    rows = cards_in(author, root).filter(deck__in=decks)
    for note_id, *card in rows.values_list("note", "position", "ordinal", "deck").iterator():
        cards[note_id].append(card)
    in_deck = notes_in(author, root)
    tags = tag_lists(author, in_deck) if publication.with_tags else {}

    notes, positions = {}, {}
    for pk, guid, type_id, content in in_deck.values_list("pk", "guid", "note_type", "content"):
        own = sorted(cards[pk]) if type_id in types else []
        homes = {key: deck for _at, n, deck in own if (key := card_key(types[type_id], n))}
        if homes:
            names = [tag for tag in tags.get(pk, "").split() if tag.lower() not in PERSONAL_TAGS]
            notes[guid] = NoteShared(type_id, content, " ".join(names), homes)
            positions[guid] = own[0][0]

    files = files_used(author, types.values(), (note.content for note in notes.values()))
    return Snapshot(
        notes={guid: notes[guid] for guid in sorted(notes, key=positions.__getitem__)},
        positions=positions,
        note_types=[asdict(record) for record in types.values()],
        decks=[asdict(record) for record in decks.values()],
        media={file.name: [file.sha1, file.size] for file in files},
    )
