"""The changes that a device made, perhaps long ago, and may send more than once."""

from collections.abc import Sequence
from datetime import datetime
from html import escape
from typing import Annotated
from uuid import UUID

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _
from msgspec import Meta

from flashcards.days import from_ms, to_ms
from flashcards.errors import Refused
from flashcards.library.cards import bury_cards, flag_cards, suspend_cards
from flashcards.library.decks import ensure_deck
from flashcards.library.note_types import stock_note_type
from flashcards.library.notes import add_note
from flashcards.models import Learner, Review
from flashcards.study.answering import answer_card, undo_answer
from flashcards.study.device_clock import Stamp, true_times
from flashcards.study.modes import mode_named

LONGEST_JOTTING = 10_000

Id = Annotated[int, Meta(ge=0, le=2**53)]
Ids = Annotated[list[Id], Meta(max_length=1000)]
Jotted = Annotated[str, Meta(max_length=LONGEST_JOTTING)]


class Change(msgspec.Struct, kw_only=True, tag_field="type"):
    id: UUID
    clock: Stamp

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        raise NotImplementedError


class Answer(Change, tag="answer"):
    card: Id
    grade: Annotated[int, Meta(ge=1, le=4)]
    duration_ms: int
    mode: str = ""

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        answer_card(
            learner=learner,
            card_id=self.card,
            answer_id=self.id,
            grade=self.grade,
            duration_ms=self.duration_ms,
            answered_at=made_at,
            now=now,
            kind=mode_named(self.mode).kind,
            keep_if_deleted=True,
        )


class Undo(Change, tag="undo"):
    answer: UUID

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        try:
            undo_answer(learner=learner, answer_id=self.answer, now=now)
        except Review.DoesNotExist:
            raise Refused(_("There is no answer to undo.")) from None


class Bury(Change, tag="bury"):
    cards: Ids
    on: bool

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        bury_cards(learner=learner, card_ids=self.cards, buried=self.on, now=made_at)


class Suspend(Change, tag="suspend"):
    cards: Ids
    on: bool

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        suspend_cards(learner=learner, card_ids=self.cards, suspended=self.on)


class SetFlag(Change, tag="flag"):
    card: Id
    flag: int

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        flag_cards(learner=learner, card_ids=[self.card], flag=self.flag)


class SetTextSize(Change, tag="text_size"):
    percent: Annotated[int, Meta(ge=70, le=200)]

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        Learner.objects.filter(pk=learner.pk).update(text_size_percent=self.percent)


class Jotting(Change, tag="note"):
    front: Jotted
    back: Jotted
    deck: Id

    def apply(self, learner: Learner, made_at: datetime, now: datetime) -> None:
        deck = learner.decks.filter(pk=self.deck).first()
        add_note(
            learner=learner,
            note_type=stock_note_type(learner=learner, stock="basic"),
            deck=deck or ensure_deck(learner=learner, name=_("Jotted notes")),
            fields=[_as_html(self.front), _as_html(self.back)],
            guid=self.id.hex,
            now=made_at,
        )


def _as_html(text: str) -> str:
    return "<br>".join(escape(text.strip(), quote=False).splitlines())


_DECODER = msgspec.json.Decoder(Answer | Undo | Bury | Suspend | SetFlag | SetTextSize | Jotting)


def apply_changes(
    *, learner: Learner, sent: Sequence[msgspec.Raw], device_now_ms: int, now: datetime
) -> list[str]:
    """Returns why any were refused. One bad change must not hold up those behind it."""
    changes: list[Change] = []
    refusals = []
    for raw in sent:
        try:
            changes.append(_DECODER.decode(raw))
        except msgspec.DecodeError:
            refusals.append(_("A change from this device could not be read, and was left out."))
    if not changes:
        return refusals
    stamps = [change.clock for change in changes]
    times = true_times(stamps, device_now_ms=device_now_ms, now_ms=to_ms(now))
    with transaction.atomic():
        for change, made_ms in zip(changes, times, strict=True):
            try:
                with transaction.atomic():
                    change.apply(learner, from_ms(made_ms), now)
            except Refused as refusal:
                refusals.append(str(refusal))
    return refusals
