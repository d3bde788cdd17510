"""Letting other people's answers inform the difficulty of shared cards."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cache

import numpy as np
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.bulk import CHUNK, chunks, numeric_columns, update_rows
from flashcards.memory.pooling import FEWEST_CONTRIBUTORS, pooled_difficulty
from flashcards.models import (
    Card,
    Job,
    Learner,
    Note,
    NoteType,
    Publication,
    Review,
    SharedNote,
    Subscription,
)
from flashcards.search.sql import among
from flashcards.sharing.access import following, standing_publications
from flashcards.sharing.parts import card_key
from flashcards.sharing.preview import published_notes
from flashcards.sharing.progress import copied_cards
from flashcards.sharing.subscribing import recount
from flashcards.study.changes import collection_changed
from flashcards.study.log import rebuild_cards

POOL = "pool answers"
# Notes are pooled in runs of about this many copies, which bounds the memory.
COPIES_AT_ONCE, FEWEST_NOTES_AT_ONCE = 100_000, 50
CARDS_PER_STEP = 500


@jobs.handles(POOL, every=timedelta(hours=6))
def pool_answers(job: Job) -> jobs.Steps:
    ever_taken = Q(pk__in=Subscription.objects.values("publication")) | Q(subscriber_count__gt=0)
    ids = list(standing_publications().filter(ever_taken).values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        for publication in standing_publications().filter(pk=pk):
            for _step in _pool(publication):
                yield done / len(ids), _("Learning from shared decks")
    # People who have left the site take their subscriptions and ratings with them.
    recount(Publication.objects.filter(among("pk", ids)))


def _pool(publication: Publication) -> Iterator[None]:
    subscriptions = following(publication.subscriptions.all())
    subscribers = Learner.objects.filter(pk__in=subscriptions.values("owner"))
    started = copied_cards(publication, subscribers).filter(reps__gt=0)
    studied = dict(started.values_list("note__owner").annotate(Count("pk")))
    counts = list(subscriptions.values_list("pk", "owner", "cards_studied"))
    with transaction.atomic():
        rows = [(studied.get(who, 0), pk) for pk, who, was in counts if studied.get(who, 0) != was]
        update_rows(Subscription, ["cards_studied"], rows)
    yield
    elsewhere = _pooled_elsewhere(publication)
    if len(studied) + 1 < FEWEST_CONTRIBUTORS:
        # What was pooled before people left must not outlast them.
        notes = published_notes(publication).values("source_guid")
        originals = Note.objects.filter(owner=publication.owner_id, guid__in=notes)
        for cards in (
            copied_cards(publication, subscribers),
            Card.objects.filter(note__in=originals).exclude(pk__in=elsewhere),
        ):
            stale = cards.exclude(pooled_difficulty=0).values_list("pk", "owner")
            yield from _store([(0.0, *row) for row in stale])
        return
    guids = published_notes(publication).order_by("position").values_list("source_guid", "guid")
    size = min(CHUNK, max(FEWEST_NOTES_AT_ONCE, COPIES_AT_ONCE // len(counts)))
    skipped = set(elsewhere)
    for part in chunks(list(guids), size):
        changes = _changes(publication, subscribers, dict(part))
        yield from _store([change for change in changes if change[1] not in skipped])


def _pooled_elsewhere(publication: Publication) -> QuerySet[Card, int]:
    """An author's card that is in a deck and in one above it follows the more popular."""
    count = publication.subscriber_count
    ahead = Q(subscriber_count__gt=count) | Q(subscriber_count=count, pk__lt=publication.pk)
    others = standing_publications().filter(ahead, owner=publication.owner_id)
    guids = SharedNote.objects.filter(publication__in=others, removed=False).values("source_guid")
    notes = Note.objects.filter(owner=publication.owner_id, guid__in=guids)
    return Card.objects.filter(note__in=notes).values_list("pk", flat=True)


def _changes(
    publication: Publication, subscribers: QuerySet[Learner], guids: dict[str, str]
) -> list[tuple[float, int, int]]:
    """The new value, id and owner of each card whose value is out of date."""
    columns = ("pk", "owner", "pooled_difficulty", "note__guid", "note__note_type", "ordinal")
    copies = copied_cards(publication, subscribers, list(guids.values())).values_list(*columns)
    author = Learner.objects.filter(pk=publication.owner_id)
    originals = copied_cards(publication, author, list(guids)).values_list(*columns)
    rows = [*copies, *((*row[:3], guids[row[3]], *row[4:]) for row in originals)]
    types = NoteType.objects.in_bulk({row[4] for row in rows})
    key_of = cache(lambda type_id, ordinal: card_key(types[type_id], ordinal))
    items: dict[tuple[str, str], int] = {}
    cards = sorted(
        (pk, owner, items.setdefault((guid, key), len(items)), was)
        for pk, owner, was, guid, type_id, ordinal in rows
        if (key := key_of(type_id, ordinal))
    )
    if not cards:
        return []
    ids, owners, item, before = map(np.array, zip(*cards, strict=True))
    answers = Review.objects.filter(among("card", ids.tolist()), kind__in=Review.ANSWERS)
    in_order = answers.standing().filter(grade__gt=0).order_by("time_ms", "pk")
    answered, grade = numeric_columns(in_order, "card", "grade").astype(np.int64)
    person = np.unique(owners, return_inverse=True)[1]
    after = pooled_difficulty(person, item, np.searchsorted(ids, answered), grade)
    changed = after != before
    return list(zip(*(column[changed].tolist() for column in (after, ids, owners)), strict=True))


def _store(changes: list[tuple[float, int, int]]) -> Iterator[None]:
    by_owner = defaultdict(list)
    for value, pk, owner_id in changes:
        by_owner[owner_id].append((value, pk))
    for learner in Learner.objects.filter(among("pk", by_owner)):
        for rows in chunks(by_owner[learner.pk], CARDS_PER_STEP):
            with transaction.atomic():
                learner.lock()
                update_rows(Card, ["pooled_difficulty"], rows)
                started = Card.objects.filter(pk__in=[pk for _value, pk in rows], reps__gt=0)
                if card_ids := list(started.values_list("pk", flat=True)):
                    rebuild_cards(learner=learner, card_ids=card_ids)
                    collection_changed(learner)
            yield
