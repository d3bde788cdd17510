"""Coming events offered as exams and days off, and keeping the plan in step with them."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import LEVEL_SEPARATOR, Learner
from flashcards.study import dates
from flashcards.study.changes import collection_changed
from flashcards.study.decks import DeckRow, DeckTree
from flashcards.study.exams import coming_exams
from landmarks.models import Decision, Event
from landmarks.signals import events_changed
from landmarks.timeline.matching import LOOSE_WORDS, DeckMatcher, may_be_exam

# Subjects of events, the first two of which are also the kinds of offer.
EXAM, TRIP, UNKNOWN = "exam", "trip", "other"
AHEAD_DAYS = 366
MOST_OFFERS = 20
LONGEST_TRIP_DAYS = 62


@dataclass(frozen=True)
class Offer:
    event: Event
    kind: str
    # For an exam, the deck that its title matches, if any does.
    deck: DeckRow | None = None

    @property
    def first(self) -> date:
        return date.fromordinal(self.event.first_day)

    @property
    def last(self) -> date:
        return date.fromordinal(self.event.last_day)


def offers_for(*, learner: Learner, now: datetime) -> list[Offer]:
    """Soonest first, without what the plan already holds."""
    today = learner.calendar.today(now)
    coming = list(_offered(learner, today).filter(decision=None).order_by("first_day", "pk"))
    if not coming:
        return []
    tree = DeckTree.of(learner)
    matcher = _matcher(tree)
    exams = coming_exams(learner, today)
    breaks = list(dates.coming_days_off(learner, today))
    # The same event can be in two calendars.
    seen = set(learner.decisions.values_list("title", "first_day"))

    def is_open(offer: Offer) -> bool:
        if offer.kind == TRIP:
            return not any(off.first <= offer.first and offer.last <= off.last for off in breaks)
        that_day = {exam.deck_id for exam in exams if exam.date == offer.first}
        if offer.event.first_day <= today:
            return False
        if offer.deck is None:
            return bool(tree.rows) and not that_day and not offer.event.recurring
        return that_day.isdisjoint(tree.lineage(offer.deck.id))

    offers: list[Offer] = []
    for event in coming:
        # A series is offered one occurrence at a time.
        names = {(event.title, event.first_day), (event.series, 0)}
        if len(offers) < MOST_OFFERS and seen.isdisjoint(names):
            offer = _offer(event, tree, matcher)
            if offer and is_open(offer):
                offers.append(offer)
                seen |= names
    return offers


def _offered(learner: Learner, today: int) -> QuerySet[Event]:
    soon = Q(first_day__range=(today - LONGEST_TRIP_DAYS, today + AHEAD_DAYS), last_day__gt=today)
    loosely = Q(*(Q(title__icontains=word) for word in LOOSE_WORDS), _connector=Q.OR)
    exam = Q(subject=EXAM) | (Q(subject=UNKNOWN) & loosely)
    # Days on end at some other place are a trip, whatever they are called.
    away = Q(subject=TRIP) | (~Q(location="") & Q(all_day=True))
    declined = learner.decisions.filter(exam=None, days_off=None, event__recurring=True)
    events = learner.events.filter(soon, exam | (away & Q(recurring=False)), kind=Event.Kind.EVENT)
    return events.exclude(series__in=declined.values("event__series")).defer("details")


def _offer(event: Event, tree: DeckTree, matcher: DeckMatcher) -> Offer | None:
    if event.subject == EXAM or (event.subject == UNKNOWN and may_be_exam(event.title)):
        deck = tree.rows.get(matcher.best(event.title) or 0)
        if deck or event.subject == EXAM:
            return Offer(event, EXAM, deck)
    hours = (event.end_ms - event.start_ms) / 3_600_000
    is_away = hours >= 8 if event.subject == TRIP else hours > 36 and bool(event.location)
    is_trip = is_away and not event.recurring and hours <= 24 * LONGEST_TRIP_DAYS
    return Offer(event, TRIP) if is_trip else None


def _matcher(tree: DeckTree) -> DeckMatcher:
    return DeckMatcher({pk: row.name.split(LEVEL_SEPARATOR) for pk, row in tree.rows.items()})


@transaction.atomic
def accept_offer(
    *,
    learner: Learner,
    event_id: int,
    now: datetime,
    deck_id: int | None = None,
    days_off: bool = False,
) -> Decision:
    """As it was offered; but any coming event can be made days off, or a deck's exam."""
    learner.lock()
    event = learner.events.get(pk=event_id)
    decision = learner.decisions.filter(event=event).first() or Decision(owner=learner, event=event)
    if decision.exam_id or decision.days_off_id:
        return decision
    first, last = date.fromordinal(event.first_day), date.fromordinal(event.last_day)
    if deck_id is None and not days_off:
        tree = DeckTree.of(learner)
        offer = _offer(event, tree, _matcher(tree))
        if offer is None or (offer.kind == EXAM and offer.deck is None):
            raise Refused(_("Choose a deck to have ready for this event, or take days off."))
        deck_id = offer.deck.id if offer.deck else None
    if days_off or deck_id is None:
        decision.days_off = dates.save_days_off(
            learner=learner, first=first, last=last, title=event.title, now=now
        )
    else:
        deck = learner.decks.get(pk=deck_id)
        decision.exam = dates.save_exam(
            learner=learner, day=first, deck=deck, title=event.title, now=now
        )
    return _noted(decision, event)


@transaction.atomic
def decline_offer(*, learner: Learner, event_id: int) -> None:
    """Declining one occurrence declines its series."""
    learner.lock()
    event = learner.events.get(pk=event_id)
    if not learner.decisions.filter(event=event).exists():
        _noted(Decision(owner=learner, event=event), event)


def lost_events(learner: Learner, now: datetime) -> list[Decision]:
    """Coming exams and days off whose event was cancelled, or can no longer be followed."""
    today = date.fromordinal(learner.calendar.today(now))
    coming = Q(exam__date__gt=today, exam__deck__deletion=None) | Q(days_off__last__gte=today)
    lost = learner.decisions.filter(coming, event=None)
    return list(lost.select_related("exam", "days_off").order_by("first_day", "pk"))


@transaction.atomic
def settle_lost_event(*, learner: Learner, decision_id: int, keep: bool) -> None:
    decision = learner.decisions.get(pk=decision_id, event=None)
    decision.delete()
    if not keep and decision.exam_id:
        dates.remove_exam(learner=learner, exam_id=decision.exam_id)
    if not keep and decision.days_off_id:
        dates.remove_days_off(learner=learner, days_off_id=decision.days_off_id)


@receiver(events_changed)
def follow_events(learner: Learner, **kwargs: Any) -> None:
    learner.decisions.filter(event=None, exam=None, days_off=None).delete()
    accepted = learner.decisions.exclude(exam=None, days_off=None)
    for decision in accepted.select_related("event", "exam", "days_off"):
        event = decision.event
        if event and _outline(event) != _outline(decision):
            try:
                _follow(learner, decision, event, timezone.now())
            except Refused:
                learner.decisions.filter(pk=decision.pk).update(event=None)


def _follow(learner: Learner, decision: Decision, event: Event, now: datetime) -> None:
    today = date.fromordinal(learner.calendar.today(now))
    first, last = date.fromordinal(event.first_day), date.fromordinal(event.last_day)
    moved = (event.first_day, event.last_day) != (decision.first_day, decision.last_day)

    def title(own: str) -> str:
        return event.title if own == decision.title[: dates.LONGEST_TITLE] else own

    if exam := decision.exam:
        day = first if moved else exam.date
        if day <= today or (exam.deck and exam.deck.deletion_id):
            # Nobody may set such a date by hand, but it is the truth.
            learner.exams.filter(pk=exam.pk).update(date=day)
            collection_changed(learner)
        else:
            subject: dict[str, Any] = {"deck": exam.deck, "tag": exam.tag.name if exam.tag else ""}
            dates.save_exam(
                learner=learner,
                exam_id=exam.pk,
                day=day,
                title=title(exam.title),
                now=now,
                **subject,
            )
    if off := decision.days_off:
        span: dict[str, Any] = {"first": first, "last": last}
        span = span if moved else {"first": off.first, "last": off.last}
        if span["last"] < today:
            learner.days_off.filter(pk=off.pk).update(**span)
            collection_changed(learner)
        else:
            dates.save_days_off(
                learner=learner, days_off_id=off.pk, title=title(off.title), now=now, **span
            )
    _noted(decision, event)


def _outline(row: Event | Decision) -> tuple[str, int, int]:
    return row.title, row.first_day, row.last_day


def _noted(decision: Decision, event: Event) -> Decision:
    decision.title, decision.first_day, decision.last_day = _outline(event)
    decision.save()
    return decision
