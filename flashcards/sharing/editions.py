"""Keeping a publication's edition the same as its author's deck."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Min
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.bulk import chunks, insert_rows, update_rows
from flashcards.exchange.records import NoteTypeRecord
from flashcards.library.watching import notes_changed
from flashcards.models import Deck, Edition, Job, Learner, NoteType, Publication, SharedNote
from flashcards.sharing.delivery import request_deliveries
from flashcards.sharing.parts import Wording, fields_by_id, wordings_since
from flashcards.sharing.signals import library_changed
from flashcards.sharing.snapshot import NoteShared, Snapshot, take_snapshot
from flashcards.sharing.words import sample_of, vocabulary_of

PUBLISH = "publish"
# Comparing a large deck takes a while, so edits to one are left to gather first.
CARDS_PER_SECOND_OF_WAITING = 2000
_SHARED = list(NoteShared._fields)
_REWORDED = [*_SHARED, "removed", "added_in", "changed_in", "earlier"]


def request_edition(publication: Publication) -> None:
    jobs.enqueue(PUBLISH, publication.owner, only=publication.pk)


def request_editions(author: Learner) -> None:
    if sizes := list(author.publications.values_list("card_count", flat=True)):
        wait = timedelta(seconds=sum(sizes) // CARDS_PER_SECOND_OF_WAITING)
        jobs.let_gather(jobs.enqueue(PUBLISH, author), wait)


@receiver(notes_changed)
def follow_notes(learner: Learner, **kwargs: Any) -> None:
    request_editions(learner)


@receiver(post_save, sender=Deck)
@receiver(post_save, sender=NoteType)
def follow_decks_and_types(instance: Deck | NoteType, created: bool, **kwargs: Any) -> None:
    if not created:
        request_editions(Learner(pk=instance.owner_id))


@jobs.handles(PUBLISH, watched=True)
def make_editions(job: Job) -> jobs.Steps:
    """Withdrawn ones too, so that sharing one again never shows what has been deleted since."""
    only = job.arguments.get("only")
    ids = [only] if only else list(job.learner.publications.values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        present = Publication.objects.filter(pk=pk, deck__deletion=None).select_related("deck")
        if publication := present.first():
            for _step in _make_edition(publication, timezone.now()):
                yield done / len(ids), _("Publishing")


def _make_edition(publication: Publication, now: datetime) -> Iterator[None]:
    edition = Edition.objects.filter(pk=publication.pk).first() or Edition(publication=publication)
    snapshot = take_snapshot(publication, edition.note_types)
    yield
    version = publication.version + 1
    # What a run that was cut short left hidden.
    publication.notes.filter(added_in__gte=version).delete()
    columns = ("source_guid", "pk", "position", "removed", *_SHARED)
    stored = {row[0]: row[1:] for row in publication.notes.values_list(*columns).iterator()}
    changed, moved = {}, []
    for guid, (pk, position, removed, *shared) in stored.items():
        note = snapshot.notes.get(guid)
        if note != (None if removed else tuple(shared)):
            changed[pk] = note
        if note and position != snapshot.positions[guid]:
            moved.append((snapshot.positions[guid], pk))
    new = [guid for guid in snapshot.notes if guid not in stored]
    for rows in chunks(moved):
        with transaction.atomic():
            update_rows(SharedNote, ["position"], rows)
    layout = (snapshot.note_types, snapshot.decks, snapshot.media)
    if not (new or changed or layout != (edition.note_types, edition.decks, edition.media)):
        return

    for guids in chunks(new):
        _add_hidden(publication, snapshot, guids, version)
        yield
    rewordings = _rewordings(edition, changed, version)
    contents = [note.content for note in snapshot.notes.values()]
    edition.sample, edition.words = sample_of(contents), vocabulary_of(contents)
    edition.note_types, edition.decks, edition.media = layout
    with transaction.atomic():
        cards = sum(len(note.cards) for note in snapshot.notes.values())
        present = Publication.objects.filter(pk=publication.pk)
        if present.update(version=version, card_count=cards, changed_at=now):
            update_rows(SharedNote, _REWORDED, rewordings)
            edition.save()
            request_deliveries(publication.subscriptions.all())
            library_changed.send(Publication, learner=publication.owner, publication=publication)


@transaction.atomic
def _add_hidden(
    publication: Publication, snapshot: Snapshot, guids: list[str], version: int
) -> None:
    """Nobody reads a note before the publication has reached the version that added it."""
    fixed, origin = (publication.pk, version, version), publication.origin
    insert_rows(
        SharedNote,
        ["publication_id", "added_in", "changed_in", "source_guid", "guid", "position", *_SHARED],
        (
            (
                *(*fixed, guid, _guid_of_copies(origin, guid), snapshot.positions[guid]),
                *_as_columns(snapshot.notes[guid]),
            )
            for guid in guids
        ),
    )


def _guid_of_copies(origin: str, source_guid: str) -> str:
    """Never the author's own, or a stranger could rewrite any note whose guid they know."""
    return hashlib.sha256(f"{origin} {source_guid}".encode()).hexdigest()[:20]


def _as_columns(note: NoteShared) -> tuple[Any, ...]:
    return *note[:-1], orjson.dumps(note.cards).decode()


def _rewordings(
    edition: Edition, changed: dict[int, NoteShared | None], version: int
) -> list[tuple[Any, ...]]:
    """Each row remembers what it said for as long as a copy may still say the same."""
    types = {record["id"]: NoteTypeRecord(**record) for record in edition.note_types}
    # Someone who subscribes just now may yet be given the edition before this one.
    oldest = edition.publication.subscriptions.aggregate(v=Min("version", default=version - 1))["v"]
    rows = []
    for ids in chunks(changed):
        for row in SharedNote.objects.filter(pk__in=ids):
            earlier = wordings_since(row, oldest)
            if not row.removed:
                fields = fields_by_id(types[row.note_type], row.content)
                earlier.append(Wording(version, row.note_type, fields, row.tags, row.cards))
            note = changed[row.pk]
            shared = _as_columns(note or NoteShared(row.note_type, "", "", {}))
            added_in = version if row.removed else row.added_in
            past = orjson.dumps([tuple(wording) for wording in earlier]).decode()
            rows.append((*shared, note is None, added_in, version, past, row.pk))
    return rows
