"""Fitting a file's note types to the learner's."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils.translation import gettext_noop

from flashcards.exchange.records import Json, NoteTypeRecord
from flashcards.models import FIELD_SEPARATOR, NoteType
from flashcards.transfer.batch import HiddenBatch
from flashcards.transfer.report import Report

# In the options of a type made up for a table's rows; the real one replaces it when it comes.
STAND_IN = "stand_in"
# In the options of a subscriber's copy of an author's type, which goes on following that one.
COPY_OF = "copy_of"
TYPE_UPDATED = gettext_noop("Updated a note type")


@dataclass
class Fit:
    """Where the fields and templates of a type in the file lie in the learner's type."""

    note_type: NoteType
    field_places: list[int]
    template_places: list[int]

    @classmethod
    def exact(cls, note_type: NoteType) -> Fit:
        return cls(note_type, [], [])

    def content(self, fields: str, present: str = "") -> str:
        """The file's `fields`, and from `present` those that only the learner's type has."""
        if not self.field_places:
            return fields
        values = padded(present, len(self.note_type.fields))
        for place, value in zip(self.field_places, fields.split(FIELD_SEPARATOR), strict=True):
            values[place] = value
        return FIELD_SEPARATOR.join(values)

    def ordinal(self, ordinal: int) -> int:
        places = self.template_places
        return places[ordinal] if ordinal < len(places) else ordinal


def padded(content: str, width: int) -> list[str]:
    values = content.split(FIELD_SEPARATOR)
    return values + [""] * (width - len(values))


def fit_note_types(
    batch: HiddenBatch,
    records: list[NoteTypeRecord],
    in_use: Counter[tuple[int, int]],
    report: Report,
) -> dict[int, Fit]:
    """`in_use` counts the notes that are here already, by their type in the file and here.

    Only those notes show that two types are versions of one: unrelated decks share ids and names.
    """
    present = {note_type.pk: note_type for note_type in batch.learner.note_types}
    names = {note_type.name for note_type in present.values()}
    by_look = {_look(one): one for one in present.values() if COPY_OF not in one.options}
    earlier = {}
    for (record_id, type_id), _count in reversed(in_use.most_common()):
        if not present[type_id].options.get(STAND_IN):
            earlier[record_id] = present[type_id]

    fits = {}
    for record in records:
        version = earlier.get(record.id)
        same = by_look.get(_look(record))
        if version and _are_versions(version, record):
            fits[record.id] = _merge(batch, version, record, report)
        elif same and (same.source_id == record.id or same.name.startswith(record.name)):
            fits[record.id] = Fit.exact(same)
        else:
            with batch.writing():
                fits[record.id] = Fit.exact(create_note_type(record, names, **batch.hidden))
    return fits


def _look(note_type: NoteType | NoteTypeRecord) -> tuple[object, ...]:
    fields = tuple(field["name"] for field in note_type.fields)
    templates = tuple((t["name"], t["front"], t["back"]) for t in note_type.templates)
    return note_type.kind, fields, templates, note_type.css


def _are_versions(present: NoteType, record: NoteTypeRecord) -> bool:
    shared_names = set(present.field_names) & {field["name"] for field in record.fields}
    related = present.source_id == record.id or bool(shared_names)
    return related and (present.kind == "standard") == (record.kind == "standard")


def create_note_type(record: NoteTypeRecord, names: set[str], **whose: int) -> NoteType:
    """Under a name that is not among `names`, which it then joins."""
    name, copy = record.name, 1
    while name in names:
        copy += 1
        name = f"{record.name} ({copy})"
    names.add(name)
    same = ("kind", "fields", "templates", "css", "sort_field", "options", "modified_ms")
    return NoteType.objects.create(
        name=name,
        source_id=record.id if record.id > 0 else None,
        **{column: getattr(record, column) for column in same},
        **whose,
    )


def _merge(batch: HiddenBatch, note_type: NoteType, record: NoteTypeRecord, report: Report) -> Fit:
    """Fields and templates are added and, if the file is newer, changed, but never removed."""
    before, width = _look(note_type), len(note_type.fields)
    newer = record.modified_ms >= note_type.modified_ms
    field_places = _merge_parts(note_type.fields, record.fields, newer=newer, by_position=False)
    template_places = _merge_parts(
        note_type.templates, record.templates, newer=newer, by_position=True
    )
    if newer:
        note_type.css, note_type.modified_ms = record.css, record.modified_ms
    if _look(note_type) != before:
        report.notices.add(TYPE_UPDATED, note_type.name)
        added = len(note_type.fields) - width
        batch.at_publication(partial(save_grown, note_type, added, batch.number))
    if field_places == list(range(len(note_type.fields))):
        field_places = []
    return Fit(note_type, field_places, template_places if record.kind == "standard" else [])


def _merge_parts(
    present: list[Json], incoming: Sequence[Json], *, newer: bool, by_position: bool
) -> list[int]:
    """Each incoming part's place in `present`, which grows by those that it lacks."""
    keys: list[Callable[[int, Json], object]] = [
        lambda _, part: part["name"],
        lambda _, part: str(part.get("anki", {}).get("id") or "") or None,
    ]
    if by_position:
        keys.append(lambda index, _: index)
    places: dict[int, int] = {}
    for key in keys:
        taken = set(places.values())
        free = {key(i, part): i for i, part in enumerate(present) if i not in taken}
        free.pop(None, None)
        for index, part in enumerate(incoming):
            if index not in places and key(index, part) in free:
                places[index] = free.pop(key(index, part))
    for index, part in enumerate(deepcopy(incoming)):
        if index not in places:
            places[index] = len(present)
            present.append(part)
        elif newer:
            present[places[index]] = part
    return [places[index] for index in range(len(incoming))]


def save_grown(note_type: NoteType, added_fields: int, batch_number: int) -> None:
    note_type.save(update_fields=["fields", "templates", "css", "modified_ms"])
    if added_fields:
        padding = Value(FIELD_SEPARATOR * added_fields)
        note_type.notes.filter(batch__lt=batch_number).update(
            content=Concat(F("content"), padding, output_field=TextField()),
            search_text=Concat(F("search_text"), padding, output_field=TextField()),
        )
