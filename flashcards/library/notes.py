import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Max

from flashcards.days import to_ms
from flashcards.library.tags import ensure_tags
from flashcards.library.text import note_texts
from flashcards.models import FIELD_SEPARATOR, Card, Deck, Learner, Note, NoteType
from flashcards.rendering import card_ordinals
from flashcards.study.changes import collection_changed


def new_guid() -> str:
    return secrets.token_urlsafe(9)


def next_position(learner: Learner) -> int:
    """The place after every card that is still new."""
    return (learner.all_cards.filter(due_ms=None).aggregate(last=Max("position"))["last"] or 0) + 1


@transaction.atomic
def add_note(
    *,
    learner: Learner,
    note_type: NoteType,
    deck: Deck,
    fields: Sequence[str],
    tags: Iterable[str] = (),
    now: datetime,
) -> Note:
    search_text, sort_text = note_texts(fields, note_type.sort_field)
    note = Note.objects.create(
        owner=learner,
        guid=new_guid(),
        note_type=note_type,
        content=FIELD_SEPARATOR.join(fields),
        search_text=search_text,
        sort_text=sort_text,
        created_ms=to_ms(now),
        modified_ms=to_ms(now),
    )
    note.tags.set(ensure_tags(learner=learner, names=tags))
    position = next_position(learner)
    Card.objects.bulk_create(
        Card(owner=learner, note=note, deck=deck, ordinal=ordinal, position=position)
        for ordinal in card_ordinals(note_type, fields)
    )
    collection_changed(learner)
    return note
