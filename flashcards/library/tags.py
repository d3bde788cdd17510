from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import Signal
from django.utils.translation import gettext as _

from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.decks import renamed_subtree, tidy_name
from flashcards.library.watching import announce_notes
from flashcards.models import Learner, NoteTag, Tag
from flashcards.models.library import name_key, subtree
from flashcards.study.changes import collection_changed

tag_renamed = Signal()
"""Sent with `learner`, `old` and `new` as a tag and those below it change their name everywhere."""


def tag_name(name: str) -> str:
    name = tidy_name(name)
    if " " in name:
        raise Refused(_("A tag cannot hold a space. Try a hyphen instead."))
    return name


@transaction.atomic
def ensure_tags(*, learner: Learner, names: Iterable[str]) -> list[Tag]:
    """Tags hold no spaces, so a name with one is two tags. The first spelling used is kept."""
    tags = {}
    for word in " ".join(names).split():
        name = tidy_name(word)
        tag, _made = learner.all_tags.get_or_create(key=name_key(name), defaults={"name": name})
        if tag.batch > learner.published_batch:
            tag.batch = 0
            tag.save(update_fields=["batch"])
        tags[tag.pk] = tag
    return list(tags.values())


@transaction.atomic
def rename_tag(*, learner: Learner, old: str, new: str, merge: bool = False, now: datetime) -> None:
    """Rename or move a tag with those below it. Only with `merge` may it join another."""
    learner.lock()
    new = tag_name(new)
    in_use = learner.notes.filter(subtree(new, through="tags__"))
    if not merge and name_key(new) != name_key(old) and in_use.exists():
        raise Refused(_("There is a tag called “%s” already.") % new)
    renames = renamed_subtree(learner, learner.all_tags.all(), old, new)
    learner.all_notes.filter(subtree(old, through="tags__")).update(modified_ms=to_ms(now))
    for tag, name in renames:
        if other := learner.all_tags.filter(key=name_key(name)).exclude(pk=tag.pk).first():
            has_both = NoteTag.objects.filter(tag=other).values("note")
            NoteTag.objects.filter(tag=tag).exclude(note__in=has_both).update(tag=other)
            tag.exams.update(tag=other)
            tag.binned.update(tag=other)
            tag.delete()
        else:
            tag.name, tag.key = name, name_key(name)
            tag.save(update_fields=["name", "key"])
    tag_renamed.send(Tag, learner=learner, old=old, new=new)
    collection_changed(learner)
    announce_notes(learner)


def tags_in_use(learner: Learner, containing: str = "") -> QuerySet[Tag]:
    uses = NoteTag.objects.filter(tag=OuterRef("pk"), note__deletion=None)
    part = name_key(containing.replace("\0", "")[:200])
    return learner.tags.filter(Exists(uses), key__contains=part).order_by("key")
