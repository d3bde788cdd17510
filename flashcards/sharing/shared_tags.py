"""The tags that other people chose to share on a shared note."""

from django.db.models import Count, Min, Q

from flashcards.memory.pooling import FEWEST_CONTRIBUTORS
from flashcards.models import Learner, Note, NoteTag, SharedNote, Subscription
from flashcards.sharing.access import visible_publications


def shared_tags(*, learner: Learner, note_id: int) -> dict[str, int]:
    """Each tag that at least five others share on their copies of this note, and how many do."""
    own = learner.notes.filter(pk=note_id).values("guid")
    originals = SharedNote.objects.filter(publication__owner=learner, source_guid__in=own)
    shared = SharedNote.objects.filter(Q(guid__in=own) | Q(pk__in=originals.values("pk")))
    found = dict(shared.values_list("guid", "publication"))
    if not found:
        return {}
    sharers = Subscription.objects.filter(
        publication__in=visible_publications(learner).filter(pk__in=found.values()),
        active=True,
        share_tags=True,
        owner__user__is_active=True,
    ).exclude(owner=learner)
    people: dict[str, int] = {}
    for guid, publication_id in found.items():
        owners = sharers.filter(publication=publication_id).values("owner")
        copies = Note.objects.filter(owner__in=owners, guid=guid, deletion=None)
        counted = (
            NoteTag.objects.filter(note__in=copies)
            .values("tag__key")
            .annotate(people=Count("note"), spelling=Min("tag__name"))
            .filter(people__gte=FEWEST_CONTRIBUTORS)
        )
        for name, count in counted.values_list("spelling", "people"):
            people[name] = max(count, people.get(name, 0))
    return people
