"""Bringing the author's edits into notes that a subscriber has already.

A field that still reads as the author once wrote it follows the author; any other is the
subscriber's own. No card's schedule is touched, and none that they have answered is taken away.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from flashcards.bulk import update_rows
from flashcards.days import to_ms
from flashcards.exchange.records import NoteTypeRecord
from flashcards.library.bin import bin_cards
from flashcards.library.notes import add_missing_cards
from flashcards.library.tags import ensure_tags
from flashcards.library.text import note_texts
from flashcards.library.watching import announce_notes
from flashcards.models import (
    FIELD_SEPARATOR,
    Card,
    Note,
    NoteTag,
    NoteType,
    Phase,
    SharedNote,
    Subscription,
)
from flashcards.rendering import rename_media
from flashcards.sharing.copied_decks import CopiedDecks
from flashcards.sharing.copied_types import type_copies
from flashcards.sharing.parts import Wording, card_key, fields_by_id, places_of, wordings_since
from flashcards.study.changes import collection_changed
from flashcards.transfer.note_types import padded
from flashcards.transfer.notes import TEXT_COLUMNS


def laid_out(copy: NoteType, fields: dict[str, str], present: str = "") -> list[str]:
    """The author's `fields` in the copy's order, with the rest as they are in `present`."""
    values = padded(present, len(copy.fields))
    for key, place in places_of(copy.fields).items():
        values[place] = fields.get(key, values[place])
    return values


@dataclass
class Edits:
    subscription: Subscription
    types: dict[int, NoteTypeRecord]
    decks: CopiedDecks
    renames: dict[str, str]
    """The subscriber's names for the author's files, where the two differ."""
    may_remove: bool
    now: datetime
    counts: Counter[str] = field(default_factory=Counter)

    def fields_of(self, shared: SharedNote) -> dict[str, str]:
        fields = fields_by_id(self.types[shared.note_type], shared.content)
        return {key: self._with_own_files(text) for key, text in fields.items()}

    @transaction.atomic
    def apply(self, changed: list[SharedNote]) -> None:
        learner = self.subscription.owner
        learner.lock()
        copies = type_copies(self.subscription)
        originals = {shared.guid: shared for shared in changed}
        notes = list(learner.all_notes.filter(guid__in=originals))
        cards = defaultdict(list)
        for card in Card.objects.filter(note__in=notes, deletion=None):
            cards[card.note_id].append(card)

        rewritten, retyped, doomed = [], [], []
        for note in notes:
            shared = originals[note.guid]
            past = wordings_since(shared, self.subscription.version)
            # They may have given it a type of their own.
            given = [copies.get(wording.note_type) for wording in past]
            own = next((copy for copy in given if copy and copy.pk == note.note_type_id), None)
            if own is None:
                continue
            held = fields_by_id(own, note.content)
            edited = {key for key, text in held.items() if not self._was_given(key, text, past)}
            added_to = note.content != FIELD_SEPARATOR.join(laid_out(own, held))
            if shared.removed:
                if not (edited or added_to) and all(map(_untouched, cards[note.pk])):
                    doomed += cards[note.pk]
                continue
            self._add_tags(note, shared, past[0])
            wanted, fields = copies.get(shared.note_type), self.fields_of(shared)
            if wanted == own:
                doomed += self._follow_cards(cards[note.pk], own, shared, past[0])
                theirs = {key: text for key, text in fields.items() if key not in edited}
                values = laid_out(own, theirs, note.content)
                self.counts["kept"] += any(
                    held[key] != fields[key] and not self._was_given(key, fields[key], past[:1])
                    for key in edited & fields.keys()
                )
            elif wanted is None or edited or added_to:
                self.counts["kept"] += 1
                continue
            else:
                values = laid_out(wanted, fields)
                retyped.append(note.pk)
            content = FIELD_SEPARATOR.join(values)
            if content != note.content or wanted != own:
                texts = note_texts(values, wanted.sort_field)
                rewritten.append((wanted.pk, content, *texts, to_ms(self.now), note.pk))

        update_rows(Note, TEXT_COLUMNS, rewritten)
        self.counts["changed"] += len(rewritten)
        add_missing_cards(learner, learner.notes.filter(pk__in=retyped))
        if doomed and self.may_remove:
            label = _("Removed by the author of “%s”") % self.subscription.publication.title
            bin_cards(learner=learner, card_ids=[c.pk for c in doomed], label=label, now=self.now)
            self.counts["removed"] += len(doomed)
        announce_notes(learner, [note.pk for note in notes])
        collection_changed(learner)

    def _with_own_files(self, text: str) -> str:
        return rename_media(text, self.renames) if self.renames else text

    def _was_given(self, key: str, text: str, past: list[Wording]) -> bool:
        """Any of them, since a delivery that was cut short leaves notes at a later one."""
        versions = {wording.fields.get(key, "") for wording in past}
        return text in versions or text in map(self._with_own_files, versions)

    def _add_tags(self, note: Note, shared: SharedNote, base: Wording) -> None:
        """Only those that are new on the author's note, so that one taken off stays off."""
        if names := set(shared.tags.split()) - set(base.tags.split()):
            tags = ensure_tags(learner=self.subscription.owner, names=names)
            links = [NoteTag(note=note, tag=tag) for tag in tags]
            NoteTag.objects.bulk_create(links, ignore_conflicts=True)

    def _follow_cards(
        self, cards: list[Card], own: NoteType, shared: SharedNote, base: Wording
    ) -> list[Card]:
        """Moves those that the author has moved, and returns those to be removed."""
        dropped = []
        for card in cards:
            key = card_key(own, card.ordinal) or ""
            was, now = base.cards.get(key), shared.cards.get(key)
            if was and not now and _untouched(card):
                dropped.append(card)
            elif was and now and was != now and card.deck_id == self.decks.given_id(was):
                Card.objects.filter(pk=card.pk).update(deck=self.decks.home(now))
        return dropped if len(dropped) < len(cards) else []


def _untouched(card: Card) -> bool:
    return card.phase == Phase.NEW and not (card.reps or card.flag)
