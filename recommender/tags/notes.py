"""A learner's notes as the ranker's posts. Only their own ever pass through here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models import Exists, F, OuterRef, QuerySet

from flashcards.models import FIELD_SEPARATOR, Deck, Learner, Note, NoteTag
from flashcards.models.library import name_key, subtree
from flashcards.search.sql import among, own_cards
from recommender.meanings import stored_meanings
from recommender.tags.core.posts import Draft
from recommender.text import note_text

# Anki's marks of a card's state, which say nothing of its subject.
HOUSEKEEPING = ("marked", "leech")


def links_of(learner: Learner) -> QuerySet[NoteTag]:
    """Callers narrow these to the learner's own notes or tags."""
    links = NoteTag.objects.filter(batch__lte=learner.published_batch)
    return links.exclude(tag__in=learner.all_tags.filter(key__in=HOUSEKEEPING))


def has_tags(learner: Learner) -> Exists:
    return Exists(links_of(learner).filter(note=OuterRef("pk")))


def decks_under(learner: Learner, deck: Deck) -> list[int]:
    return list(learner.decks.filter(subtree(deck.name)).values_list("pk", flat=True))


def read_posts(learner: Learner, note_ids: Iterable[int]) -> list[Draft]:
    """Those of the notes that are the learner's, in the order that they were last written."""
    # The sum keeps SQLite from walking the owner's whole index instead of looking up the ids.
    notes = Note.objects.filter(among("pk", note_ids)).alias(whose=F("owner") + 0)
    notes = notes.filter(whose=learner.pk, batch__lte=learner.published_batch, deletion=None)
    rows = sorted(notes.values_list("modified_ms", "created_ms", "pk", "content"))
    texts = {pk: note_text(content.split(FIELD_SEPARATOR)) for *_times, pk, content in rows}
    tags = defaultdict(list)
    for pk, name in links_of(learner).filter(among("note", texts)).values_list("note", "tag__name"):
        tags[pk].append(name)
    cards = own_cards(learner, texts, by="note").values_list("ordinal", "note", "deck")
    decks = {note: deck for _ordinal, note, deck in sorted(cards, reverse=True)}
    return [
        Draft(
            texts[pk],
            ms / 1000,
            key=pk,
            deck=decks.get(pk, -1),
            tags=sorted(tags[pk], key=name_key),
        )
        for ms, _created, pk, _content in rows
    ]


def with_meanings(learner: Learner, posts: Sequence[Draft]) -> list[Draft]:
    vectors = stored_meanings(learner, {post.key: post.text for post in posts})
    return [replace(post, vector=vectors.get(post.key)) for post in posts]
