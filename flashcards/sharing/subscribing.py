"""Taking a copy of a publication, letting it go, and rating it."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.dispatch import receiver
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.library.decks import ensure_deck
from flashcards.library.watching import decks_binned
from flashcards.models import Deck, Learner, Publication, Rating, Subscription
from flashcards.models.library import name_key
from flashcards.models.sharing import MOST_STARS
from flashcards.sharing.access import find_publication
from flashcards.sharing.delivery import request_deliveries
from flashcards.sharing.signals import library_changed


def subscribe(
    *, learner: Learner, now: datetime, publication_id: int = 0, link: str = ""
) -> Subscription:
    """Safe to repeat. The deck is made at once, and a job fills it."""
    publication = find_publication(learner, publication_id=publication_id, link=link)
    if publication.owner_id == learner.pk:
        raise Refused(_("This deck is yours already."))
    return start_copy(learner, publication, now, link=link)


@transaction.atomic
def start_copy(
    learner: Learner, publication: Publication, now: datetime, *, link: str = ""
) -> Subscription:
    """For a publication that the learner is known to be allowed."""
    learner.lock()
    subscription, _made = learner.subscriptions.get_or_create(
        publication=publication, defaults={"subscribed_at": now}
    )
    if subscription.deck and not (subscription.active or subscription.deck.deletion_id):
        _leave_namesake(learner, subscription)
    if subscription.deck is None or subscription.deck.deletion_id:
        name = subscription.deck.name if subscription.deck else _free_name(learner, publication)
        subscription.deck, subscription.wants_all = ensure_deck(learner=learner, name=name), True
    subscription.active, subscription.link = True, link or subscription.link
    subscription.save(update_fields=["deck", "wants_all", "active", "link"])
    request_deliveries(learner.subscriptions.filter(pk=subscription.pk))
    _counted(learner, publication)
    return subscription


@transaction.atomic
def unsubscribe(*, learner: Learner, publication_id: int) -> None:
    """The cards stay theirs."""
    subscription = learner.subscriptions.get(publication=publication_id)
    subscription.active = subscription.share_tags = False
    subscription.save(update_fields=["active", "share_tags"])
    _counted(learner, subscription.publication)


def choose_to_share_tags(*, learner: Learner, publication_id: int, share: bool) -> None:
    subscription = learner.subscriptions.get(publication=publication_id, active=True)
    subscription.share_tags = share
    subscription.save(update_fields=["share_tags"])


@transaction.atomic
def rate(*, learner: Learner, publication_id: int, stars: int | None, now: datetime) -> None:
    """No stars takes their rating back."""
    publication = find_publication(learner, publication_id=publication_id)
    if stars is None:
        learner.ratings.filter(publication=publication).delete()
    elif not learner.subscriptions.filter(publication=publication).exists():
        raise Refused(_("Only someone who has subscribed to a deck can rate it."))
    elif not 1 <= stars <= MOST_STARS:
        raise Refused(_("A rating is from 1 to %d stars.") % MOST_STARS)
    else:
        values = {"stars": stars, "rated_at": now}
        learner.ratings.update_or_create(publication=publication, defaults=values)
    _counted(learner, publication)


def recount(publications: QuerySet[Publication]) -> None:
    def total(rows: QuerySet[Any], what: Count | Sum) -> Coalesce:
        own = rows.filter(publication=OuterRef("pk")).values("publication")
        return Coalesce(Subquery(own.annotate(total=what).values("total")), 0)

    publications.update(
        subscriber_count=total(Subscription.objects.filter(active=True), Count("pk")),
        rating_count=total(Rating.objects.all(), Count("pk")),
        star_total=total(Rating.objects.all(), Sum("stars")),
    )


@receiver(decks_binned)
def unsubscribe_binned(learner: Learner, decks: QuerySet[Deck], **kwargs: Any) -> None:
    binned = learner.subscriptions.filter(deck__in=decks)
    binned.update(wants_all=True)
    for publication_id in list(binned.values_list("publication", flat=True)):
        unsubscribe(learner=learner, publication_id=publication_id)


def _leave_namesake(learner: Learner, subscription: Subscription) -> None:
    """If the copy is in the bin and its deck is not, the name has gone to a deck of their own."""
    publication = subscription.publication
    copies = learner.all_cards.filter(note__guid__in=publication.notes.values("guid"))
    if copies.filter(deletion=None).exists():
        return
    subscription.deck = ensure_deck(learner=learner, name=_free_name(learner, publication))
    copies.update(deck=subscription.deck)
    subscription.wants_all = True
    subscription.places.pop("decks", None)
    subscription.save(update_fields=["places"])


def _counted(learner: Learner, publication: Publication) -> None:
    recount(Publication.objects.filter(pk=publication.pk))
    library_changed.send(Publication, learner=learner, publication=publication)


def _free_name(learner: Learner, publication: Publication) -> str:
    """At the top level and new, so that a stranger's cards never land among their own."""
    title = " ".join(publication.title.replace("::", " ").split()).strip(": ") or _("Shared deck")
    name, copy = title, 1
    while learner.all_decks.filter(key=name_key(name)).exists():
        copy += 1
        name = f"{title} ({copy})"
    return name
