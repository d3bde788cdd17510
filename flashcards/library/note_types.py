"""Changing note types, with their fields and templates, under the notes that use them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Max, TextField, Value
from django.db.models.functions import Concat
from django.utils.translation import gettext as _

from flashcards.bulk import chunks, update_rows
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.bin import bin_cards
from flashcards.library.notes import add_missing_cards
from flashcards.library.stock import STOCK_NAMES, unsaved_stock_type
from flashcards.library.text import note_texts
from flashcards.library.watching import announce_notes
from flashcards.models import FIELD_SEPARATOR, Learner, Note, NoteType
from flashcards.rendering import CardError
from flashcards.rendering.card import BUILT_IN_NAMES, check_template
from flashcards.rendering.cloze import MAX_NUMBER
from flashcards.rendering.template import parse, rename_field

MOST_FIELDS = 200
MOST_TEMPLATES = 100
_FIELD_NAME = re.compile(r'[^#^/:{}"\s][^:{}"\x00-\x1f]{0,99}')


@dataclass(frozen=True)
class FieldPlan:
    name: str
    # Where the field is now, or None if it is new.
    origin: int | None = None
    rtl: bool = False
    # Keeps its content for the next note.
    sticky: bool = False


@transaction.atomic
def stock_note_type(*, learner: Learner, stock: str) -> NoteType:
    note_type = learner.note_types.filter(options__stock=stock).first()
    if note_type is None:
        note_type = unsaved_stock_type(learner, stock)
        note_type.save()
    return note_type


def note_type_choices(learner: Learner) -> dict[str, NoteType]:
    """The stock types by name, unsaved until first used, and then the learner's others by id."""
    choices = {stock: unsaved_stock_type(learner, stock) for stock in STOCK_NAMES}
    for note_type in learner.note_types.order_by("name", "pk"):
        stock = note_type.options.get("stock")
        choices[stock if stock in STOCK_NAMES and not choices[stock].pk else str(note_type.pk)] = (
            note_type
        )
    return choices


def copy_note_type(*, learner: Learner, original: NoteType, name: str, now: datetime) -> NoteType:
    return learner.all_note_types.create(
        name=_tidy_name(name),
        kind=original.kind,
        fields=original.fields,
        templates=original.templates,
        css=original.css,
        sort_field=original.sort_field,
        options={k: v for k, v in original.options.items() if k not in ("stock", "copy_of")},
        modified_ms=to_ms(now),
    )


@transaction.atomic
def rename_note_type(*, learner: Learner, note_type: NoteType, name: str, now: datetime) -> None:
    _reload(learner, note_type)
    note_type.name = _tidy_name(name)
    _save(note_type, now)


@transaction.atomic
def delete_note_type(*, learner: Learner, note_type: NoteType) -> None:
    _reload(learner, note_type)
    if note_type.notes.exists():
        raise Refused(_("Some notes, perhaps in the bin, still have this type."))
    note_type.delete()


@transaction.atomic
def set_fields(
    *,
    learner: Learner,
    note_type: NoteType,
    plans: Sequence[FieldPlan],
    sort_field: int,
    now: datetime,
) -> None:
    """Add, rename, reorder and remove fields. Templates and notes follow."""
    _reload(learner, note_type)
    old_names, origins = note_type.field_names, [plan.origin for plan in plans]
    _check_plans(note_type, plans, sort_field)
    renames = {old_names[plan.origin]: plan.name for plan in plans if plan.origin is not None}
    for template in note_type.templates:
        for side in ("front", "back"):
            template[side] = _followed(template[side], set(old_names) - set(renames), renames)
    note_type.fields = [
        ({} if plan.origin is None else note_type.fields[plan.origin])
        | {"name": plan.name, "rtl": plan.rtl, "sticky": plan.sticky}
        for plan in plans
    ]
    if origins[: len(old_names)] != [*range(len(old_names))] or sort_field != note_type.sort_field:
        _rearrange_notes(note_type, origins, sort_field)
    elif added := len(origins) - len(old_names):
        padding = Value(FIELD_SEPARATOR * added)
        note_type.notes.update(content=Concat("content", padding, output_field=TextField()))
    note_type.sort_field = sort_field
    _save(note_type, now)


def save_template(
    *,
    learner: Learner,
    note_type: NoteType,
    ordinal: int,
    name: str,
    front: str,
    back: str,
    css: str,
    now: datetime,
) -> int:
    """An ordinal just past the last adds a template. Returns how many cards that made."""
    with transaction.atomic():
        _reload(learner, note_type)
        templates = note_type.templates
        most = MOST_TEMPLATES if note_type.kind == NoteType.Kind.STANDARD else 1
        if ordinal == len(templates) < most:
            templates.append({"front": None})
        if not 0 <= ordinal < len(templates):
            raise Refused(_("This note type cannot have another template."))
        _check_sides(note_type, ordinal, front, back)
        front_changed = templates[ordinal]["front"] != front
        templates[ordinal] |= {"name": _tidy_name(name), "front": front, "back": back}
        note_type.css = css
        _save(note_type, now)
    notes = learner.notes.filter(note_type=note_type)
    return add_missing_cards(learner, notes) if front_changed else 0


@transaction.atomic
def remove_template(*, learner: Learner, note_type: NoteType, ordinal: int, now: datetime) -> None:
    """Its cards go to the bin; the other templates' cards keep their progress."""
    _reload(learner, note_type)
    count = len(note_type.templates)
    if count == 1 or not 0 <= ordinal < count:
        raise Refused(_("A note type needs at least one template."))
    shown = learner.cards.filter(note__note_type=note_type)
    doomed = shown.filter(ordinal=ordinal)
    if doomed.exclude(note__in=shown.exclude(ordinal=ordinal).values("note")).exists():
        raise Refused(_("Some notes have no other card, so this template has to stay."))
    label = f"{note_type.name}: {note_type.templates.pop(ordinal)['name']}"
    if card_ids := list(doomed.values_list("pk", flat=True)):
        bin_cards(learner=learner, card_ids=card_ids, label=label, now=now)
    # Binned cards keep their rows, so they must make way for the templates that move up.
    cards = learner.all_cards.filter(note__note_type=note_type)
    spare = max(MAX_NUMBER, cards.aggregate(last=Max("ordinal"))["last"] or 0) + 1
    cards.filter(ordinal=ordinal).update(ordinal=spare)
    for later in range(ordinal + 1, count):
        cards.filter(ordinal=later).update(ordinal=later - 1)
    _save(note_type, now)


def _reload(learner: Learner, note_type: NoteType) -> None:
    learner.lock()
    note_type.refresh_from_db(from_queryset=learner.note_types)


def _save(note_type: NoteType, now: datetime) -> None:
    note_type.modified_ms = to_ms(now)
    note_type.save()


def _tidy_name(name: str) -> str:
    if not (tidy := " ".join(name.split())):
        raise Refused(_("A name cannot be empty."))
    return tidy


def _check_plans(note_type: NoteType, plans: Sequence[FieldPlan], sort_field: int) -> None:
    old_names = note_type.field_names
    kept = [plan.origin for plan in plans if plan.origin is not None]
    if not 0 <= sort_field < len(plans) <= max(MOST_FIELDS, len(old_names)):
        raise Refused(_("A note type needs between 1 and %d fields.") % MOST_FIELDS)
    if len(set(kept)) < len(kept) or not set(kept) <= set(range(len(old_names))):
        raise Refused(_("The fields have changed meanwhile. Reload the page and try again."))
    if len({plan.name.casefold() for plan in plans}) < len(plans):
        raise Refused(_("Two fields cannot have the same name."))
    if note_type.kind == NoteType.Kind.OCCLUSION and [p.origin for p in plans[:2]] != [0, 1]:
        raise Refused(_("The masks and the picture have to stay the first two fields."))
    for name in {plan.name for plan in plans} - set(old_names):
        if not _FIELD_NAME.fullmatch(name) or name in BUILT_IN_NAMES:
            raise Refused(
                _("A field cannot be called “%s”. Templates use that name or one of its signs.")
                % name
            )


def _followed(source: str, removed: set[str], renames: dict[str, str]) -> str:
    try:
        if used := sorted(parse(source).names & removed):
            raise Refused(_("A template still shows “%s”. Take it out there first.") % used[0])
    except CardError as error:
        raise Refused(error.describe(_)) from None
    return rename_field(source, renames)


def _check_sides(note_type: NoteType, ordinal: int, front: str, back: str) -> None:
    try:
        asked = check_template(front, note_type.field_names).names
        check_template(back, note_type.field_names)
    except CardError as error:
        raise Refused(error.describe(_)) from None
    if not asked & set(note_type.field_names):
        raise Refused(
            _("The front has to show a field, such as {{%s}}.") % note_type.field_names[0]
        )
    if note_type.kind == NoteType.Kind.CLOZE and "cloze" not in front:
        raise Refused(_("A cloze card's front needs {{cloze:%s}}.") % note_type.field_names[0])
    others = [each for index, each in enumerate(note_type.templates) if index != ordinal]
    changed = note_type.templates[ordinal]["front"] != front
    if changed and any(other["front"].strip() == front.strip() for other in others):
        raise Refused(_("Another template has the same front, so its cards would be repeated."))


def _rearrange_notes(note_type: NoteType, origins: list[int | None], sort_field: int) -> None:
    """Notes in the bin change too, so that they fit their type when they come back."""
    for ids in chunks(list(note_type.notes.values_list("pk", flat=True))):
        rows = []
        for note_id, content in Note.objects.filter(pk__in=ids).values_list("pk", "content"):
            old = dict[int | None, str](enumerate(content.split(FIELD_SEPARATOR)))
            fields = [old.get(origin, "") for origin in origins]
            rows.append((FIELD_SEPARATOR.join(fields), *note_texts(fields, sort_field), note_id))
        update_rows(Note, ["content", "search_text", "sort_text"], rows)
    announce_notes(note_type.owner)
