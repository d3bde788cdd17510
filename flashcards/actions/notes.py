"""Actions on the notes behind the chosen cards."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from flashcards.actions.base import Action, Arguments
from flashcards.actions.running import start_change, undo_change
from flashcards.bulk import insert_rows
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.bin import bin_notes, describe_notes, in_bin, restore
from flashcards.library.cards import note_ids_of, own_note_ids
from flashcards.library.tags import ensure_tags
from flashcards.library.watching import announce_notes
from flashcards.models import Change, Learner, Note, NoteTag
from flashcards.search.names import with_children
from flashcards.search.sql import among

MOST_TAGS = 50


class NoteAction(Action):
    step = 1000

    def prepare(
        self, learner: Learner, card_ids: list[int], arguments: Arguments, now: datetime
    ) -> list[Any]:
        return note_ids_of(learner, card_ids)


class TagsForm(forms.Form):
    tags = forms.CharField(label=_("Tags"), max_length=5000, help_text=_("With spaces between."))

    def clean_tags(self) -> list[str]:
        names: list[str] = self.cleaned_data["tags"].split()
        if len(names) > MOST_TAGS:
            raise forms.ValidationError(_("At most %d tags at a time.") % MOST_TAGS)
        return names


class AddTags(NoteAction):
    """An item is [note id, tag names], so that one change can give each note its own."""

    name, title, icon, form = "add-tags", _("Add tags"), "tag", TagsForm

    def prepare(
        self, learner: Learner, card_ids: list[int], arguments: Arguments, now: datetime
    ) -> list[Any]:
        return [[pk, []] for pk in note_ids_of(learner, card_ids)]

    def apply(self, change: Change, items: list[Any], now: datetime) -> list[Any]:
        own = set(own_note_ids(change.owner, [pk for pk, _names in items]))
        for_all = change.arguments.get("tags", [])
        wanted = {pk: [*for_all, *names] for pk, names in items if pk in own}
        return link_tags(change.owner, wanted, now)

    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        added = dict(before)
        links = NoteTag.objects.filter(note__in=added).values_list("pk", "note", "tag")
        unlink_tags([pk for pk, note, tag in links if tag in added[note]], added, now)
        announce_notes(change.owner, added)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Tagged %d note", "Tagged %d notes", count) % count


def tag_notes(*, learner: Learner, tags: Mapping[int, Iterable[str]], now: datetime) -> Change:
    """Give each note, by id, its own further tags, as one change."""
    items = [[pk, list(names)] for pk, names in tags.items()]
    return start_change(learner=learner, action=AddTags.name, items=items, arguments={}, now=now)


class RemoveTags(NoteAction):
    name, title, icon, form = "remove-tags", _("Remove tags"), "close", TagsForm
    caution = _("Tags below these go too, and * stands for any letters.")

    def apply(self, change: Change, items: list[int], now: datetime) -> list[Any]:
        named = Q(*map(with_children, change.arguments["tags"]), _connector=Q.OR)
        names = dict(change.owner.tags.filter(named).values_list("pk", "name"))
        links = NoteTag.objects.filter(note__in=items).values_list("pk", "note", "tag")
        # By name, because a tag that no note has any more may be gone by the time of an undo.
        removed, link_ids = defaultdict(list), []
        for pk, note, tag in links:
            if tag in names:
                removed[note].append(names[tag])
                link_ids.append(pk)
        unlink_tags(link_ids, removed, now)
        announce_notes(change.owner, removed)
        return list(removed.items())

    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        removed = dict(before)
        left = Note.objects.filter(pk__in=removed).values_list("pk", flat=True)
        link_tags(change.owner, {pk: removed[pk] for pk in left}, now)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Removed tags from %d note", "Removed tags from %d notes", count) % count


def link_tags(learner: Learner, wanted: Mapping[int, list[str]], now: datetime) -> list[Any]:
    """Returns [note id, ids of the tags that it gained] for each note that gained any."""
    names = dict.fromkeys(name for each in wanted.values() for name in each)
    ids = {name: {tag.pk for tag in ensure_tags(learner=learner, names=[name])} for name in names}
    had = set(NoteTag.objects.filter(note__in=wanted).values_list("note", "tag"))
    gained = {
        note: sorted(new)
        for note, each in wanted.items()
        if (new := {tag for name in each for tag in ids[name] if (note, tag) not in had})
    }
    links = [(note, tag) for note, tags in gained.items() for tag in tags]
    insert_rows(NoteTag, ["note_id", "tag_id"], links)
    _mark_edited(gained, now)
    announce_notes(learner, gained)
    return list(gained.items())


def unlink_tags(link_ids: list[int], note_ids: Iterable[int], now: datetime) -> None:
    NoteTag.objects.filter(among("pk", link_ids)).delete()
    _mark_edited(note_ids, now)


def _mark_edited(note_ids: Iterable[int], now: datetime) -> None:
    Note.objects.filter(pk__in=note_ids).update(modified_ms=to_ms(now))


class Delete(NoteAction):
    name, title, icon = "delete", _("Delete"), "bin"
    caution = _("Their notes go to the bin with all their cards, and stay there for 30 days.")

    def apply(self, change: Change, items: list[int], now: datetime) -> list[int]:
        learner = change.owner
        note_ids = own_note_ids(learner, items)
        if not note_ids:
            return []
        trip = in_bin(learner, now).filter(pk=change.arguments.get("deletion")).first()
        trip = bin_notes(learner=learner, note_ids=note_ids, now=now, into=trip)
        if "first" not in change.arguments:
            change.arguments["first"] = Note.objects.get(pk=note_ids[0]).sort_text
        change.arguments["deletion"] = trip.pk
        trip.label = describe_notes(change.arguments["first"], change.count + len(note_ids))
        trip.save(update_fields=["label"])
        return note_ids

    def revert(self, change: Change, before: list[int], now: datetime) -> None:
        trip = change.arguments.get("deletion")
        if in_bin(change.owner, now).filter(pk=trip).exists():
            restore(learner=change.owner, deletion_id=trip, note_ids=before, now=now)
        elif before and not own_note_ids(change.owner, before):
            raise Refused(_("Those notes are no longer in the bin."))

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Deleted %d note", "Deleted %d notes", count) % count


def restore_from_bin(*, learner: Learner, deletion_id: int, now: datetime) -> Change | None:
    """What a change deleted, however much, comes back in steps, by undoing that change."""
    deleted_by = learner.changes.filter(action=Delete.name, arguments__deletion=deletion_id).first()
    if deleted_by:
        return undo_change(learner=learner, change_id=deleted_by.pk, now=now)
    restore(learner=learner, deletion_id=deletion_id, now=now)
    return None
