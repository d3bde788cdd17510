"""Adding a file's notes, and updating those that the learner has already."""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

from django.utils.translation import gettext_noop

from flashcards.bulk import chunks, update_rows
from flashcards.exchange.records import NoteRecord
from flashcards.library.decks import ensure_deck
from flashcards.library.text import note_texts
from flashcards.models import FIELD_SEPARATOR, Card, Learner, Note, NoteTag
from flashcards.transfer.batch import HiddenBatch
from flashcards.transfer.names import import_tags
from flashcards.transfer.note_types import STAND_IN, Fit, padded
from flashcards.transfer.pacing import Work, prepared_slices
from flashcards.transfer.report import NOTES_ADDED, NOTES_UNCHANGED, NOTES_UPDATED, Report

NOTES_PER_STEP = 8000
TEXT_COLUMNS = ["note_type_id", "content", "search_text", "sort_text", "modified_ms"]

UPDATED = gettext_noop("Updated a note from the file, and kept its progress")
KEPT_YOURS = gettext_noop("Kept your version of a note, not the file’s")
UNBINNED = gettext_noop("Brought a note back from the bin")


class PresentNote(NamedTuple):
    guid: str
    pk: int
    note_type_id: int
    content: str
    modified_ms: int
    deletion_id: int | None
    type_stands_in: bool

    def yields_to(self, note: NoteRecord, fit: Fit) -> bool:
        """Whether the file's version is to replace this one."""
        real_type = self.type_stands_in and self.note_type_id != fit.note_type.pk
        return real_type or note.modified_ms >= self.modified_ms


def find_notes(learner: Learner, notes: list[NoteRecord]) -> dict[str, PresentNote]:
    """By guid, and including those in the bin."""
    present: dict[str, PresentNote] = {}
    if learner.all_notes.exists():
        stand_ins = {one.pk for one in learner.note_types if one.options.get(STAND_IN)}
        for guids in chunks(note.guid for note in notes):
            rows = learner.all_notes.filter(guid__in=guids).values_list(*PresentNote._fields[:-1])
            present.update((row[0], PresentNote._make((*row, row[2] in stand_ins))) for row in rows)
    return present


def import_notes(
    batch: HiddenBatch,
    notes: list[NoteRecord],
    present: dict[str, PresentNote],
    fits: dict[int, Fit],
    report: Report,
) -> Work[dict[int, int]]:
    """Returns each record's note."""
    new = [note for note in notes if note.guid not in present]
    known = [(note, present[note.guid]) for note in notes if note.guid in present]
    tags = import_tags(batch, (note.tags for note in new))
    ids = {note.id: here.pk for note, here in known}
    columns = [*TEXT_COLUMNS, "guid", "created_ms", "source_id"]

    def rows_of(part: slice) -> list[tuple[Any, ...]]:
        rows = []
        for key, guid, type_id, fields, _tags, created_ms, modified_ms in new[part]:
            fit = fits[type_id]
            texts = _texts(fit, fit.content(fields), modified_ms)
            rows.append((*texts, guid, created_ms, max(key, 0)))
        return rows

    for part, rows, share in prepared_slices(len(new), NOTES_PER_STEP, rows_of):
        made = batch.insert(
            Note, columns, rows, fixed=batch.hidden, null={"source_id": 0}, want_ids=True
        )
        pairs = list(zip(new[part], made, strict=True))
        links = [(pk, tag) for note, pk in pairs for tag in tags[note.tags]]
        batch.insert(NoteTag, ["note_id", "tag_id"], links, fixed={"batch": batch.number})
        ids.update((note.id, pk) for note, pk in pairs)
        yield share
    report.counts[NOTES_ADDED] += len(new)
    _update_notes(batch, known, fits, report)
    return ids


def _texts(fit: Fit, content: str, modified_ms: int) -> tuple[Any, ...]:
    search_text, sort_text = note_texts(content.split(FIELD_SEPARATOR), fit.note_type.sort_field)
    return fit.note_type.id, content, search_text, sort_text, modified_ms


def _update_notes(
    batch: HiddenBatch,
    known: list[tuple[NoteRecord, PresentNote]],
    fits: dict[int, Fit],
    report: Report,
) -> None:
    newer_tags = _tags_to_add(
        batch, [pair for pair in known if pair[0].modified_ms > pair[1].modified_ms]
    )
    changes, binned = [], []
    for note, here in known:
        fit = fits[note.note_type_id]
        same_type = here.note_type_id == fit.note_type.id
        now = FIELD_SEPARATOR.join(padded(here.content, len(fit.note_type.fields)))
        content = fit.content(note.fields, now if same_type else "")
        differs = content != now or not same_type
        name = content.partition(FIELD_SEPARATOR)[0]
        if here.yields_to(note, fit) and (differs or here.pk in newer_tags):
            changes.append((*_texts(fit, content, note.modified_ms), here.pk))
            report.notices.add(UPDATED, name)
        elif differs:
            report.notices.add(KEPT_YOURS, name)
        if here.deletion_id:
            binned.append(here.pk)
            report.notices.add(UNBINNED, name)

    links = [NoteTag(note_id=pk, tag_id=tag) for pk, tags in newer_tags.items() for tag in tags]
    batch.at_publication(partial(update_rows, Note, TEXT_COLUMNS, changes))
    batch.at_publication(lambda: NoteTag.objects.bulk_create(links, 500, ignore_conflicts=True))
    batch.at_publication(partial(_take_out_of_bin, batch.learner, binned))
    report.counts[NOTES_UPDATED] += len(changes)
    report.counts[NOTES_UNCHANGED] += len(known) - len(changes)


def _tags_to_add(
    batch: HiddenBatch, known: list[tuple[NoteRecord, PresentNote]]
) -> dict[int, set[int]]:
    """A file adds tags and removes none: the others may be the learner's own."""
    tags = import_tags(batch, (note.tags for note, _here in known))
    present = defaultdict(set)
    for ids in chunks(here.pk for note, here in known if tags[note.tags]):
        for note_id, tag_id in NoteTag.objects.filter(note__in=ids).values_list("note", "tag"):
            present[note_id].add(tag_id)
    return {here.pk: new for note, here in known if (new := tags[note.tags] - present[here.pk])}


def _take_out_of_bin(learner: Learner, note_ids: list[int]) -> None:
    for ids in chunks(note_ids):
        cards = Card.objects.filter(note__in=ids)
        for name in set(cards.values_list("deck__name", flat=True)):
            ensure_deck(learner=learner, name=name)
        cards.update(deletion=None)
        Note.objects.filter(pk__in=ids).update(deletion=None)
