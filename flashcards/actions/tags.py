"""Putting one tag in the place of another, on some notes or on all."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from flashcards.actions.base import Arguments
from flashcards.actions.notes import AddTags, NoteAction, link_tags, unlink_tags
from flashcards.actions.running import start_change
from flashcards.errors import Refused
from flashcards.library.decks import LONGEST_NAME, renamed_subtree, tidy_name
from flashcards.library.tags import ensure_tags, rename_tag, tag_name, tag_renamed
from flashcards.library.watching import announce_notes
from flashcards.models import Change, Learner, Note, NoteTag, Tag
from flashcards.models.library import name_key, subtree
from flashcards.study.changes import collection_changed


class ReplaceTagForm(forms.Form):
    old = forms.CharField(label=_("Tag"), max_length=LONGEST_NAME)
    new = forms.CharField(label=_("Replace it with"), max_length=LONGEST_NAME)


class ReplaceTag(NoteAction):
    """Remembers [note id, names of the tags that it lost, ids of those that it gained]."""

    name, title, icon, form = "replace-tag", _("Replace a tag"), "tag", ReplaceTagForm
    caution = _("Tags below it move too.")

    def apply(self, change: Change, items: list[int], now: datetime) -> list[Any]:
        learner, arguments = change.owner, change.arguments
        old, new = tidy_name(arguments["old"]), tag_name(arguments["new"])
        if name_key(old) == name_key(new):
            raise Refused(_("Those are the same tag."))
        renames = {
            t.pk: (t.name, name) for t, name in renamed_subtree(learner, learner.tags, old, new)
        }
        if arguments.get("everywhere") and "exams" not in arguments:
            arguments["exams"] = _move_exams(learner, renames)
        lost, wanted, link_ids = defaultdict(list), defaultdict(list), []
        for pk, note, tag in NoteTag.objects.filter(note__in=items).values_list(
            "pk", "note", "tag"
        ):
            if tag in renames:
                lost[note].append(renames[tag][0])
                wanted[note].append(renames[tag][1])
                link_ids.append(pk)
        unlink_tags(link_ids, lost, now)
        gained = dict(link_tags(learner, wanted, now))
        announce_notes(learner, lost)
        collection_changed(learner)
        return [[note, names, gained.get(note, [])] for note, names in lost.items()]

    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        learner = change.owner
        AddTags().revert(change, [[note, gained] for note, _lost, gained in before], now)
        lost = {note: names for note, names, _gained in before}
        left = Note.objects.filter(pk__in=lost).values_list("pk", flat=True)
        link_tags(learner, {pk: lost[pk] for pk in left}, now)
        for exam_id, old, new_id in change.arguments.pop("exams", []):
            (tag,) = ensure_tags(learner=learner, names=[old])
            learner.exams.filter(pk=exam_id, tag=new_id).update(tag=tag)
        collection_changed(learner)

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext(
            "Replaced “%(old)s” with “%(new)s” on %(count)d note",
            "Replaced “%(old)s” with “%(new)s” on %(count)d notes",
            count,
        ) % {**arguments, "count": count}


def _move_exams(learner: Learner, renames: dict[int, tuple[str, str]]) -> list[Any]:
    """Returns [exam id, its tag's old name, the new tag's id] for each."""
    moved = []
    for exam_id, tag_id in learner.exams.values_list("pk", "tag"):
        if tag_id in renames:
            old, new = renames[tag_id]
            (tag,) = ensure_tags(learner=learner, names=[new])
            learner.exams.filter(pk=exam_id).update(tag=tag)
            moved.append([exam_id, old, tag.pk])
    return moved


@transaction.atomic
def merge_tags(*, learner: Learner, old: str, new: str, now: datetime) -> Change | None:
    """Every note and exam with `old` gets `new` instead. A change of case alone needs no undo."""
    old, new = tidy_name(old), tag_name(new)
    links = NoteTag.objects.filter(tag__in=learner.tags.filter(subtree(old)))
    note_ids = sorted(set(links.values_list("note", flat=True)))
    if not note_ids:
        raise Refused(_("No note has the tag “%s” any more.") % old)
    if name_key(old) == name_key(new):
        rename_tag(learner=learner, old=old, new=new, now=now)
        return None
    tag_renamed.send(Tag, learner=learner, old=old, new=new)
    arguments = {"old": old, "new": new, "everywhere": True}
    return start_change(
        learner=learner, action=ReplaceTag.name, items=note_ids, arguments=arguments, now=now
    )
