"""Bringing a subscriber's copy up to the latest edition.

Files, new notes and new cards come as an import does, hidden until they are all there. Edits follow
in short transactions. The copy's version moves last, so a run that is cut short is made again.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.bulk import chunks
from flashcards.days import to_ms
from flashcards.exchange.records import (
    CardRecord,
    Collection,
    DeckRecord,
    MediaRecord,
    NoteRecord,
    NoteTypeRecord,
)
from flashcards.models import FIELD_SEPARATOR, Edition, Job, SharedNote, Subscription
from flashcards.sharing.access import following
from flashcards.sharing.copied_decks import CopiedDecks
from flashcards.sharing.copied_notes import Edits, laid_out
from flashcards.sharing.copied_types import follow_types
from flashcards.sharing.parts import ordinal_of, wordings_since
from flashcards.transfer.batch import HiddenBatch, hidden_batch
from flashcards.transfer.gathering import is_stored, stored_chunks
from flashcards.transfer.imports import IMPORT, imports_from
from flashcards.transfer.media import follow_renames, import_media
from flashcards.transfer.merging import add_records
from flashcards.transfer.note_types import Fit
from flashcards.transfer.pacing import Work, stage
from flashcards.transfer.report import CARDS_ADDED, Report

EDITS_PER_STEP = 500
# Older than any note, so that an import adds cards to one that is present and leaves its text.
_NEVER_NEWER = -1


def behind(subscriptions: QuerySet[Subscription]) -> QuerySet[Subscription]:
    return following(subscriptions).filter(
        Q(version__lt=F("publication__version")) | Q(wants_all=True)
    )


def request_deliveries(subscriptions: QuerySet[Subscription]) -> None:
    for subscription in behind(subscriptions).select_related("owner").defer("places"):
        jobs.enqueue(IMPORT, subscription.owner, subscription=subscription.pk)


def latest_delivery(subscription: Subscription) -> Job | None:
    mine = subscription.owner.jobs.filter(kind=IMPORT, arguments__subscription=subscription.pk)
    return mine.order_by("-pk").first()


@jobs.handles("catch up copies", every=timedelta(hours=6))
def catch_up(job: Job) -> None:
    """After a delivery that failed, or an author's account that was opened again."""
    request_deliveries(Subscription.objects.all())


@imports_from("subscription")
def deliver(job: Job) -> jobs.Steps:
    due = behind(job.learner.subscriptions.filter(pk=job.arguments["subscription"]))
    subscription = due.select_related("owner", "publication", "deck").first()
    if subscription is None or subscription.deck is None:
        return None
    now = timezone.now()
    edition, notes = _news(subscription)
    types = Collection(note_types=[NoteTypeRecord(**record) for record in edition.note_types])
    decks = CopiedDecks(subscription, subscription.deck, edition.decks)
    decks.follow()
    report = Report()

    with hidden_batch(subscription.owner) as batch:
        storing = _copy_files(batch, edition, report)
        renames = yield from stage(storing, 0.05, 0.3, _("Storing pictures and sounds"))
        follow_renames(types, renames)
        renames = subscription.places["renames"] = subscription.places.get("renames", {}) | renames
        fits = follow_types(subscription, types.note_types)
        # A deck that has been emptied is as good as withdrawn, which takes nothing away.
        may_remove = edition.publication.card_count > 0
        by_id = {record.id: record for record in types.note_types}
        edits = Edits(subscription, by_id, decks, renames, may_remove, now)
        arrivals = _arrivals(edits, notes, fits, now)
        yield from add_records(batch, arrivals, fits, report, now, marks=(0.3, 0.6, 0.9, 0.9))

    changed = [note for note in notes if wordings_since(note, subscription.version)]
    for part in chunks(changed, EDITS_PER_STEP):
        edits.apply(part)
        yield 0.95, _("Bringing the author’s changes")
    counts = +(edits.counts + Counter(added=report.counts[CARDS_ADDED]))
    if counts and subscription.version:
        subscription.places["news"] = counts
    done = {"wants_all": False} if subscription.wants_all else {}
    Subscription.objects.filter(pk=subscription.pk).update(
        version=edition.publication.version, places=subscription.places, **done
    )
    return dict(counts)


def _news(subscription: Subscription) -> tuple[Edition, list[SharedNote]]:
    """One edition, and its notes that differ from the copy's."""
    editions = Edition.objects.filter(pk=subscription.publication_id)
    since = 0 if subscription.wants_all else subscription.version
    while True:
        edition = editions.select_related("publication").get()
        version = edition.publication.version
        rows = edition.publication.notes.filter(added_in__lte=version, changed_in__gt=since)
        notes = list(rows.order_by("position", "pk"))
        if editions.filter(publication__version=version).exists():
            return edition, notes


def _copy_files(batch: HiddenBatch, edition: Edition, report: Report) -> Work[dict[str, str]]:
    here = dict(batch.learner.media.values_list("name", "sha1")) if edition.media else {}
    missing = (file for name, file in edition.files().items() if here.get(name) != file.sha1)
    records = [MediaRecord(f.name, partial(stored_chunks, f)) for f in missing if is_stored(f)]
    return import_media(batch, records, report)


def _arrivals(
    edits: Edits, notes: list[SharedNote], fits: dict[int, Fit], now: datetime
) -> Collection:
    """New notes, and the new cards of old ones, laid out as the subscriber's own types are."""
    subscription, arrivals = edits.subscription, Collection()
    standing = [note for note in notes if not note.removed]
    binned = _in_bin(subscription, (note.guid for note in standing))
    for position, note in enumerate(standing, 1):
        copy = fits[note.note_type].note_type
        given: Iterable[str] = ()
        if not subscription.wants_all and note.added_in <= subscription.version:
            if binned.get(note.guid, True):
                continue
            given = wordings_since(note, subscription.version)[0].cards
        cards = [
            CardRecord(-1, -note.pk, deck_id, ordinal, position=position)
            for key, deck_id in note.cards.items()
            if key not in given and (ordinal := ordinal_of(copy, key)) is not None
        ]
        if cards:
            content = FIELD_SEPARATOR.join(laid_out(copy, edits.fields_of(note)))
            arrivals.cards += cards
            times = to_ms(now), _NEVER_NEWER if note.guid in binned else to_ms(now)
            arrivals.notes.append(
                NoteRecord(-note.pk, note.guid, note.note_type, content, note.tags, *times)
            )
    used = sorted({card.deck_id for card in arrivals.cards})
    arrivals.decks = [DeckRecord(pk, edits.decks.home(pk).name) for pk in used]
    return arrivals


def _in_bin(subscription: Subscription, guids: Iterable[str]) -> dict[str, bool]:
    """For those of the notes that the subscriber has."""
    notes = subscription.owner.all_notes.values_list("guid", "deletion")
    rows = (row for part in chunks(guids) for row in notes.filter(guid__in=part))
    return {guid: deletion is not None for guid, deletion in rows}
