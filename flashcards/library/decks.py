import unicodedata

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import LEVEL_SEPARATOR, Deck, Learner
from flashcards.models.library import name_key, subtree

MOST_LEVELS = 20
LONGEST_NAME = 1000


def name_levels(name: str) -> list[str]:
    """The tidied levels of a deck's or a tag's name."""
    parts = unicodedata.normalize("NFC", name).replace("\0", "").split(LEVEL_SEPARATOR)
    levels = [level for part in parts if (level := " ".join(part.split()))]
    if not levels:
        raise Refused(_("A name cannot be empty."))
    if len(levels) > MOST_LEVELS or len(name) > LONGEST_NAME:
        raise Refused(
            _("A name can have at most %(levels)d levels and %(length)d characters.")
            % {"levels": MOST_LEVELS, "length": LONGEST_NAME}
        )
    return levels


@transaction.atomic
def ensure_deck(*, learner: Learner, name: str) -> Deck:
    """The deck of that name, made along with its ancestors if need be."""
    above: list[str] = []
    for level in name_levels(name):
        path = LEVEL_SEPARATOR.join([*above, level])
        deck, _made = learner.all_decks.get_or_create(key=name_key(path), defaults={"name": path})
        if deck.deletion_id or deck.batch > learner.published_batch:
            # The name is taken over, but the cards in the bin or the import stay hidden.
            deck.deletion, deck.batch = None, 0
            deck.save(update_fields=["deletion", "batch"])
        above = deck.levels
    return deck


def deck_and_children(learner: Learner, deck: Deck) -> QuerySet[Deck]:
    return learner.decks.filter(subtree(deck.name))


def allow_remote_images(*, learner: Learner, deck: Deck, allowed: bool) -> None:
    deck_and_children(learner, deck).update(allow_remote_images=allowed)
