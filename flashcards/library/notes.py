"""Adding and editing notes. An edit may add cards, but never removes or resets one."""

import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils.translation import gettext as _

from flashcards.bulk import chunks, insert_rows
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.decks import ensure_deck
from flashcards.library.tags import ensure_tags
from flashcards.library.text import note_texts
from flashcards.library.watching import announce_notes
from flashcards.models import FIELD_SEPARATOR, Card, Deck, Learner, Note, NoteTag, NoteType
from flashcards.rendering import filled_ordinals
from flashcards.search.index import narrowed
from flashcards.study.changes import collection_changed

LONGEST_FIELD = 1_000_000
_NOTES_PER_STEP = 2000
_FRESH = {"suspended": False, "flag": 0, "phase": 0, "reps": 0, "lapses": 0}
_UNSTORABLE = dict.fromkeys([0, ord(FIELD_SEPARATOR), *range(0xD800, 0xE000)])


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
    guid: str | None = None,
    now: datetime,
) -> Note:
    """With a `guid` that the learner already has, returns that note: a resend counts once."""
    learner.lock()
    if guid and (sent_before := learner.all_notes.filter(guid=guid).first()):
        return sent_before
    tags = list(tags)
    fields = _checked_fields(note_type, fields, stored=[])
    ordinals = filled_ordinals(note_type, fields, tags)
    if not ordinals:
        raise Refused(why_no_cards(note_type))
    note = Note(owner=learner, guid=guid or new_guid(), note_type=note_type, created_ms=to_ms(now))
    _write(note, fields, now)
    note.tags.set(ensure_tags(learner=learner, names=tags))
    position = next_position(learner)
    Card.objects.bulk_create(
        Card(
            owner=learner,
            note=note,
            deck=_template_deck(learner, note_type, ordinal) or deck,
            ordinal=ordinal,
            position=position,
        )
        for ordinal in ordinals
    )
    collection_changed(learner)
    announce_notes(learner, [note.pk])
    return note


@transaction.atomic
def update_note(
    *,
    learner: Learner,
    note: Note,
    fields: Sequence[str | None] | None = None,
    tags: Iterable[str] | None = None,
    deck: Deck | None = None,
    now: datetime,
) -> Note:
    """Whatever is None stays as it is stored, down to a single field."""
    learner.lock()
    note.refresh_from_db(from_queryset=learner.notes)
    note_type, stored = note.note_type, note.fields
    written = stored if fields is None else _checked_fields(note_type, fields, stored)
    if tags is not None:
        note.tags.set(ensure_tags(learner=learner, names=tags))
    if not filled_ordinals(note_type, written, note.tag_names) and filled_ordinals(
        note_type, stored, note.tag_names
    ):
        raise Refused(why_no_cards(note_type))
    if written != stored or tags is not None:
        _write(note, written, now)
    if deck is not None:
        learner.cards.filter(note=note).update(deck=deck)
        collection_changed(learner)
    add_missing_cards(learner, learner.notes.filter(pk=note.pk))
    announce_notes(learner, [note.pk])
    return note


@transaction.atomic
def change_note_type(*, learner: Learner, note: Note, note_type: NoteType, now: datetime) -> None:
    """Fields pair up by name, then in order; any left over join the last, so nothing is lost."""
    learner.lock()
    note.refresh_from_db(from_queryset=learner.notes)
    old = dict(zip(note.note_type.field_names, note.fields, strict=False))
    unpaired = [value for name, value in old.items() if name not in note_type.field_names]
    fields = [
        old[name] if name in old else unpaired.pop(0) if unpaired else ""
        for name in note_type.field_names
    ]
    fields[-1] = "<br>".join(filter(None, [fields[-1], *unpaired]))
    if not filled_ordinals(note_type, fields, note.tag_names):
        raise Refused(why_no_cards(note_type))
    note.note_type = note_type
    _write(note, fields, now)
    add_missing_cards(learner, learner.notes.filter(pk=note.pk))
    announce_notes(learner, [note.pk])


def add_missing_cards(learner: Learner, notes: QuerySet[Note]) -> int:
    """Give each note the cards that it now yields, beside those it has. Returns how many.

    Outside a transaction it works in short ones, so that other learners can go on studying.
    """
    note_ids = list(notes.values_list("pk", flat=True))
    added = sum(_add_missing(learner, ids) for ids in chunks(note_ids, _NOTES_PER_STEP))
    if added:
        collection_changed(learner)
    return added


@transaction.atomic
def _add_missing(learner: Learner, note_ids: list[int]) -> int:
    learner.lock()
    note_type_of = cache(lambda type_id: learner.note_types.get(pk=type_id))
    template_deck = cache(lambda type_id, n: _template_deck(learner, note_type_of(type_id), n))
    last_position = cache(lambda: next_position(learner))
    held: dict[int, set[int]] = defaultdict(set)
    homes: dict[int, int] = {}
    places: dict[int, int] = {}
    siblings = Card.objects.filter(note_id__in=note_ids).order_by("-ordinal")
    for note_id, ordinal, deck_id, position, due_ms, deletion in siblings.values_list(
        "note", "ordinal", "deck", "position", "due_ms", "deletion"
    ):
        held[note_id].add(ordinal)
        if deletion is None:
            homes[note_id] = deck_id
        if due_ms is None:
            places[note_id] = position
    tagged = set(NoteTag.objects.filter(note_id__in=note_ids).values_list("note", flat=True))
    notes = Note.objects.filter(pk__in=homes).values_list("pk", "note_type", "content")
    rows = []
    for offset, (note_id, type_id, content) in enumerate(notes):
        # Which cards a note has depends only on whether it has any tag.
        fields, tags = content.split(FIELD_SEPARATOR), ["any"] if note_id in tagged else []
        for ordinal in set(filled_ordinals(note_type_of(type_id), fields, tags)) - held[note_id]:
            deck = template_deck(type_id, ordinal)
            place = places[note_id] if note_id in places else last_position() + offset
            home = deck.pk if deck else homes[note_id]
            rows.append((learner.pk, note_id, home, ordinal, place, *_FRESH.values()))
    insert_rows(Card, ["owner_id", "note_id", "deck_id", "ordinal", "position", *_FRESH], rows)
    announce_notes(learner, {row[1] for row in rows})
    return len(rows)


def empty_cards(learner: Learner, note: Note) -> QuerySet[Card]:
    """The cards that an edit has left with nothing to ask."""
    filled = filled_ordinals(note.note_type, note.fields, note.tag_names)
    return learner.cards.filter(note=note).exclude(ordinal__in=filled)


def duplicates_of(learner: Learner, first_field: str) -> QuerySet[Note]:
    """Notes whose first field has the same words, whatever the case and formatting."""
    words, _sort_text = note_texts([first_field], 0)
    if not words.strip():
        return learner.notes.none()
    # A database limits the length of a pattern.
    start = (words + FIELD_SEPARATOR)[:10_000]
    same = Q(search_text__startswith=start) | Q(search_text=words)
    return learner.notes.filter(narrowed([words[:100]], "pk") & same)


def why_no_cards(note_type: NoteType) -> str:
    if note_type.kind == NoteType.Kind.CLOZE:
        return _("Hide something first: select some words and press Cloze.")
    if note_type.kind == NoteType.Kind.OCCLUSION:
        return _("Choose a picture, and draw a mask over each part to learn.")
    return _("Fill in the front, so that the card has something to ask.")


def _checked_fields(
    note_type: NoteType, given: Sequence[str | None], stored: Sequence[str]
) -> list[str]:
    count = len(note_type.fields)
    if len(given) > count:
        raise Refused(
            _("“%(name)s” has only %(count)d fields.") % {"name": note_type.name, "count": count}
        )
    fields = [*stored, *[""] * (count - len(stored))]
    for index, value in enumerate(given):
        if value is None or value == fields[index]:
            continue
        if len(value) > LONGEST_FIELD:
            raise Refused(_("A field can hold at most %s characters.") % f"{LONGEST_FIELD:,}")
        fields[index] = unicodedata.normalize("NFC", value.translate(_UNSTORABLE))
    return fields


def _write(note: Note, fields: Sequence[str], now: datetime) -> None:
    note.content = FIELD_SEPARATOR.join(fields)
    note.search_text, note.sort_text = note_texts(fields, note.note_type.sort_field)
    note.modified_ms = to_ms(now)
    note.save()


def _template_deck(learner: Learner, note_type: NoteType, ordinal: int) -> Deck | None:
    template = note_type.templates[ordinal if note_type.kind == NoteType.Kind.STANDARD else 0]
    return ensure_deck(learner=learner, name=template["deck"]) if template.get("deck") else None
