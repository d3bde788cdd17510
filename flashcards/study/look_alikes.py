"""Telling the scheduler which notes are easily mistaken for each other."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db import transaction

from flashcards.bulk import chunks, insert_rows
from flashcards.library.cards import own_note_ids
from flashcards.models import Learner, LookAlikes
from flashcards.models.look_alikes import listed_ids
from flashcards.search.sql import among

MOST_EACH = 6
_NOTES_PER_STEP = 2000


def keep_apart(
    *, learner: Learner, pairs: Iterable[tuple[int, int]], instead_of: Collection[int] | None = None
) -> Iterator[None]:
    """Replace the pairs of the notes `instead_of`, or all pairs, in steps of one transaction each.

    Pairs come likest first, since a note keeps only a few.
    """
    pairs = list(pairs)
    if instead_of is None:
        stored = dict(learner.look_alikes.values_list("pk", "others"))
    else:
        stored = _stored(learner, instead_of)
        stored |= _stored(learner, listed_ids(" ".join(stored.values())))
        stored |= _stored(learner, [pk for pair in pairs for pk in pair])
    wanted = defaultdict[int, set[int]](set)
    for pk, others in stored.items():
        if instead_of is not None and pk not in instead_of:
            wanted[pk] = set(listed_ids(others)).difference(instead_of)
    for first, second in pairs:
        if max(len(wanted[first]), len(wanted[second])) < MOST_EACH:
            wanted[first].add(second)
            wanted[second].add(first)
    lists = {pk: " ".join(map(str, sorted(wanted[pk]))) for pk in {*stored, *wanted}}
    for ids in chunks([pk for pk in lists if lists[pk] != stored.get(pk, "")], _NOTES_PER_STEP):
        with transaction.atomic():
            learner.lock()
            own = own_note_ids(learner, ids)
            LookAlikes.objects.filter(among("pk", {*own, *(stored.keys() & ids)})).delete()
            rows = [(pk, learner.pk, lists[pk]) for pk in own if lists[pk]]
            insert_rows(LookAlikes, ["note_id", "owner_id", "others"], rows)
        yield


def _stored(learner: Learner, note_ids: Iterable[int]) -> dict[int, str]:
    rows = LookAlikes.objects.filter(among("pk", note_ids)).values_list("pk", "owner", "others")
    return {pk: others for pk, owner, others in rows if owner == learner.pk}
