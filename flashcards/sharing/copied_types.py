"""A subscriber's copies of the author's note types.

They are never one of the subscriber's own, however alike, so an author's templates and scripts
reach no note but those that came with them.
"""

from copy import deepcopy
from dataclasses import asdict

from django.db import transaction

from flashcards.exchange.records import Json, NoteTypeRecord
from flashcards.models import NoteType, Subscription
from flashcards.rendering import CardError
from flashcards.rendering.card import check_template
from flashcards.rendering.template import rename_field
from flashcards.sharing.parts import PART_ID, places_of
from flashcards.transfer.note_types import COPY_OF, Fit, create_note_type, save_grown

_SIDES = ("front", "back")


def type_copies(subscription: Subscription) -> dict[int, NoteType]:
    """By the id of the author's type."""
    copies = subscription.owner.note_types.filter(
        **{f"options__{COPY_OF}__0": subscription.publication.origin}
    )
    return {copy.options[COPY_OF][1]: copy for copy in copies.order_by("-pk")}


@transaction.atomic
def follow_types(subscription: Subscription, records: list[NoteTypeRecord]) -> dict[int, Fit]:
    learner, publication = subscription.owner, subscription.publication
    learner.lock()
    copies = type_copies(subscription)
    names = set(learner.all_note_types.values_list("name", flat=True))
    given = subscription.places.setdefault("types", {})
    fits = {}
    for record in records:
        if copy := copies.get(record.id):
            _merge(copy, NoteTypeRecord(**given.get(str(record.id), asdict(record))), record)
        else:
            own = deepcopy(record)
            own.id, own.name = 0, f"{record.name} ({publication.title})"
            own.options[COPY_OF] = [publication.origin, record.id]
            copy = create_note_type(own, names, owner_id=learner.pk)
        given[str(record.id)] = asdict(record)
        fits[record.id] = Fit.exact(copy)
    Subscription.objects.filter(pk=subscription.pk).update(places=subscription.places)
    return fits


def _merge(copy: NoteType, base: NoteTypeRecord, theirs: NoteTypeRecord) -> None:
    """Whatever is still as it was given follows the author. Nothing is removed."""
    if base == theirs:
        return
    width, old_names = len(copy.fields), copy.field_names
    _merge_fields(copy, base, theirs)
    renamed = dict(zip(old_names, copy.field_names, strict=False))
    for template in copy.templates:
        template.update({side: rename_field(template[side], renamed) for side in _SIDES})

    places = places_of(copy.templates)
    given = {template[PART_ID]: _in_own_words(template, base, copy) for template in base.templates}
    for template in theirs.templates:
        key, wanted = template[PART_ID], _in_own_words(template, theirs, copy)
        if not _shows_only_own_fields(wanted, copy):
            continue
        if key in places and key in given:
            own = copy.templates[places[key]]
            own.update({k: wanted[k] for k in ("name", *_SIDES) if own[k] == given[key][k]})
        elif key not in places and key not in given and copy.kind == NoteType.Kind.STANDARD:
            copy.templates.append(wanted)
    if copy.css == base.css:
        copy.css = theirs.css
    save_grown(copy, len(copy.fields) - width, copy.owner.published_batch + 1)


def _merge_fields(copy: NoteType, base: NoteTypeRecord, theirs: NoteTypeRecord) -> None:
    places, given = places_of(copy.fields), {field[PART_ID]: field for field in base.fields}
    for field in theirs.fields:
        key = field[PART_ID]
        if key in places and key in given:
            own = copy.fields[places[key]]
            wanted = {k: value for k, value in field.items() if own.get(k) == given[key].get(k)}
            if wanted.get("name") in copy.field_names:
                del wanted["name"]
            own.update(wanted)
        elif key not in places and key not in given:
            name = field["name"]
            while name.casefold() in map(str.casefold, copy.field_names):
                name += "+"
            copy.fields.append(field | {"name": name})


def _in_own_words(template: Json, record: NoteTypeRecord, copy: NoteType) -> Json:
    own = {field.get(PART_ID): field["name"] for field in copy.fields}
    names = {field["name"]: own.get(field[PART_ID]) or field["name"] for field in record.fields}
    return template | {side: rename_field(template[side], names) for side in _SIDES}


def _shows_only_own_fields(template: Json, copy: NoteType) -> bool:
    try:
        for side in _SIDES:
            check_template(template[side], copy.field_names)
    except CardError:
        return False
    return True
