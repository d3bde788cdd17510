"""Deleted notes and decks wait here, hidden but whole, until they are restored or expire."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flashcards import jobs
from flashcards.bulk import chunks, insert_rows
from flashcards.errors import Refused
from flashcards.library.cards import own_note_ids
from flashcards.library.decks import deck_and_children, ensure_deck
from flashcards.library.watching import announce_notes, decks_binned
from flashcards.models import BinnedTag, Card, Deck, Deletion, Job, Learner, Note, NoteTag, Review
from flashcards.models.library import subtree
from flashcards.search.sql import among, own_cards
from flashcards.study.changes import collection_changed

KEEP = timedelta(days=30)
# Each card brings its whole history into the transaction.
ERASED_AT_ONCE = 500


def in_bin(learner: Learner, now: datetime) -> QuerySet[Deletion]:
    return learner.deletions.filter(deleted_at__gt=now - KEEP).order_by("-deleted_at", "-pk")


def contents(learner: Learner, now: datetime) -> QuerySet[Deletion]:
    """Each trip to the bin, with its numbers of `cards` and `decks`, and when it `expires_at`."""

    def counted(model: type[Card | Deck]) -> Subquery:
        rows = model.objects.filter(deletion=OuterRef("pk"))
        return Subquery(
            rows.values(total=Func("pk", function="COUNT", output_field=IntegerField()))
        )

    return in_bin(learner, now).annotate(
        cards=counted(Card), decks=counted(Deck), expires_at=F("deleted_at") + KEEP
    )


def describe_notes(first: str, count: int) -> str:
    """What the bin calls `count` notes, of which the first reads `first`."""
    if count == 1:
        return first or _("An empty note")
    label = ngettext(
        "%(first)s and %(more)d more note", "%(first)s and %(more)d more notes", count - 1
    )
    return label % {"first": first[:60], "more": count - 1}


@transaction.atomic
def bin_notes(
    *, learner: Learner, note_ids: Iterable[int], now: datetime, into: Deletion | None = None
) -> Deletion:
    """Delete notes with all their cards; `into` adds them to an earlier trip to the bin."""
    learner.lock()
    own = own_note_ids(learner, note_ids)
    if into is None:
        if not own:
            raise Refused(_("There is nothing to delete."))
        label = describe_notes(Note.objects.get(pk=own[0]).sort_text, len(own))
        into = learner.deletions.create(label=label, deleted_at=now)
    Note.objects.filter(among("pk", own)).update(deletion=into)
    Card.objects.filter(among("note", own), deletion=None).update(deletion=into)
    collection_changed(learner)
    announce_notes(learner, own)
    return into


@transaction.atomic
def bin_cards(*, learner: Learner, card_ids: Iterable[int], label: str, now: datetime) -> Deletion:
    """Delete single cards. A note goes with its last one."""
    learner.lock()
    deletion = learner.deletions.create(label=label, deleted_at=now)
    own_cards(learner, card_ids).update(deletion=deletion)
    _bin_emptied_notes(deletion)
    collection_changed(learner)
    return deletion


@transaction.atomic
def bin_deck(*, learner: Learner, deck: Deck, now: datetime) -> Deletion:
    """Delete a deck, those below it and their cards. A note with a card elsewhere stays."""
    learner.lock()
    if not learner.decks.filter(pk=deck.pk).exists():
        raise Refused(_("That deck no longer exists."))
    deletion = learner.deletions.create(label=deck.name, deleted_at=now)
    deck_and_children(learner, deck).update(deletion=deletion)
    learner.cards.filter(deck__in=deletion.deck_set.all()).update(deletion=deletion)
    decks_binned.send(Deck, learner=learner, decks=deletion.deck_set.all())
    _bin_emptied_notes(deletion)
    collection_changed(learner)
    return deletion


@transaction.atomic
def bin_tag(*, learner: Learner, name: str, now: datetime) -> Deletion:
    """Take a tag and those below it off every note. The notes stay."""
    learner.lock()
    links = NoteTag.objects.filter(tag__in=learner.tags.filter(subtree(name)))
    deletion = learner.deletions.create(label=_("The tag %s") % name, deleted_at=now)
    rows = [(deletion.pk, *link) for link in links.values_list("note", "tag")]
    insert_rows(BinnedTag, ["deletion_id", "note_id", "tag_id"], rows)
    links.delete()
    announce_notes(learner, {note_id for _deletion, note_id, _tag in rows})
    collection_changed(learner)
    return deletion


def _restore_tags(deletion: Deletion) -> None:
    for links in chunks(list(deletion.tags.values_list("note", "tag"))):
        again = [NoteTag(note_id=note_id, tag_id=tag_id) for note_id, tag_id in links]
        NoteTag.objects.bulk_create(again, ignore_conflicts=True)


def _bin_emptied_notes(deletion: Deletion) -> None:
    left = Card.objects.filter(note=OuterRef("pk"), deletion=None)
    touched = Note.objects.filter(pk__in=deletion.card_set.values("note"), deletion=None)
    announce_notes(deletion.owner, list(touched.values_list("pk", flat=True)))
    touched.exclude(Exists(left)).update(deletion=deletion)


@transaction.atomic
def restore(
    *, learner: Learner, deletion_id: int, now: datetime, note_ids: list[int] | None = None
) -> None:
    """Bring back one trip to the bin, or only some of its notes, with the decks that they need."""
    learner.lock()
    deletion = in_bin(learner, now).filter(pk=deletion_id).first()
    if deletion is None:
        raise Refused(_("That is no longer in the bin."))
    cards = deletion.card_set.all()
    if note_ids is None:
        decks = Deck.objects.filter(pk__in=cards.values("deck")) | deletion.deck_set.all()
    else:
        cards = Card.objects.filter(pk__in=_cards_in(deletion, note_ids))
        decks = Deck.objects.filter(pk__in=cards.values("deck"))
    for name in list(decks.filter(deletion__isnull=False).values_list("name", flat=True)):
        ensure_deck(learner=learner, name=name)
    Note.objects.filter(pk__in=cards.values("note")).update(deletion=None)
    returning = cards.values_list("note", flat=True)
    announce_notes(learner, {*returning, *deletion.tags.values_list("note", flat=True)})
    cards.update(deletion=None)
    _restore_tags(deletion)
    if not (deletion.card_set.exists() or deletion.deck_set.exists()):
        _hand_over(deletion)
        deletion.note_set.update(deletion=None)
        deletion.delete()
    collection_changed(learner)


def _cards_in(deletion: Deletion, note_ids: list[int]) -> list[int]:
    cards = Card.objects.filter(note__in=note_ids).values_list("pk", "deletion_id")
    return [pk for pk, deletion_id in cards if deletion_id == deletion.pk]


@transaction.atomic
def erase(*, learner: Learner, now: datetime, deletion_id: int | None = None) -> None:
    """Delete for good, without waiting: one trip to the bin, or all of them."""
    learner.lock()
    waiting = in_bin(learner, now)
    chosen = waiting if deletion_id is None else waiting.filter(pk=deletion_id)
    # Expired at once, so that nothing half erased can be restored.
    chosen.update(deleted_at=now - 2 * KEEP)
    jobs.enqueue("empty-bin", None)


@jobs.handles("empty-bin", every=timedelta(hours=12))
def empty_bin(job: Job) -> jobs.Steps:
    expired = list(Deletion.objects.filter(deleted_at__lte=timezone.now() - KEEP).order_by("pk"))
    for done, deletion in enumerate(expired):
        for _step in _erase_in_steps(deletion):
            yield done / len(expired), _("Emptying the bin")


def _erase_in_steps(deletion: Deletion) -> Iterator[None]:
    while _erase_some(deletion):
        yield
    with transaction.atomic():
        _hand_over(deletion)
        deletion.note_set.all().delete()
        deletion.deck_set.all().delete()
        deletion.delete()


@transaction.atomic
def _erase_some(deletion: Deletion) -> bool:
    rows = dict(deletion.card_set.values_list("pk", "note_id")[:ERASED_AT_ONCE])
    # The answers stay: they are still evidence of how this learner remembers.
    Review.objects.of_cards(rows).update(former_card=F("card"), card=None)
    Card.objects.filter(pk__in=rows).only("pk").delete()
    Note.objects.filter(pk__in=rows.values(), cards=None).only("pk").delete()
    return bool(rows)


def _hand_over(deletion: Deletion) -> None:
    """A note or deck that still has cards elsewhere from now on shares their fate."""
    for rows, relation in ((deletion.note_set, "note"), (deletion.deck_set, "deck")):
        cards = Card.objects.filter(**{relation: OuterRef("pk")})
        latest = cards.order_by(F("deletion").desc(nulls_first=True)).values("deletion")[:1]
        rows.filter(Exists(cards)).update(deletion=Subquery(latest))
