"""Where a day sits among landmarks, and the decks that a learner has pinned to them."""

import datetime
import math
from dataclasses import dataclass
from typing import Any

from django.contrib.humanize.templatetags.humanize import apnumber
from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.dispatch import receiver
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flashcards.library.decks import deck_absorbed
from flashcards.library.watching import connections_changed
from flashcards.models import Card, Deck, Learner
from flashcards.study.decks import DeckTree
from landmarks.models import LANDMARK_FROM, Anchor, Event
from landmarks.timeline.writing import days_of, deck_starts

FURTHEST_DAYS = 30
# A landmark this many days further off must be e times as memorable to be chosen.
FADING_DAYS = 10
# "During" a term or a lease says little about when.
LONGEST_DAYS = 62


@dataclass(frozen=True)
class Place:
    # "started", "written" or "studied".
    what: str
    day: int
    event: Event | None

    @property
    def date(self) -> datetime.date:
        return datetime.date.fromordinal(self.day)

    @property
    def shown_until(self) -> datetime.date:
        """Where a page of the timeline should end, to show both the day and the landmark."""
        return datetime.date.fromordinal(max(self.day, self.event.first_day if self.event else 0))

    @property
    def days_after(self) -> int | None:
        """Negative before the event, and 0 during it."""
        return days_after(self.event, self.day) if self.event else None

    @property
    def name(self) -> str:
        return str(self.event) if self.event else date_format(self.date, "j F Y")

    @property
    def sentence(self) -> str:
        return self.name.join(self.wording)

    @property
    def wording(self) -> list[str]:
        """The words before and after `name`."""
        verbs = {
            "started": _("Started %s"),
            "written": _("Written %s"),
            "studied": _("First studied %s"),
        }
        return (verbs[self.what] % self._when()).split("%(name)s")

    def _when(self) -> str:
        if self.event is None:
            return _("on %(name)s")
        gap = days_after(self.event, self.day)
        if gap == 0:
            one_day = self.event.first_day == self.event.last_day
            return _("on the day of %(name)s") if one_day else _("during %(name)s")
        weeks = round(abs(gap) / 7)
        if abs(gap) == 7 or abs(gap) > 9:
            length = ngettext("%s week", "%s weeks", weeks) % apnumber(weeks)
        else:
            length = ngettext("%s day", "%s days", abs(gap)) % apnumber(abs(gap))
        side = _("%(length)s after %(name)s") if gap > 0 else _("%(length)s before %(name)s")
        return side % {"length": length, "name": "%(name)s"}


def days_after(event: Event, day: int) -> int:
    return max(0, day - event.last_day) + min(0, day - event.first_day)


def landmarks_of(learner: Learner) -> QuerySet[Event]:
    pinned = learner.anchors.values("event")
    chosen = Q(memorability__gte=LANDMARK_FROM) | Q(pk__in=pinned)
    return learner.events.filter(chosen).defer("details")


def landmarks_near(learner: Learner, day: int) -> list[Event]:
    """The best cue to that day first."""
    near = landmarks_of(learner).filter(
        first_day__range=(day - FURTHEST_DAYS - LONGEST_DAYS, day + FURTHEST_DAYS),
        last_day__gte=day - FURTHEST_DAYS,
    )
    worth = {event: cue_worth(event, day) for event in near.order_by("pk")}
    return sorted(filter(worth.get, worth), key=lambda event: -worth[event])


def cue_worth(event: Event, day: int) -> float:
    if event.last_day - event.first_day > LONGEST_DAYS:
        return 0
    fading = math.exp(-abs(days_after(event, day)) / FADING_DAYS)
    return max(event.memorability, LANDMARK_FROM) * fading


def deck_place(learner: Learner, deck: Deck) -> Place | None:
    """When it was first studied or, until it is, first written in."""
    tree = DeckTree.of(learner)
    if (at_ms := deck_starts(learner, tree).get(deck.pk)) is not None:
        return _place(learner, "started", at_ms)
    cards = learner.cards.filter(deck__in=tree.under(deck.pk))
    return _place(learner, "written", cards.aggregate(first=Min("note__created_ms"))["first"])


def card_places(learner: Learner, card: Card) -> list[Place]:
    written = _place(learner, "written", card.note.created_ms)
    studied = _place(learner, "studied", card.introduced_ms)
    if written and studied and written.day == studied.day:
        return [written]
    return [place for place in (written, studied) if place]


def _place(learner: Learner, what: str, at_ms: int | None) -> Place | None:
    if at_ms is None:
        return None
    day = int(days_of(learner, [at_ms])[0])
    return Place(what, day, next(iter(landmarks_near(learner, day)), None))


@transaction.atomic
def pin_deck(*, learner: Learner, deck_id: int, event_id: int) -> Anchor:
    deck, event = learner.decks.get(pk=deck_id), learner.events.get(pk=event_id)
    connections_changed.send(Learner, learner=learner)
    return learner.anchors.get_or_create(deck=deck, event=event)[0]


@transaction.atomic
def unpin_deck(*, learner: Learner, anchor_id: int) -> None:
    learner.anchors.get(pk=anchor_id).delete()
    connections_changed.send(Learner, learner=learner)


def anchors_of(learner: Learner) -> QuerySet[Anchor]:
    return learner.anchors.filter(deck__in=learner.decks).select_related("deck", "event")


def anchors_over(learner: Learner, deck_id: int) -> QuerySet[Anchor]:
    """Those of the deck and of the decks above it."""
    lineage = list(DeckTree.of(learner).lineage(deck_id))
    return anchors_of(learner).filter(deck__in=lineage).order_by("event__first_day")


@receiver(deck_absorbed)
def carry_pins_over(survivor: Deck, other: Deck, **kwargs: Any) -> None:
    other.anchors.exclude(event__in=survivor.anchors.values("event")).update(deck=survivor)
