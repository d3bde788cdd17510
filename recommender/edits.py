"""Which of a learner's notes have changed since some point, for any process to ask."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Count
from django.dispatch import receiver

from flashcards import jobs
from flashcards.bulk import fetch, insert_rows
from flashcards.library.watching import notes_changed
from flashcards.models import Job, Learner
from flashcards.transfer.sections import leave_out
from recommender.models.notes import NoteEdit, NoteEmbedding

MOST_LISTED = 50
KEPT = 1000

leave_out(NoteEdit, because="it is work in passing")
leave_out(NoteEmbedding, because="it follows from the notes")


@receiver(notes_changed)
def record_edits(learner: Learner, note_ids: Collection[int] | None, **kwargs: Any) -> None:
    # Under the lock, a learner's entries commit in the order of their ids.
    learner.lock()
    listed = [None] if note_ids is None or len(note_ids) > MOST_LISTED else note_ids
    insert_rows(NoteEdit, ["owner_id", "note_id"], [(learner.pk, pk) for pk in listed])


def latest_edit(learner: Learner) -> int:
    """Read this before the notes, and later pass it to `edits_since`."""
    sql = "SELECT max(id) FROM recommender_noteedit WHERE owner_id = %s"
    return fetch(sql, [learner.pk])[0][0] or 0


def edits_since(learner: Learner, cursor: int) -> list[tuple[int, int | None]]:
    """(cursor, note id) for each later edit, in order. An id of None: any note may have changed."""
    sql = "SELECT id, note_id FROM recommender_noteedit WHERE owner_id = %s AND id > %s ORDER BY id"
    return fetch(sql, [learner.pk, cursor])


@jobs.handles("trim-note-edits", every=timedelta(days=1))
def trim_edits(job: Job) -> None:
    long = NoteEdit.objects.values("owner").annotate(size=Count("pk")).filter(size__gt=KEPT)
    for owner in list(long.values_list("owner", flat=True)):
        edits = NoteEdit.objects.filter(owner=owner)
        oldest_kept = edits.order_by("-pk")[KEPT - 1].pk
        # Whoever is further behind than this has to start over.
        edits.filter(pk=oldest_kept).update(note_id=None)
        edits.filter(pk__lt=oldest_kept).delete()
