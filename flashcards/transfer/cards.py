"""Adding a file's cards with their schedules and memories."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.db.models import Max

from flashcards.bulk import chunks, update_rows
from flashcards.exchange.records import CardRecord
from flashcards.library.notes import next_position
from flashcards.memory.log import Ints
from flashcards.models import Card, Learner, Phase, Review
from flashcards.study.memories import MEMORY_COLUMNS, NO_MEMORY
from flashcards.transfer.batch import HiddenBatch
from flashcards.transfer.history import History
from flashcards.transfer.pacing import Work, prepared_slices, slices
from flashcards.transfer.past import Past

CARDS_PER_STEP = 15_000
_PLACE = ["note_id", "deck_id", "ordinal", "position", "source_id"]
_STATE = [
    *("suspended", "buried_until_ms", "flag", "phase", "due_ms", "pinned"),
    *("introduced_ms", "reps", "lapses", "source", *MEMORY_COLUMNS),
]
_UNTOUCHED = {"suspended": False, "flag": 0, "phase": Phase.NEW.value, "reps": 0, "lapses": 0}


class PresentCard(NamedTuple):
    pk: int
    deck_id: int
    phase: int


def find_cards(note_ids: list[int]) -> dict[tuple[int, int], PresentCard]:
    """By note and ordinal, including those in the bin."""
    present = {}
    for ids in chunks(note_ids):
        rows = Card.objects.filter(note__in=ids).values_list(
            "note", "ordinal", *PresentCard._fields
        )
        present.update({row[:2]: PresentCard._make(row[2:]) for row in rows})
    return present


@dataclass
class Arrivals:
    """A file's cards and, in the same order, where they go."""

    records: list[CardRecord]
    note_ids: list[int]
    ordinals: list[int]
    deck_ids: list[int]
    ids: Ints
    """0 until a card has been written."""


class CardImport:
    def __init__(
        self, batch: HiddenBatch, cards: Arrivals, past: Past, history: History, now: datetime
    ) -> None:
        """`history` is the part of the past's that the log does not have yet."""
        self.batch, self.cards, self.past, self.history = batch, cards, past, history
        self.calendar = batch.learner.calendar
        self.now = now
        self.new: list[int] = np.flatnonzero(cards.ids == 0).tolist()
        self.last_ms = history.last_ms(len(cards.records)).tolist()

    def add_cards(self) -> Work[None]:
        if not self.new:
            return
        introduced = self.history.introduced_ms(len(self.cards.records)).tolist()
        first_position = next_position(self.batch.learner) - 1
        rows_of = partial(self._card_rows, introduced, first_position)
        for part, rows, share in prepared_slices(len(self.new), CARDS_PER_STEP, rows_of):
            # A card that is simply new needs a quarter of the values.
            plain = len(rows[0]) == len(_PLACE)
            columns, fixed = (_PLACE, _UNTOUCHED) if plain else (_PLACE + _STATE, {})
            self.cards.ids[self.new[part]] = self.batch.insert(
                Card,
                columns,
                rows,
                fixed=self.batch.hidden | fixed,
                null={"source_id": 0},
                want_ids=True,
            )
            yield share

    def log_arrivals(self, present: dict[int, PresentCard]) -> Work[int]:
        """Record the state that cards came in. Returns how many present ones took the file's."""
        moved_on = self._moved_on(present)
        arrived = [index for index in self.new if self.past.has_progress[index]] + moved_on
        columns = [
            "card_id",
            "time_ms",
            "phase",
            "next_phase",
            "due_ms",
            "source_interval",
            "state",
        ]
        fixed = {**self.batch.hidden, "kind": Review.Kind.IMPORTED.value, "grade": 0}
        ids, times = self.cards.ids.tolist(), self.past.arrival_ms
        for part, share in slices(len(arrived), 2 * CARDS_PER_STEP):
            rows = []
            for index in arrived[part]:
                card = self.cards.records[index]
                state = f'{{"reps": {card.reps}, "lapses": {card.lapses}}}'
                schedule = (
                    int(card.phase),
                    int(card.phase),
                    self.past.due_ms[index],
                    card.interval_days,
                )
                rows.append((ids[index], times[index], *schedule, state))
            self.batch.insert(Review, columns, rows, fixed=fixed)
            yield share

        sources = [(_source(self.cards.records[index]), ids[index]) for index in moved_on]
        self.batch.at_publication(partial(update_rows, Card, ["source"], sources))
        with_new_entries = [*moved_on, *(index for index in present if self.last_ms[index])]
        self.batch.cards_to_rebuild.update(ids[index] for index in with_new_entries)
        return len(moved_on)

    def _moved_on(self, present: dict[int, PresentCard]) -> list[int]:
        """Present cards that were last studied elsewhere, or have never been touched here."""
        candidates = {
            here.pk: index
            for index, here in present.items()
            if self.last_ms[index] or (self.cards.records[index].phase and here.phase == Phase.NEW)
        }
        last_here = _last_entries(self.batch.learner, list(candidates))
        return [i for pk, i in candidates.items() if self.last_ms[i] > last_here.get(pk, -1)]

    def _card_rows(
        self, introduced: list[int], first_position: int, part: slice
    ) -> list[tuple[Any, ...]]:
        cards, past = self.cards, self.past
        chosen = [(index, cards.records[index]) for index in self.new[part]]
        rows: list[tuple[Any, ...]] = [
            (
                cards.note_ids[i],
                cards.deck_ids[i],
                cards.ordinals[i],
                first_position + card.position,
                max(card.id, 0),
            )
            for i, card in chosen
        ]
        if not any(
            past.has_progress[i] or c.suspended or c.buried or c.flag or c.data or c.lapses
            for i, c in chosen
        ):
            return rows
        tomorrow_ms = self.calendar.start_ms(self.calendar.today(self.now) + 1)
        return [
            (
                *place,
                *(bool(card.suspended), tomorrow_ms if card.buried else 0, card.flag),
                *(int(card.phase), past.due_ms[i], past.has_progress[i]),
                *((card.phase and introduced[i]) or None, card.reps, card.lapses, _source(card)),
                *past.memories.get(i, NO_MEMORY),
            )
            for place, (i, card) in zip(rows, chosen, strict=True)
        ]


def _source(card: CardRecord) -> str | None:
    if not (card.phase or card.data):
        return None
    kept = {"interval": card.interval_days, "ease": card.ease, "left": card.steps_left}
    return orjson.dumps(
        {**kept, "phase": int(card.phase), "reps": card.reps, "data": card.data.replace("\0", "")}
    ).decode()


def _last_entries(learner: Learner, card_ids: list[int]) -> dict[int, int]:
    """When each card was last answered or changed by hand."""
    automatic = (Review.Kind.IMPORTED, Review.Kind.REPLAN)
    last: dict[int, int] = {}
    for ids in chunks(card_ids):
        entries = Review.objects.of_cards(ids).standing().filter(batch__lte=learner.published_batch)
        last.update(
            entries.exclude(kind__in=automatic).values_list("card").annotate(Max("time_ms"))
        )
    return last
