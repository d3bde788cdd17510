import unicodedata

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.library.watching import announce_notes
from flashcards.models import LEVEL_SEPARATOR, ArrivalLimit, Deck, Learner
from flashcards.models.library import Nested, name_key, subtree
from flashcards.study.changes import collection_changed

MOST_LEVELS = 20
LONGEST_NAME = 1000


deck_absorbed = Signal()
"""Sent with `survivor` and `other` as two decks merge, before `other` is deleted."""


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


def tidy_name(name: str) -> str:
    return LEVEL_SEPARATOR.join(name_levels(name))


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


@transaction.atomic
def add_deck(*, learner: Learner, name: str) -> Deck:
    if existing := learner.decks.filter(key=name_key(tidy_name(name))).first():
        raise Refused(_("There is a deck called “%s” already.") % existing.name)
    return ensure_deck(learner=learner, name=name)


def deck_and_children(learner: Learner, deck: Deck) -> QuerySet[Deck]:
    return learner.decks.filter(subtree(deck.name))


def allow_remote_images(*, learner: Learner, deck: Deck, allowed: bool) -> None:
    deck_and_children(learner, deck).update(allow_remote_images=allowed)


def renamed_subtree[Named: Nested](
    learner: Learner, rows: QuerySet[Named], old: str, new: str
) -> list[tuple[Named, str]]:
    """Each deck or tag from `old` down with its new name. Parents come first, so that a name
    which one of them gives up is free by the time that a child needs it."""
    if name_key(new).startswith(name_key(old) + LEVEL_SEPARATOR):
        raise Refused(_("“%s” cannot be moved inside itself.") % old)
    if rows.filter(subtree(old) | subtree(new), batch__gt=learner.published_batch).exists():
        raise Refused(_("An import is using that name. Try again when it has finished."))
    depth = len(old.split(LEVEL_SEPARATOR))
    return [
        (row, tidy_name(LEVEL_SEPARATOR.join([new, *row.levels[depth:]])))
        for row in sorted(rows.filter(subtree(old)), key=lambda row: len(row.levels))
    ]


@transaction.atomic
def rename_deck(*, learner: Learner, deck: Deck, name: str, merge: bool = False) -> Deck:
    """Rename or move a deck with those below it. Only with `merge` may it join another."""
    learner.lock()
    deck.refresh_from_db(from_queryset=learner.decks)
    *above, leaf = name_levels(name)
    if above:
        above = ensure_deck(learner=learner, name=LEVEL_SEPARATOR.join(above)).levels
    name = LEVEL_SEPARATOR.join([*above, leaf])
    if target := learner.decks.filter(key=name_key(name)).exclude(pk=deck.pk).first():
        if not merge:
            raise Refused(_("There is a deck called “%s” already.") % target.name)
        name = target.name
    renames = {}
    for moved, new_name in renamed_subtree(learner, learner.all_decks.all(), deck.name, name):
        renames[moved.key] = new_name
        _move(learner, moved, new_name)
    _follow_in_templates(learner, renames)
    collection_changed(learner)
    announce_notes(learner)
    return learner.decks.get(key=name_key(name))


def describe_deck(*, learner: Learner, deck: Deck, description: str) -> None:
    for own in learner.decks.filter(pk=deck.pk):
        own.description = description
        own.save(update_fields=["description"])


def _move(learner: Learner, deck: Deck, name: str) -> None:
    other = learner.all_decks.filter(key=name_key(name)).exclude(pk=deck.pk).first()
    if other and (not other.deletion_id or deck.deletion_id):
        _absorb(other, deck)
        return
    if other:  # A namesake in the bin gives way; its cards stay there.
        _absorb(deck, other)
    deck.name, deck.key = name, name_key(name)
    deck.save(update_fields=["name", "key"])


def _absorb(survivor: Deck, other: Deck) -> None:
    other.cards.update(deck=survivor)
    other.exams.update(deck=survivor)
    other.subscriptions.update(deck=survivor)
    # A merge must not be a way round an admin's limit.
    if not ArrivalLimit.objects.filter(deck=survivor).exists():
        ArrivalLimit.objects.filter(deck=other).update(deck=survivor)
    deck_absorbed.send(Deck, survivor=survivor, other=other)
    other.delete()


def _follow_in_templates(learner: Learner, renames: dict[str, str]) -> None:
    for note_type in learner.note_types:
        aimed = [t for t in note_type.templates if name_key(t.get("deck") or "") in renames]
        for template in aimed:
            template["deck"] = renames[name_key(template["deck"])]
        if aimed:
            note_type.save(update_fields=["templates"])
