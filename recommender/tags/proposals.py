"""Proposing tags for all of a deck's untagged notes, and applying those that are accepted."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.actions.notes import tag_notes
from flashcards.bulk import chunks
from flashcards.errors import Refused
from flashcards.models import Card, Change, Deck, Job, Learner, Note
from flashcards.search.sql import among
from flashcards.sharing.shared_tags import shared_tags
from recommender.meanings import meaning_of
from recommender.models.tags import TagDismissal, TagProposal, TagReview
from recommender.tags.core.activation import Activation
from recommender.tags.core.posts import Draft
from recommender.tags.core.subjects import recurring_phrases
from recommender.tags.core.suggesting import Kind, Suggestion, suggest
from recommender.tags.notes import decks_under, has_tags, links_of, read_posts, with_meanings
from recommender.tags.recall import memory_of
from recommender.tags.suggestions import Writing, dismissal, inherited_tags, recent_dismissals
from recommender.text import note_text
from recommender.vectors import Vectors

PROPOSE = "propose-tags"
# The chances from which a tag is ticked, and shown. The ranker takes it that some known tag fits,
# which a deck on a new subject belies, so a tag from other decks has to be surer.
_LIKELY, _WORTH_SHOWING = 0.5, 0.1
_LIKELY_FROM_ELSEWHERE, _WORTH_SHOWING_FROM_ELSEWHERE = 0.75, 0.25
_PER_NOTE = 4
# A job reads this many and then asks for another, so that other long work gets its turn.
_NOTES_PER_JOB = 500
_NOTES_PER_STEP = 25


def untagged_notes(learner: Learner, deck: Deck) -> QuerySet[Note]:
    cards = Card.objects.filter(among("deck", decks_under(learner, deck)), deletion=None)
    return learner.notes.filter(~has_tags(learner), pk__in=cards.values("note"))


def review_of(learner: Learner, deck: Deck) -> TagReview | None:
    return learner.tag_reviews.filter(deck=deck).select_related("job").first()


@transaction.atomic
def propose_tags(*, learner: Learner, deck: Deck) -> TagReview:
    """Starts afresh, unless the deck is being read already."""
    learner.lock()
    if (review := review_of(learner, deck)) and review.working:
        return review
    learner.tag_reviews.filter(deck=deck).delete()
    review = learner.tag_reviews.create(deck=deck, total=untagged_notes(learner, deck).count())
    if review.total:
        _ask_for_more(review)
    return review


def _ask_for_more(review: TagReview) -> None:
    review.job = jobs.enqueue(PROPOSE, review.owner, review_id=review.pk, after=review.last_note)
    review.save(update_fields=["job"])


def open_proposals(learner: Learner, review: TagReview) -> QuerySet[TagProposal]:
    """Those for notes that are still there and still untagged, the likely ones first."""
    tagged = Exists(links_of(learner).filter(note=OuterRef("note")))
    proposals = review.proposals.filter(~tagged, note__deletion=None)
    return proposals.order_by("-any_likely", "note")


@jobs.handles(PROPOSE, watched=True)
def propose(job: Job) -> jobs.Steps:
    learner = job.learner
    reviews = learner.tag_reviews.filter(pk=job.arguments["review_id"])
    review = reviews.select_related("deck").first()
    if review is None:
        return
    left = untagged_notes(learner, review.deck).filter(pk__gt=review.last_note).order_by("pk")
    note_ids = list(left.values_list("pk", flat=True)[:_NOTES_PER_JOB])
    posts = sorted(with_meanings(learner, read_posts(learner, note_ids)), key=lambda post: post.key)
    with memory_of(learner) as memory:
        phrases = recurring_phrases(memory.history, [post.text for post in posts])
    for part in chunks(zip(posts, phrases, strict=True), _NOTES_PER_STEP):
        proposals = list(_proposals(learner, review, part))
        review.read, review.last_note = review.read + len(part), part[-1][0].key
        with transaction.atomic():
            learner.lock()
            if not reviews.update(read=review.read, last_note=review.last_note):
                return
            there = Note.objects.filter(pk__in=[each.note_id for each in proposals])
            ids = set(there.values_list("pk", flat=True))
            TagProposal.objects.bulk_create(each for each in proposals if each.note_id in ids)
        yield min(review.read / review.total, 1), _("Reading your notes")
    with transaction.atomic():
        learner.lock()
        if len(note_ids) == _NOTES_PER_JOB and reviews.exists():
            _ask_for_more(review)


def _proposals(
    learner: Learner, review: TagReview, part: Sequence[tuple[Draft, list[str]]]
) -> Iterator[TagProposal]:
    dismissals, dismissed = recent_dismissals(learner), defaultdict(list)
    on_these = learner.tag_dismissals.filter(note__in=[post.key for post, _phrases in part])
    for note_id, name in on_these.values_list("note", "name"):
        dismissed[note_id].append(name.casefold())
    decks = learner.decks.filter(pk__in={post.deck for post, _phrases in part})
    favoured = {deck.pk: inherited_tags(learner, deck) for deck in decks}
    with memory_of(learner) as memory:
        for post, phrases in part:
            draft = replace(
                post,
                seconds=timezone.now().timestamp(),
                vector=_meaning(post),
                shared=shared_tags(learner=learner, note_id=post.key),
            )
            found = suggest(
                Activation(memory.history, draft),
                memory.ranker,
                _PER_NOTE,
                timeless=True,
                dismissals=dismissals,
                favoured=favoured.get(post.deck, ()),
                without=dismissed[post.key],
            )
            fresh = [name for name in phrases if name.casefold() not in dismissed[post.key]]
            if tags := _offered(found, fresh):
                yield TagProposal(
                    review=review,
                    note_id=post.key,
                    tags=tags,
                    any_likely=any(tag["likely"] for tag in tags),
                )


def _meaning(post: Draft) -> Vectors | None:
    return meaning_of(post.text, wait_seconds=30) if post.vector is None else post.vector


def _offered(found: list[Suggestion], phrases: list[str]) -> list[dict[str, Any]]:
    """Phrases that run through the deck help where no tag of the learner's is likely."""
    kept = [
        each
        for each in found
        if each.kind != Kind.PHRASE
        and each.chance >= (_WORTH_SHOWING if each.in_deck else _WORTH_SHOWING_FROM_ELSEWHERE)
    ]
    if not any(map(_is_likely, kept)):
        names = {each.name for each in kept}
        kept += [Suggestion(name, Kind.PHRASE, 0.0) for name in phrases[:2] if name not in names]
    return [
        {
            "name": each.name,
            "kind": each.kind,
            "chance": round(each.chance, 3),
            "likely": _is_likely(each),
        }
        for each in kept[:_PER_NOTE]
    ]


def _is_likely(tag: Suggestion) -> bool:
    return tag.chance >= (_LIKELY if tag.in_deck else _LIKELY_FROM_ELSEWHERE)


@transaction.atomic
def accept_proposals(
    *,
    learner: Learner,
    review: TagReview,
    choices: Mapping[int, Collection[str]],
    likely: bool = False,
    now: datetime,
) -> Change | None:
    """Settles the notes in `choices`, by id. With `likely`, all others get their likely tags.

    A likely tag that a choice leaves out counts as dismissed. None if no note gained a tag.
    """
    learner.lock()
    proposals = open_proposals(learner, review)
    sure = proposals.filter(any_likely=True).values_list("note", "tags") if likely else []
    chosen = {pk: [tag["name"] for tag in tags if tag["likely"]] for pk, tags in sure}
    dismissals = []
    for each in proposals.filter(among("note", choices)).select_related("note"):
        wanted = chosen[each.note_id] = list(choices[each.note_id])
        if not set(wanted) <= {tag["name"] for tag in each.tags}:
            raise Refused(_("Those are not the tags that were proposed. Reload the page."))
        writing = Writing(note_text(each.note.fields), note_id=each.note_id)
        dismissals += [
            dismissal(learner, writing, tag["name"], tag["kind"], now)
            for tag in each.tags
            if tag["likely"] and tag["name"] not in wanted
        ]
    TagDismissal.objects.bulk_create(dismissals)
    # The others stay, hidden by their new tags, and so come back after an undo.
    review.proposals.filter(among("note", [pk for pk in chosen if not chosen[pk]])).delete()
    tags = {pk: names for pk, names in chosen.items() if names}
    return tag_notes(learner=learner, tags=tags, now=now) if tags else None
