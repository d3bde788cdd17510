"""What the learner says about two notes: that they are related, or that they are not."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.library.cards import own_note_ids
from flashcards.library.watching import announce_notes
from flashcards.models import Learner, Note
from recommender.models.related import LikelyDuplicate, NoteLink

MOST_LINKS_EACH = 200


@transaction.atomic
def judge(
    *, learner: Learner, note_id: int, other_id: int, related: bool | None
) -> NoteLink | None:
    """None takes back whatever was said."""
    learner.lock()
    ends = sorted({note_id, other_id})
    if own_note_ids(learner, ends) != ends:
        raise Note.DoesNotExist
    if len(ends) == 1:
        raise Refused(_("A note cannot be linked to itself."))
    NoteLink.objects.filter(first__in=ends, second__in=ends).delete()
    announce_notes(learner, ends)
    if related is None:
        return None
    if any(len(verdicts_on(learner, pk)) >= MOST_LINKS_EACH for pk in ends):
        raise Refused(_("A note can have at most %d links. Try a tag instead.") % MOST_LINKS_EACH)
    return learner.note_links.create(first_id=ends[0], second_id=ends[1], related=related)


def verdicts_on(learner: Learner, note_id: int) -> dict[int, bool]:
    """By the other note's id, oldest first."""
    links = NoteLink.objects.filter(Q(first=note_id) | Q(second=note_id))
    return {
        second if first == note_id else first: related
        for _pk, owner, first, second, related in sorted(
            links.values_list("pk", "owner", "first", "second", "related")
        )
        if owner == learner.pk
    }


def standing_links(learner: Learner) -> QuerySet[NoteLink]:
    return learner.note_links.filter(first__deletion=None, second__deletion=None)


def likely_duplicates(learner: Learner) -> QuerySet[LikelyDuplicate]:
    """A pair that the learner has judged either way is one that they mean to keep."""
    ends = OuterRef("first"), OuterRef("second")
    judged = NoteLink.objects.filter(
        Q(first=ends[0], second=ends[1]) | Q(first=ends[1], second=ends[0])
    )
    pairs = learner.likely_duplicates.filter(first__deletion=None, second__deletion=None)
    return pairs.exclude(Exists(judged)).select_related("first", "second")
