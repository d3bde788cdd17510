"""Merging a collection of records into a learner's."""

from collections import Counter
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from itertools import takewhile

import numpy as np
from django.utils.translation import gettext as _

from flashcards.days import to_ms
from flashcards.exchange.records import DEFAULT_DECK, CardRecord, Collection, DeckRecord
from flashcards.jobs import Steps
from flashcards.models import FIELD_SEPARATOR, LEVEL_SEPARATOR, Learner
from flashcards.models.library import name_key
from flashcards.rendering import card_ordinals
from flashcards.search.index import request_indexing
from flashcards.study.changes import collection_changed, history_changed
from flashcards.study.memories import mind_of
from flashcards.transfer import report as labels
from flashcards.transfer.batch import HiddenBatch, hidden_batch
from flashcards.transfer.cards import Arrivals, CardImport, PresentCard, find_cards
from flashcards.transfer.history import not_yet_logged, usual_minutes, write_history
from flashcards.transfer.media import follow_renames, import_media
from flashcards.transfer.names import import_decks, tidy_name
from flashcards.transfer.note_types import Fit, fit_note_types
from flashcards.transfer.notes import PresentNote, find_notes, import_notes
from flashcards.transfer.pacing import stage
from flashcards.transfer.past import read_past
from flashcards.transfer.report import Report

# Rough milliseconds for a media file, a note, a card and a review, to pace the progress bar.
_COSTS = (1, 0.02, 0.02, 0.004)
_READING_SHARE = 0.15


def import_collection(
    *, learner: Learner, collection: Collection, now: datetime, fits: dict[int, Fit] | None = None
) -> Steps:
    """Steps of an "import" job, which return a `Report`. Nothing shows until the last one.

    Notes are matched by guid. `fits` gives the learner's own types for type ids of the notes.
    """
    report = Report(notices=collection.notices)
    sizes = (
        len(collection.media),
        len(collection.notes),
        len(collection.cards),
        len(collection.reviews),
    )
    work = np.cumsum([1 + size * cost for size, cost in zip(sizes, _COSTS, strict=True)])
    marks = [_READING_SHARE, *(_READING_SHARE + 0.8 * work / work[-1]).tolist()]

    with hidden_batch(learner) as batch:
        storing = import_media(batch, collection.media, report)
        renames = yield from stage(storing, marks[0], marks[1], _("Storing pictures and sounds"))
        follow_renames(collection, renames)

        deck_ids = yield from add_records(batch, collection, fits or {}, report, now, marks[1:])
    report.deck_id = _common_deck(learner, deck_ids)
    return report


def add_records(
    batch: HiddenBatch,
    collection: Collection,
    fits: dict[int, Fit],
    report: Report,
    now: datetime,
    marks: Sequence[float],
) -> Generator[tuple[float, str], None, set[int]]:
    """All but the media. Returns the decks that the cards are in.

    `marks` are the job's progress before the notes, cards, history and arrivals are written.
    """
    learner = batch.learner
    present = find_notes(learner, collection.notes)
    in_use = Counter(
        (note.note_type_id, present[note.guid].note_type_id)
        for note in collection.notes
        if note.guid in present
    )
    fits = fits | fit_note_types(batch, collection.note_types, in_use, report)
    _give_every_note_a_card(collection, fits)
    present_cards = find_cards([here.pk for here in present.values()])
    _drop_foreign_cards(collection, present, present_cards, fits)

    # numpy and SQLite each let go of the interpreter, so together they use two cores.
    with ThreadPoolExecutor(1) as helper:
        mind = (mind_of(learner).model, learner.calendar, to_ms(now))
        past = helper.submit(read_past, collection.cards, collection.reviews, *mind)
        adding = import_notes(batch, collection.notes, present, fits, report)
        note_ids = yield from stage(adding, marks[0], marks[1], _("Adding notes"))
        cards, known = _place_cards(batch, collection, note_ids, fits, present_cards)
    history = not_yet_logged(learner, past.result().history, cards.ids)
    importing = CardImport(batch, cards, past.result(), history, now)
    yield from stage(importing.add_cards(), marks[1], marks[2], _("Adding cards"))
    logging = write_history(batch, history, cards.ids, all_hidden=not known)
    yield from stage(logging, marks[2], marks[3], _("Adding your history"))
    updated = yield from stage(importing.log_arrivals(known), marks[3], 1, _("Finishing"))

    report.counts[labels.CARDS_ADDED] += len(importing.new)
    report.counts[labels.CARDS_UPDATED] += updated
    report.counts[labels.REVIEWS_ADDED] += len(history.reviews)
    report.proposed_minutes = usual_minutes(learner, history)
    batch.at_publication(partial(_settle_in, learner, report))
    return set(cards.deck_ids)


def without_progress(collection: Collection) -> None:
    """For a deck that someone else has studied."""
    collection.reviews = collection.reviews[:0]
    order = sorted(collection.cards, key=lambda card: (not card.phase, card.position, card.note_id))
    positions = {note: n for n, note in enumerate(dict.fromkeys(c.note_id for c in order), 1)}
    collection.cards = [
        CardRecord(
            card.id, card.note_id, card.deck_id, card.ordinal, position=positions[card.note_id]
        )
        for card in collection.cards
    ]


def _give_every_note_a_card(collection: Collection, fits: dict[int, Fit]) -> None:
    with_cards = {card.note_id for card in collection.cards}
    bare = [note for note in collection.notes if note.id not in with_cards]
    if not bare:
        return
    deck_id = min((deck.id for deck in collection.decks), default=0) - 1
    collection.decks.append(DeckRecord(deck_id, DEFAULT_DECK))
    for position, note in enumerate(bare, 1):
        fit = fits[note.note_type_id]
        for ordinal in card_ordinals(
            fit.note_type, fit.content(note.fields).split(FIELD_SEPARATOR)
        ):
            collection.cards.append(CardRecord(-1, note.id, deck_id, ordinal, position=position))


def _drop_foreign_cards(
    collection: Collection,
    notes: dict[str, PresentNote],
    cards: dict[tuple[int, int], PresentCard],
    fits: dict[int, Fit],
) -> None:
    """The file's templates add no card to a note that keeps another type here."""
    kept = {
        note.id: here.pk
        for note in collection.notes
        if (here := notes.get(note.guid))
        and here.note_type_id != fits[note.note_type_id].note_type.pk
        and not here.yields_to(note, fits[note.note_type_id])
    }
    collection.cards = [
        card
        for card in collection.cards
        if card.note_id not in kept or (kept[card.note_id], card.ordinal) in cards
    ]


def _place_cards(
    batch: HiddenBatch,
    collection: Collection,
    note_ids: dict[int, int],
    fits: dict[int, Fit],
    present: dict[tuple[int, int], PresentCard],
) -> tuple[Arrivals, dict[int, PresentCard]]:
    """Where each card goes, and by their index those that the learner has already."""
    records = collection.cards
    notes = [note_ids[card.note_id] for card in records]
    ordinals = [card.ordinal for card in records]
    if any(fit.template_places for fit in fits.values()):
        fit_of = {note.id: fits[note.note_type_id] for note in collection.notes}
        ordinals = [fit_of[card.note_id].ordinal(card.ordinal) for card in records]
    known = {
        i: present[key] for i, key in enumerate(zip(notes, ordinals, strict=True)) if key in present
    }

    decks = _place_decks(batch, collection.decks, records, known)
    deck_ids = [known[i].deck_id if i in known else decks[c.deck_id] for i, c in enumerate(records)]
    ids = np.zeros(len(records), np.int64)
    ids[list(known)] = [here.pk for here in known.values()]
    return Arrivals(records, notes, ordinals, deck_ids, ids), known


def _place_decks(
    batch: HiddenBatch,
    decks: list[DeckRecord],
    cards: list[CardRecord],
    known: dict[int, PresentCard],
) -> dict[int, int]:
    """New cards join their old neighbours, even if the learner has renamed that deck since."""
    visible = dict(batch.learner.decks.values_list("pk", "key"))
    keys = set(visible.values())
    homes = Counter((cards[index].deck_id, here.deck_id) for index, here in known.items())
    moved = {
        theirs: ours for (theirs, ours), _n in reversed(homes.most_common()) if ours in visible
    }
    filled = {card.deck_id for index, card in enumerate(cards) if index not in known}

    def needed(deck: DeckRecord) -> bool:
        if deck.id in filled:
            return deck.id not in moved or name_key(tidy_name(deck.name)) in keys
        return not known and deck.name != DEFAULT_DECK

    return moved | import_decks(batch, list(filter(needed, decks)))


def _settle_in(learner: Learner, report: Report) -> None:
    if report.proposed_minutes:
        newcomer = Learner.objects.filter(pk=learner.pk, welcomed=False)
        newcomer.update(minutes_per_day=report.proposed_minutes)
    if report.counts[labels.REVIEWS_ADDED]:
        history_changed(learner)
    collection_changed(learner)
    request_indexing()


def _common_deck(learner: Learner, deck_ids: set[int]) -> int | None:
    decks = dict(learner.decks.values_list("key", "pk"))
    paths = [key.split(LEVEL_SEPARATOR) for key, pk in decks.items() if pk in deck_ids]
    shared = takewhile(lambda levels: len(set(levels)) == 1, zip(*paths, strict=False))
    return decks.get(LEVEL_SEPARATOR.join(levels[0] for levels in shared))
