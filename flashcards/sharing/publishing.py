"""Choosing who can see a deck."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.library.decks import deck_absorbed
from flashcards.library.watching import decks_binned
from flashcards.models import Deck, Group, Learner, Publication, Topic
from flashcards.models.sharing import new_code
from flashcards.rendering import plain_text
from flashcards.sharing.access import has_audience
from flashcards.sharing.delivery import request_deliveries
from flashcards.sharing.editions import request_edition
from flashcards.sharing.signals import library_changed
from flashcards.sharing.words import searchable
from flashcards.transfer.gathering import cards_in

LONGEST_TITLE, LONGEST_DESCRIPTION = 120, 4000
MOST_TOPICS, LONGEST_TOPIC = 10, 40


def draft_for(deck: Deck) -> Publication:
    """The deck's publication, or an unsaved one that nobody can see."""
    return Publication.objects.filter(deck=deck).first() or Publication(
        owner_id=deck.owner_id,
        deck=deck,
        title=deck.leaf_name[:LONGEST_TITLE],
        description=plain_text(deck.description, media=False)[:LONGEST_DESCRIPTION],
    )


@transaction.atomic
def publish(
    *,
    learner: Learner,
    deck: Deck,
    now: datetime,
    title: str | None = None,
    description: str | None = None,
    topics: Iterable[str] | None = None,
    with_tags: bool | None = None,
    on_site: bool | None = None,
    groups: Iterable[Group] | None = None,
    by_link: bool | None = None,
) -> Publication:
    """With the decks inside it. Whatever is None stays as it is."""
    learner.lock()
    deck = learner.decks.get(pk=deck.pk)
    publication = draft_for(deck)
    if publication.pk is None:
        if not cards_in(learner, deck).exists():
            raise Refused(_("Add a card to this deck before you share it."))
        publication.published_at = publication.changed_at = now
        publication.save()
    title = None if title is None else " ".join(title.split())
    if title == "":
        raise Refused(_("A name cannot be empty."))
    chosen = {
        "title": title,
        "description": description,
        "with_tags": with_tags,
        "on_site": on_site,
        "link": None if by_link is None else (publication.link or new_code()) if by_link else "",
    }
    changes = {name: value for name, value in chosen.items() if value is not None}
    for name, value in changes.items():
        setattr(publication, name, value)
    if topics is not None:
        publication.topics.all().delete()
        Topic.objects.bulk_create(Topic(publication=publication, name=n) for n in _tidy(topics))
    names = [publication.title, *publication.topics.values_list("name", flat=True)]
    publication.search_text = "\n".join(map(searchable, (" ".join(names), publication.description)))
    publication.save(update_fields=[*changes, "search_text"])
    if groups is not None:
        own = Group.objects.filter(memberships__owner=learner)
        publication.groups.set([own.get(pk=group.pk) for group in groups])
    request_edition(publication)
    audience_changed(publication)
    return publication


@transaction.atomic
def withdraw(*, learner: Learner, publication_id: int) -> None:
    """Nobody can find it any more. Copies stay with their owners, as they are."""
    publication = learner.publications.get(pk=publication_id)
    publication.on_site, publication.link = False, ""
    publication.save(update_fields=["on_site", "link"])
    publication.groups.clear()
    audience_changed(publication)


def audience_changed(publication: Publication) -> None:
    if not publication.on_site:
        publication.assignments.exclude(group__in=publication.groups.all()).delete()
    request_deliveries(publication.subscriptions.all())
    library_changed.send(Publication, learner=publication.owner, publication=publication)


@receiver(decks_binned)
def withdraw_binned(learner: Learner, decks: QuerySet[Deck], **kwargs: Any) -> None:
    """For good: a new deck of the same name takes over the row, and must not inherit its public."""
    learner.publications.filter(deck__in=decks).delete()


@receiver(deck_absorbed)
def refuse_to_absorb_shared(other: Deck, **kwargs: Any) -> None:
    """Its publication cannot move over, since that would publish the other deck's cards too."""
    if Publication.objects.filter(has_audience(), deck=other).exists():
        raise Refused(_("“%s” is shared. Withdraw it before you merge it.") % other.name)


def topic_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().lstrip("# ").split())


def _tidy(topics: Iterable[str]) -> set[str]:
    names = set(filter(None, map(topic_name, topics)))
    if len(names) > MOST_TOPICS or any(len(name) > LONGEST_TOPIC for name in names):
        raise Refused(
            _("A deck can have %(count)d tags of up to %(length)d characters, with commas between.")
            % {"count": MOST_TOPICS, "length": LONGEST_TOPIC}
        )
    return names
