"""Rows that stay hidden until all of an import is written."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.bulk import chunks
from flashcards.errors import Refused
from flashcards.exchange.inserts import Rows, insert_statements
from flashcards.library.watching import announce_notes
from flashcards.models import Job, Learner, MediaFile, NoteTag, OpenBatch, Review
from flashcards.study.changes import history_changed
from flashcards.study.log import rebuild_cards
from flashcards.transfer.pacing import slices

REBUILD = "rebuild-imported"
CARDS_PER_REBUILD = 300
PAUSE_PER_SECOND_WRITTEN = 3
SITTING_MS = 60_000


class Overtaken(Refused):
    pass


class HiddenBatch:
    def __init__(self, learner: Learner, mark: OpenBatch) -> None:
        self.learner = learner
        self.number = learner.published_batch + 1
        self.mark = mark
        self._mark = OpenBatch.objects.filter(pk=mark.pk)
        self.cards_to_rebuild: set[int] = set()
        """Cards that the learner has already, and whose log this import adds to."""
        self._last_answer_ms = 0
        self._at_publication: list[Callable[[], object]] = []

    @property
    def hidden(self) -> dict[str, int]:
        """The columns that make a row this learner's, and hidden."""
        return {"owner_id": self.learner.pk, "batch": self.number}

    @contextmanager
    def writing(self) -> Iterator[None]:
        with transaction.atomic():
            # An import that stalled past its lease must not write into the one that replaced it.
            if not self._mark.select_for_update().exists():
                raise Overtaken(_("This import was overtaken by another one."))
            yield

    def insert(
        self,
        model: type[Model],
        columns: Sequence[str],
        rows: Rows,
        *,
        fixed: Mapping[str, int],
        null: Mapping[str, int] | None = None,
        want_ids: bool = False,
    ) -> list[int]:
        """Write rows in one short transaction or, while others study, several shorter ones.

        Columns in `fixed` have the same number in every row. In a column of `null`, the given
        number stands for NULL, which an array of integers cannot hold.
        """
        sqlite = connection.vendor == "sqlite"
        mark = "?" if sqlite else "%s"
        values = [f"NULLIF({mark}, {null[c]})" if null and c in null else mark for c in columns]
        row = f"({', '.join([*values, *map(str, fixed.values())])})"
        names = ", ".join(map(connection.ops.quote_name, [*columns, *fixed]))
        head = f"INSERT {'OR FAIL ' * sqlite}INTO {model._meta.db_table} ({names})"
        # Prepared before the write lock is taken, which leaves gaps for other learners' answers.
        statements = deque(insert_statements(head, row, rows, mark=mark))
        ids: list[int] = []
        while statements:
            with self.writing(), _no_statement_journal(), connection.wrap_database_errors:
                began, sharing = time.monotonic(), sqlite and self._someone_is_studying()
                for _count in range(1 if sharing else len(statements)):
                    made = _execute(*statements.popleft())
                    ids += made if want_ids else ()
            if sharing:
                time.sleep((time.monotonic() - began) * PAUSE_PER_SECOND_WRITTEN)
        return ids

    def _someone_is_studying(self) -> bool:
        """SQLite has one writer, and does not queue the others: they only try again and again."""
        latest = Review.objects.order_by("-pk").values_list("batch", "time_ms").first()
        if latest and not latest[0]:
            self._last_answer_ms = latest[1]
        return abs(time.time() * 1000 - self._last_answer_ms) < SITTING_MS

    def at_publication(self, change: Callable[[], object]) -> None:
        """For changes to rows that the learner can see already."""
        self._at_publication.append(change)

    def publish(self) -> None:
        with self.writing():
            self.learner.lock()
            self.learner.published_batch = self.number
            self.learner.save(update_fields=["published_batch"])
            for change in self._at_publication:
                change()
            announce_notes(self.learner)
            self._mark.delete()
            ids = sorted(self.cards_to_rebuild)
            rebuilding = jobs.enqueue(REBUILD, self.learner, card_ids=ids) if ids else None
        # Too long for the transaction above; as a job it is done even if this process dies first.
        if rebuilding:
            jobs.run(rebuilding.pk)

    def delete_rows(self) -> None:
        learner, hidden = self.learner, {"batch__gte": self.number}
        with self.writing():
            digests = set(learner.all_media.filter(**hidden).values_list("sha1", flat=True))
        for sha1 in digests - set(learner.media.values_list("sha1", flat=True)):
            default_storage.delete(MediaFile(owner=learner, sha1=sha1).storage_path)

        tables: list[QuerySet[Any]] = [
            *(learner.all_reviews.all(), learner.all_cards.all()),
            *(NoteTag.objects.filter(note__owner=learner), learner.all_notes.all()),
            *(learner.all_note_types.all(), learner.all_tags.all(), learner.all_decks.all()),
            learner.all_media.all(),
        ]
        for table in tables:
            # Newest first, since an undo refers to an earlier entry.
            for ids in chunks(table.filter(**hidden).order_by("-pk").values_list("pk", flat=True)):
                with self.writing():
                    # Django's own delete() would load every row to look for what refers to it.
                    table.model.objects.filter(pk__in=ids, **hidden)._raw_delete(connection.alias)


def _execute(sql: str, parameters: list[Any]) -> Iterable[int]:
    """The new rows' ids. Django's own cursor would scan each long statement for its marks."""
    if connection.vendor != "sqlite":
        return sorted(
            key for (key,) in connection.connection.execute(f"{sql} RETURNING id", parameters)
        )
    cursor = connection.connection.execute(sql, parameters)
    # The only writer numbers its rows without a gap.
    return range(cursor.lastrowid - cursor.rowcount + 1, cursor.lastrowid + 1)


@contextmanager
def _no_statement_journal() -> Iterator[None]:
    """SQLite copies pages aside for any statement that it may have to undo, doubling its time.

    With OR FAIL and no CHECKs it need not: a failure undoes the whole transaction anyway, and the
    readers have put every value in range.
    """
    if connection.vendor != "sqlite":
        yield
        return
    connection.connection.execute("PRAGMA ignore_check_constraints = ON")
    try:
        yield
    finally:
        connection.connection.execute("PRAGMA ignore_check_constraints = OFF")


@contextmanager
def hidden_batch(learner: Learner) -> Iterator[HiddenBatch]:
    """Publishes what the block wrote, or sweeps it away if the block fails.

    Only for a job of the kind "import", of which a learner has one running at a time.
    """
    with transaction.atomic():
        learner.lock()
        abandoned = OpenBatch.objects.filter(owner=learner).delete()[0]
        batch = HiddenBatch(learner, OpenBatch.objects.create(owner=learner))
    try:
        if abandoned:
            batch.delete_rows()
        yield batch
        batch.publish()
    except BaseException:
        sweep(batch.mark)
        raise


@jobs.handles(REBUILD)
def rebuild_imported_cards(job: Job) -> jobs.Steps:
    ids = job.arguments["card_ids"]
    for part, share in slices(len(ids), CARDS_PER_REBUILD):
        rebuild_cards(learner=job.learner, card_ids=ids[part])
        yield share, _("Merging history")
    history_changed(job.learner)


def sweep(mark: OpenBatch) -> None:
    """Does nothing once the batch is published, or another import has taken it over."""
    mark.owner.refresh_from_db(fields=["published_batch"])
    with suppress(Overtaken):
        HiddenBatch(mark.owner, mark).delete_rows()
        OpenBatch.objects.filter(pk=mark.pk).delete()
