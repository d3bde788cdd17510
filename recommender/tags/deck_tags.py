"""A deck's own tags. They find its cards in a search, and are favoured for its notes."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.bulk import spread
from flashcards.errors import Refused
from flashcards.library.decks import deck_absorbed, tidy_name
from flashcards.library.tags import tag_renamed
from flashcards.models import LEVEL_SEPARATOR, Card, Deck, Learner
from flashcards.models.library import name_key, subtree
from flashcards.search.names import with_children
from flashcards.search.registry import Scope, keyword
from flashcards.search.sql import among
from recommender.models.tags import DeckTag
from recommender.tags.core.activation import Activation
from recommender.tags.core.subjects import recurring_phrases, subjects
from recommender.tags.core.suggesting import CHIPS, Kind, suggest
from recommender.tags.notes import decks_under, read_posts, with_meanings
from recommender.tags.recall import memory_of

MOST_DECK_TAGS = 30
_NOTES_READ = 120
_NOTES_RANKED = 4
_PLAUSIBLE = 0.3


def tags_of_deck(deck: Deck) -> list[str]:
    return list(deck.own_tags.filter(wanted=True).order_by("key").values_list("name", flat=True))


def suggest_deck_tags(*, learner: Learner, deck: Deck, now: datetime) -> list[str]:
    """From notes all through the deck: their tags, those that they might have, and their words."""
    cards = Card.objects.filter(among("deck", decks_under(learner, deck)))
    card_ids = sorted(cards.values_list("pk", flat=True))
    sample = Card.objects.filter(pk__in=spread(card_ids, _NOTES_READ), deletion=None)
    posts = read_posts(learner, set(sample.values_list("note", flat=True)))
    untagged = [post for post in posts if not post.tags]
    stride = len(untagged) // _NOTES_RANKED + 1
    tags = [post.tags for post in posts if post.tags]
    with memory_of(learner) as memory:
        phrases = recurring_phrases(memory.history, [post.text for post in posts])
        for post in with_meanings(learner, untagged[::stride]):
            activation = Activation(memory.history, replace(post, seconds=now.timestamp()))
            found = suggest(activation, memory.ranker, timeless=True)
            likely = [s.name for s in found if s.kind == Kind.KNOWN and s.chance >= _PLAUSIBLE]
            tags += [likely] * stride
    settled = set(deck.own_tags.values_list("key", flat=True))
    return [name for name in subjects(tags, phrases) if name_key(name) not in settled][:CHIPS]


@transaction.atomic
def set_deck_tag(*, learner: Learner, deck: Deck, name: str, wanted: bool) -> None:
    """Unwanted, it is taken off the deck and not suggested again. A space makes two tags."""
    learner.lock()
    names = name.split()
    if len(names) > MOST_DECK_TAGS or (
        wanted and len({*tags_of_deck(deck), *names}) > MOST_DECK_TAGS
    ):
        raise Refused(_("A deck can have at most %d tags.") % MOST_DECK_TAGS)
    for each in map(tidy_name, names or [""]):
        deck.own_tags.update_or_create(
            key=name_key(each), defaults={"name": each, "wanted": wanted}
        )


@keyword("decktag", "decktag:exam", gettext_lazy("In a deck that has that tag, or one below it"))
def in_tagged_deck(scope: Scope, value: str) -> Q:
    decks = scope.learner.decks
    tags = DeckTag.objects.filter(with_children(value), deck__in=decks, wanted=True)
    tagged = tuple(key + LEVEL_SEPARATOR for key in tags.values_list("deck__key", flat=True))
    keys = decks.values_list("pk", "key")
    return among("deck", [pk for pk, key in keys if (key + LEVEL_SEPARATOR).startswith(tagged)])


@receiver(deck_absorbed)
def carry_tags_over(survivor: Deck, other: Deck, **kwargs: Any) -> None:
    other.own_tags.exclude(key__in=survivor.own_tags.values("key")).update(deck=survivor)


@receiver(tag_renamed)
def follow_renaming(learner: Learner, old: str, new: str, **kwargs: Any) -> None:
    """Or else the old spelling would go on being suggested for the deck's notes."""
    depth = len(old.split(LEVEL_SEPARATOR))
    tags = list(DeckTag.objects.filter(subtree(old), deck__owner=learner))
    DeckTag.objects.filter(pk__in=[tag.pk for tag in tags]).delete()
    for tag in tags:
        name = LEVEL_SEPARATOR.join([new, *tag.name.split(LEVEL_SEPARATOR)[depth:]])
        kept = {"name": name, "wanted": tag.wanted}
        DeckTag.objects.get_or_create(deck_id=tag.deck_id, key=name_key(name), defaults=kept)
