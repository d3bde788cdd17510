"""Restoring a backup. What the learner has already stays as it is, and the rest is added."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any

import orjson
from django.db import DEFAULT_DB_ALIAS, DataError, IntegrityError, connections, models
from django.db.models import Field, Model
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards.bulk import chunks, update_rows
from flashcards.exchange.archive import open_archive
from flashcards.exchange.backup import MANIFEST, BackupReader, damaged
from flashcards.exchange.cleaning import is_media_name
from flashcards.exchange.records import MediaRecord
from flashcards.jobs import Steps
from flashcards.models import Card, Learner, MediaFile, Note, Review
from flashcards.rendering import rename_media
from flashcards.search.index import request_indexing
from flashcards.study.changes import collection_changed, history_changed
from flashcards.transfer import report as labels
from flashcards.transfer import sections
from flashcards.transfer.backup import SETTINGS
from flashcards.transfer.backup_values import BAD_VALUE, checked
from flashcards.transfer.batch import HiddenBatch, hidden_batch
from flashcards.transfer.media import import_media
from flashcards.transfer.options import Options
from flashcards.transfer.pacing import Work, stage
from flashcards.transfer.readers import Incoming, Reader, register
from flashcards.transfer.report import Report
from flashcards.transfer.sections import Restored, Section

UNKNOWN_TABLE = gettext_noop("Skipped a table that this Cairn does not have")
UNKNOWN_COLUMN = gettext_noop("Skipped a column that this Cairn does not have")
ORPHAN = gettext_noop("Skipped a row that belongs to something outside the backup")
NO_BYTES = gettext_noop("Skipped a media file whose contents are not in the backup")
_LABELS: dict[type[Model], str] = {
    Note: labels.NOTES_ADDED,
    Card: labels.CARDS_ADDED,
    Review: gettext_noop("Entries of history added"),
}
# Fields whose Python values every database driver takes as they are.
_PLAIN = (
    models.IntegerField,
    models.FloatField,
    models.TextField,
    models.CharField,
    models.ForeignKey,
)

type Columns = dict[str, Sequence[Any]]


def restore_backup(learner: Learner, file: Incoming, options: Options, now: datetime) -> Steps:
    with open_archive(file.path) as archive, _blaming(MANIFEST), hidden_batch(learner) as batch:
        restore = _Restore(batch, BackupReader(archive))
        media = import_media(batch, restore.media(), restore.report)
        restore.renames = yield from stage(media, 0.05, 0.3, _("Storing pictures and sounds"))
        yield from stage(restore.write_hidden_tables(), 0.3, 1, _("Restoring"))
        batch.cards_to_rebuild = restore.present_cards_with_new_entries()
        batch.at_publication(restore.finish)
    return restore.report


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    try:
        yield
    except (*BAD_VALUE, IntegrityError, DataError) as error:
        raise damaged(part) from error


class _Restore:
    def __init__(self, batch: HiddenBatch, backup: BackupReader) -> None:
        self.batch, self.backup, self.learner = batch, backup, batch.learner
        self.report, self.restored = Report(), Restored()
        self.renames: dict[str, str] = {}
        self.starts_empty = not self.learner.all_notes.exists()
        # Links to rows that are written later: for each field, the row here and its target there.
        self.late_links: dict[Field[Any, Any], list[tuple[Any, Any]]] = defaultdict(list)
        for label in backup.pages.keys() - {section.label for section in sections.included}:
            self.report.notices.add(UNKNOWN_TABLE, label)

    def media(self) -> list[MediaRecord]:
        files = []
        for page in self.backup.columns(MediaFile._meta.label_lower):
            for name, sha1 in zip(page["name"], page["sha1"], strict=True):
                if is_media_name(name) and self.backup.has_media(sha1):
                    files.append(MediaRecord(name, partial(self.backup.media_chunks, sha1)))
                else:
                    self.report.notices.add(NO_BYTES, name)
        return files

    def write_hidden_tables(self) -> Work[None]:
        total, done = sum(map(len, self.backup.pages.values())), 0
        for section in sections.included:
            if section.can_hide and section.model is not MediaFile:
                for _page in self._write_table(section):
                    done += 1
                    yield done / total

    def finish(self) -> None:
        """The small tables, which cannot be hidden, and all else that the learner would see."""
        for section in sections.included:
            if not section.can_hide:
                list(self._write_table(section))
        for field, links in self.late_links.items():
            targets = self.restored.ids[_target(field)]
            rows = [(targets.get(to), pk) for pk, to in links]
            update_rows(field.model, [str(field.column)], rows)
        if self.starts_empty:
            self._restore_settings()
        for section in sections.included:
            if section.settle:
                section.settle(self.learner, self.restored)
        history_changed(self.learner)
        collection_changed(self.learner)
        request_indexing()

    def _restore_settings(self) -> None:
        stored = self.backup.manifest["settings"]
        values = {f.name: checked(f, [stored[f.name]])[0] for f in SETTINGS if f.name in stored}
        values["welcomed"] = True
        Learner.objects.filter(pk=self.learner.pk).update(**values)

    def present_cards_with_new_entries(self) -> set[int]:
        cards = set()
        for ids in chunks([] if self.starts_empty else self.restored.added[Review]):
            entries = Review.objects.filter(pk__in=ids, card__batch__lt=self.batch.number)
            cards |= set(entries.values_list("card", flat=True))
        return cards

    def _write_table(self, section: Section) -> Iterator[None]:
        """Yields after each page."""
        key = section.key or tuple(field.name for field in section.fields)
        present: dict[Hashable, deque[Any]] = defaultdict(deque)
        if section.label in self.backup.pages:
            for pk, *values in section.rows_of(self.learner).values_list("pk", *key).iterator():
                present[_hashable(values)].append(pk)
        ids, added = {}, []
        for page in self.backup.columns(section.label):
            with _blaming(section.label):
                columns, orphans = self._columns(section, page)
                wanted = []
                for index, pk in enumerate(page["pk"]):
                    same = present and present.get(
                        _hashable([columns[name][index] for name in key])
                    )
                    if index in orphans:
                        self.report.notices.add(ORPHAN, f"{section.label} {pk}")
                    elif same:
                        ids[pk] = same.popleft()
                    else:
                        wanted.append(index)
                made = self._insert(section, columns, wanted, page)
                ids.update((page["pk"][i], pk) for i, pk in zip(wanted, made, strict=True))
                added += made
            yield
        self.restored.ids[section.model], self.restored.added[section.model] = ids, added
        if section.model in _LABELS:
            self.report.counts[_LABELS[section.model]] += len(added)
        if section.model is Note:
            self.report.counts[labels.NOTES_UNCHANGED] += len(ids) - len(added)

    def _columns(self, section: Section, page: Columns) -> tuple[Columns, set[int]]:
        """The page's values as they are to be stored, and the rows that cannot be."""
        count = len(page["pk"])
        columns: Columns = {}
        orphans: set[int] = set()
        for field in section.fields:
            if field.name not in page:
                default = field.get_default()
                columns[field.name] = [default] * count
            elif field.is_relation:
                targets = self.restored.ids.get(_target(field), {})
                columns[field.name] = found = list(map(targets.get, page[field.name]))
                orphans.update(i for i, pk in enumerate(() if field.null else found) if pk is None)
            else:
                columns[field.name] = checked(field, page[field.name])
        for name in page.keys() - columns.keys() - {"pk"}:
            self.report.notices.add(UNKNOWN_COLUMN, f"{section.label}.{name}")
        if section.model is Note and self.renames:
            columns["content"] = [rename_media(text, self.renames) for text in columns["content"]]
        return columns, orphans

    def _insert(
        self, section: Section, columns: Columns, wanted: list[int], page: Columns
    ) -> list[Any]:
        fields = section.fields
        owner = {} if "__" in section.owner else {f"{section.owner}_id": self.learner.pk}
        if section.can_hide:
            stored = [
                _for_database(field, [columns[field.name][i] for i in wanted]) for field in fields
            ]
            made = self.batch.insert(
                section.model,
                [str(field.column) for field in fields],
                zip(*stored, strict=True),
                fixed={**owner, "batch": self.batch.number},
                want_ids=True,
            )
        else:
            rows = [
                section.model(**owner, **{f.attname: columns[f.name][i] for f in fields})
                for i in wanted
            ]
            made = [row.pk for row in section.model._base_manager.bulk_create(rows, 500)]

        later = {other.model for other in sections.included} - self.restored.ids.keys()
        for field in fields:
            if field.related_model in later and field.name in page:
                links = zip(made, (page[field.name][i] for i in wanted), strict=True)
                self.late_links[field] += [link for link in links if link[1] is not None]
        return made


def _target(field: Field[Any, Any]) -> Any:
    return field.related_model


def _for_database(field: Field[Any, Any], values: list[Any]) -> list[Any]:
    if isinstance(field, _PLAIN):
        return values
    database = connections[DEFAULT_DB_ALIAS]
    return [None if value is None else field.get_db_prep_save(value, database) for value in values]


def _hashable(values: list[Any]) -> Hashable:
    return tuple(
        orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
        if isinstance(value, list | dict)
        else value
        for value in values
    )


register(Reader(lambda file: MANIFEST in file.entries, restore_backup))
