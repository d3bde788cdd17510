"""Where a learner stands with a publication or a deck."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from flashcards.models import Deck, Exam, Job, Learner, Publication, Subscription
from flashcards.sharing.access import following, for_listing, has_audience
from flashcards.sharing.delivery import latest_delivery


@dataclass
class DeckSharing:
    published: list[Publication]
    """Of the deck or one above it, nearest first. Others can see each of them."""
    subscription: Subscription | None
    deadlines: list[Exam]
    """Those that groups have set."""


def subscriptions_of(learner: Learner) -> QuerySet[Subscription]:
    """Each says whether it is still `followed`, or has been withdrawn from them."""
    followed = Exists(following(Subscription.objects.filter(pk=OuterRef("pk"))))
    active = learner.subscriptions.filter(active=True, deck__isnull=False)
    return active.annotate(followed=followed).select_related("deck")


def publications_of(learner: Learner) -> QuerySet[Publication]:
    """Each says whether it is `shared` with anyone."""
    own = for_listing(learner.publications.filter(deck__deletion=None))
    return own.annotate(shared=has_audience())


def sharing_of(learner: Learner, deck: Deck) -> DeckSharing:
    keys = deck.lineage_keys
    published = publications_of(learner).filter(Q(shared=True), deck__key__in=keys)
    return DeckSharing(
        list(published.prefetch_related(None).order_by("-deck__key")),
        subscriptions_of(learner).filter(deck__key__in=keys).order_by("-deck__key").first(),
        list(learner.exams.filter(deck__key__in=keys, assignments__isnull=False).order_by("date")),
    )


def first_delivery(subscription: Subscription) -> Job | None:
    """The job that is filling a new copy, or has failed to."""
    job = latest_delivery(subscription) if subscription.wants_all else None
    return job if job and job.state != Job.State.DONE else None
