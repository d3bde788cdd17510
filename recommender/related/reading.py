"""A learner's notes as the graph takes them. Everything here is scoped to that learner."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from flashcards.bulk import chunks, fetch
from flashcards.models import FIELD_SEPARATOR, Learner, NoteTag
from flashcards.rendering import cloze, media_names, plain_text
from flashcards.search.sql import among, own_cards
from recommender.meanings import stored_meanings
from recommender.related.core.records import Kind
from recommender.text import note_text, words
from recommender.vectors import Bytes, quantised

# A note with hundreds of tags would join each of them to every other.
_MOST_HUBS_OF_A_KIND = 24
_SOURCE_FIELDS = {"source", "sources", "reference", "references", "citation", "book", "lecture"}
_SOURCE_FIELDS |= {"quelle", "fuente", "fonte", "bron", "источник", "出典", "来源", "المصدر"}
_ADDRESS = re.compile(r"""(?<!src=["'])https?://(?:www\.)?([^\s"'<>#\x1f]{4,300})""")
_PAGE = re.compile(r"\b(?:pp?|pages?)\.? ?\d[\d\s,–-]*")


@dataclass(frozen=True)
class Written:
    note_type_id: int
    fields: list[str]

    @property
    def besides_words(self) -> set[str]:
        """Its pictures and sounds, and what its gaps and masks hide."""
        content = " ".join(self.fields)
        gaps = [
            gap
            for number in cloze.numbers_in(content)
            for gap in cloze.active_texts(content, number)
        ]
        return {*media_names(content), *gaps}


def read_notes(learner: Learner, ids: Collection[int]) -> dict[int, Written]:
    """Without those that are in the bin, hidden or someone else's."""
    found = {}
    for part in chunks(ids):
        # The sum keeps SQLite from walking the owner's whole index.
        sql = f"""SELECT id, note_type_id, content FROM flashcards_note
            WHERE id IN ({", ".join(f"{pk:d}" for pk in part)})
            AND owner_id + 0 = %s AND batch <= %s AND deletion_id IS NULL"""
        for pk, type_id, content in fetch(sql, [learner.pk, learner.published_batch]):
            found[pk] = Written(type_id, content.split(FIELD_SEPARATOR))
    return found


def texts_in(notes: dict[int, Written]) -> dict[int, str]:
    return {pk: note_text(note.fields) for pk, note in notes.items()}


def read_texts(learner: Learner, ids: Collection[int]) -> dict[int, str]:
    return texts_in(read_notes(learner, ids))


def read_hubs(learner: Learner, notes: dict[int, Written]) -> dict[int, list[int]]:
    """The keys of each note's tags, decks and sources."""
    hubs = {kind: defaultdict[int, set[int]](set) for kind in (Kind.TAG, Kind.DECK, Kind.SOURCE)}
    tagged = NoteTag.objects.filter(among("note", notes), batch__lte=learner.published_batch)
    for pk, tag in tagged.values_list("note", "tag"):
        hubs[Kind.TAG][pk].add(Kind.TAG.key(tag))
    for pk, deck in own_cards(learner, notes, by="note").values_list("note", "deck"):
        hubs[Kind.DECK][pk].add(Kind.DECK.key(deck))
    types = learner.note_types.filter(pk__in={note.note_type_id for note in notes.values()})
    citing = {
        pk: [at for at, field in enumerate(fields) if field["name"].casefold() in _SOURCE_FIELDS]
        for pk, fields in types.values_list("pk", "fields")
    }
    for pk, note in notes.items():
        sources = _sources(note.fields, citing.get(note.note_type_id, []))
        hubs[Kind.SOURCE][pk].update(map(Kind.SOURCE.key, sources))
    return {
        pk: [key for of_kind in hubs.values() for key in sorted(of_kind[pk])[:_MOST_HUBS_OF_A_KIND]]
        for pk in notes
    }


def _sources(fields: Sequence[str], citing: list[int]) -> Iterator[str]:
    """The web pages that a note names, and what it cites, whatever the page number."""
    for at, field in enumerate(fields):
        addresses = _ADDRESS.findall(field) if "://" in field else []
        yield from (address.rstrip("/.,)") for address in addresses)
        if at in citing and not addresses:
            cited = words(_PAGE.sub("", plain_text(field[:2000], media=False).lower()))
            yield from [" ".join(cited)] if cited else []


def read_meanings(learner: Learner, texts: dict[int, str]) -> dict[int, Bytes]:
    found = stored_meanings(learner, texts)
    return dict(zip(found, quantised(np.array(list(found.values()))), strict=True)) if found else {}


def read_verdicts(learner: Learner) -> dict[tuple[int, int], bool]:
    links = learner.note_links.order_by("pk").values_list("first", "second", "related")
    return {(min(ends), max(ends)): related for *ends, related in links}
