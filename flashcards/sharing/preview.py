"""A publication's cards, for someone who has no copy of them."""

import unicodedata
from dataclasses import dataclass
from functools import partial

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

from flashcards.exchange.records import NoteTypeRecord
from flashcards.library.display import CardPayload, foreign_payloads, media_url
from flashcards.models import FIELD_SEPARATOR, Edition, MediaFile, Publication, SharedNote
from flashcards.sharing.parts import ordinal_of

MOST_NOTES, MOST_CARDS_OF_A_NOTE = 20, 12


@dataclass
class Preview:
    page: Page[int]
    cards: list[CardPayload]


def published_notes(publication: Publication) -> QuerySet[SharedNote]:
    return publication.notes.filter(added_in__lte=publication.version, removed=False)


def preview_note(publication: Publication, number: int | str, *, files_at: str) -> Preview:
    """The cards of one of its first notes, with their files' addresses under `files_at`."""
    first = published_notes(publication).order_by("position", "pk")[:MOST_NOTES]
    page = Paginator(list(first.values_list("pk", flat=True)), 1).get_page(number)
    edition = _edition_of(publication)
    types = {record["id"]: record for record in edition.note_types}
    cards: list[CardPayload] = []
    for note in SharedNote.objects.filter(pk__in=list(page), note_type__in=types):
        note_type = NoteTypeRecord(**types[note.note_type])
        ordinals = sorted(ordinal_of(note_type, key) or 0 for key in note.cards)
        cards = foreign_payloads(
            note_type=note_type,
            fields=note.content.split(FIELD_SEPARATOR),
            tags=note.tags.split(),
            ordinals=ordinals[:MOST_CARDS_OF_A_NOTE],
            files=edition.files,
            address_of=partial(media_url, under=files_at),
        )
    return Preview(page, cards)


def published_file(publication: Publication, name: str) -> MediaFile:
    """Only a file that the edition lists; the author's others are out of reach."""
    for file in _edition_of(publication).files([unicodedata.normalize("NFC", name)]).values():
        return file
    raise MediaFile.DoesNotExist


def _edition_of(publication: Publication) -> Edition:
    edition = Edition.objects.only("note_types", "media").get(pk=publication.pk)
    edition.publication = publication
    return edition
