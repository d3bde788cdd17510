"""A learner's cards as plain records, for an export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache, partial
from typing import Any

import numpy as np
import orjson
from django.core.files.storage import default_storage
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from flashcards.days import DAY_MS, to_ms
from flashcards.exchange.anki.writer import DEFAULT_DECK_ID, distinct
from flashcards.exchange.records import (
    DEFAULT_DECK,
    FIELD_SEPARATOR,
    CardRecord,
    Collection,
    DeckRecord,
    MediaRecord,
    NoteRecord,
    NoteTypeRecord,
)
from flashcards.library.decks import deck_and_children
from flashcards.library.display import files_needed, own_files
from flashcards.models import Card, Deck, Learner, MediaFile, Note, NoteTag, Phase
from flashcards.rendering import media_names
from flashcards.transfer.merging import without_progress
from flashcards.transfer.outgoing_history import PLAIN_EASE, gather_history
from flashcards.transfer.pacing import Work
from flashcards.transfer.past import EPOCH_DAY

# Anki reads ids as times, and its own are far from small numbers.
FIRST_ID = 1_000_000_000_000


def cards_in(learner: Learner, deck: Deck | None) -> QuerySet[Card]:
    return (
        learner.cards.filter(deck__in=deck_and_children(learner, deck)) if deck else learner.cards
    )


def notes_in(learner: Learner, deck: Deck | None) -> QuerySet[Note]:
    notes = learner.notes.order_by("pk")
    return notes.filter(pk__in=cards_in(learner, deck).values("note")) if deck else notes


def tag_lists(learner: Learner, notes: QuerySet[Note]) -> dict[int, str]:
    names = dict(learner.tags.order_by("key").values_list("pk", "name"))
    tags = defaultdict(list)
    links = NoteTag.objects.filter(note__in=notes.values("pk"))
    for note_id, tag_id in links.values_list("note", "tag").iterator():
        if tag_id in names:
            tags[note_id].append(names[tag_id])
    return {note_id: " ".join(sorted(listed)) for note_id, listed in tags.items()}


def gather(
    *, learner: Learner, deck: Deck | None, progress: bool, now: datetime
) -> Work[Collection]:
    """What came from Anki gets its ids back, so that Anki knows it again."""
    notes = notes_in(learner, deck)
    columns = ("pk", "source_id", "guid", "note_type", "content", "created_ms", "modified_ms")
    rows = list(notes.values_list(*columns))
    tags = tag_lists(learner, notes)
    collection = Collection()
    type_ids = _gather_note_types(collection, learner, {row[3] for row in rows} if deck else None)
    note_ids = _file_ids({row[0]: row[1] or row[5] for row in rows})
    collection.notes = [
        NoteRecord(note_ids[pk], guid, type_ids[kind], content, tags.get(pk, ""), *times)
        for pk, _, guid, kind, content, *times in rows
    ]
    yield 0.2

    deck_ids = {}
    for one in (deck_and_children(learner, deck) if deck else learner.decks).order_by("key"):
        # Every other id, since the one after a deck's goes to its preset.
        key = DEFAULT_DECK_ID if one.name == DEFAULT_DECK else FIRST_ID + 2 * one.pk
        collection.decks.append(DeckRecord(key, one.name, one.description, options=one.options))
        deck_ids[one.pk] = key
    cards = _gather_cards(learner, cards_in(learner, deck), note_ids, deck_ids, now)
    collection.cards = list(cards.values())
    collection.media = _gather_media(learner, collection, only_used=bool(deck))
    yield 0.4

    if progress:
        card_ids = {pk: card.id for pk, card in cards.items()}
        collection.reviews = gather_history(learner, card_ids, with_deleted=deck is None)
    else:
        without_progress(collection)
    return collection


def stored_files(learner: Learner) -> list[MediaFile]:
    return list(filter(is_stored, learner.media.order_by("name")))


def is_stored(file: MediaFile) -> bool:
    """Bytes lost from storage must not keep a learner from taking the rest."""
    return default_storage.exists(file.storage_path)


def stored_chunks(media: MediaFile) -> Iterator[bytes]:
    with default_storage.open(media.storage_path) as file:
        yield from file.chunks(1 << 20)


def _file_ids(wanted: dict[int, int]) -> dict[int, int]:
    return dict(zip(wanted, distinct(np.array([*wanted.values()], np.int64)).tolist(), strict=True))


def _gather_note_types(
    collection: Collection, learner: Learner, used: set[int] | None
) -> dict[int, int]:
    types = [t for t in learner.note_types.order_by("pk") if used is None or t.pk in used]
    ids = _file_ids({t.pk: t.source_id or FIRST_ID + t.pk for t in types})
    collection.note_types = [
        NoteTypeRecord(
            ids[t.pk],
            t.name,
            t.kind,
            t.fields,
            t.templates,
            t.css,
            t.sort_field,
            t.options,
            t.modified_ms,
        )
        for t in types
    ]
    return ids


def _gather_cards(
    learner: Learner,
    cards: QuerySet[Card],
    note_ids: dict[int, int],
    deck_ids: dict[int, int],
    now: datetime,
) -> dict[int, CardRecord]:
    selected = cards.annotate(kept=Cast("source", TextField())).values_list(
        *("pk", "note", "source_id", "deck", "ordinal", "phase", "position", "due_ms", "suspended"),
        *("buried_until_ms", "flag", "reps", "lapses", "last_review_ms", "kept"),
    )
    # A note added since the notes were read is left for the next export.
    rows = sorted(row for row in selected if row[1] in note_ids and row[3] in deck_ids)
    ids = _file_ids({row[0]: row[2] or note_ids[row[1]] for row in rows})
    day_of, now_ms = cache(learner.calendar.day_of), to_ms(now)
    records = {}
    for pk, note, _, deck, ordinal, phase, position, due_ms, suspended, *rest in rows:
        buried_until_ms, flag, reps, lapses, last_review_ms, kept = rest
        due_day = day_of(due_ms) - EPOCH_DAY if phase == Phase.REVIEW else None
        days = max(1, round((due_ms - (last_review_ms or now_ms)) / DAY_MS)) if due_ms else 0
        interval, ease, left, data = _anki_state(kept, phase, reps, days)
        place = (ids[pk], note_ids[note], deck_ids[deck], ordinal, phase, position)
        due = (due_ms if due_day is None else None, due_day, suspended, buried_until_ms > now_ms)
        records[pk] = CardRecord._make(
            place + due + (flag, interval, reps, lapses, ease, left, data)
        )
    return records


def _anki_state(kept: str | None, phase: int, reps: int, days: int) -> tuple[int, int, int, str]:
    """The interval, ease, steps left and data: as they came, unless the card was studied since."""
    source: dict[str, Any] = orjson.loads(kept) if kept else {}
    if source.get("reps") == reps and source.get("phase") == phase:
        return source["interval"], source["ease"], source["left"], source["data"]
    if phase == Phase.NEW:
        return 0, 0, 0, ""
    interval = 0 if phase == Phase.LEARNING else days
    return interval, source.get("ease") or PLAIN_EASE, int(phase != Phase.REVIEW), ""


def _gather_media(
    learner: Learner, collection: Collection, *, only_used: bool
) -> list[MediaRecord]:
    if only_used:
        contents = (note.fields for note in collection.notes)
        files = list(filter(is_stored, files_used(learner, collection.note_types, contents)))
    else:
        files = stored_files(learner)
    return [MediaRecord(file.name, partial(stored_chunks, file)) for file in files]


def files_used(
    learner: Learner, note_types: Iterable[NoteTypeRecord], contents: Iterable[str]
) -> list[MediaFile]:
    """Those that these types and notes show, with those that their scripts and styles load."""
    if not learner.media.exists():
        return []
    parts = [
        text
        for one in note_types
        for text in (one.css, *(t[side] for t in one.templates for side in ("front", "back")))
    ]
    code, names = "\n".join(parts), {name for text in parts for name in media_names(text)}
    # As in <img src="{{Picture}}">, where the field holds only a name.
    fields_are_names = any("{{" in name for name in names)
    for content in contents:
        names.update(media_names(content))
        if fields_are_names:
            names.update(field for field in content.split(FIELD_SEPARATOR) if len(field) < 256)
    # A script may load a template's files in ways that no parser would find.
    helpers = learner.media.filter(name__startswith="_").values_list("name", flat=True)
    names.update(name for name in helpers if name in code)
    files = files_needed(partial(own_files, learner), names)
    return sorted(set(files.values()), key=lambda file: file.name)
