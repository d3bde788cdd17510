"""A timed sprint through the paper's five boxes.

Only its start is stored. The boxes are replayed from the log, so a resent answer counts once, an
undo puts the card back, and a reloaded page carries on.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.leitner import Sprint
from flashcards.memory import Grade
from flashcards.models import Learner, Phase, Review, SprintClock
from flashcards.study.candidates import ordered_ids
from flashcards.study.counts import STEP_PHASES
from flashcards.study.log import last_entry_id
from flashcards.study.workload import Scope, Workload, workload

LONGEST_MINUTES = 120
# Of each kind, the cards kept waiting to arrive: enough to choose one that has no sibling in play.
_WAITING = 8


@dataclass(frozen=True)
class SprintState:
    clock: SprintClock
    work: Workload
    network: Sprint
    seconds_left: float

    def coming(self) -> list[int]:
        """The next card, and the one after it if that is the same however this one goes."""
        first = self.network.next_card() if self.seconds_left else None
        if first is None:
            return []
        passed, failed = (self.network.answer(first, passed=p).next_card() for p in (True, False))
        return [first, passed] if passed and passed == failed != first else [first]


@transaction.atomic
def start_sprint(*, learner: Learner, deck_id: int | None, minutes: int, now: datetime) -> None:
    if not 1 <= minutes <= LONGEST_MINUTES:
        raise Refused(_("A sprint lasts from 1 to %d minutes.") % LONGEST_MINUTES)
    deck = None if deck_id is None else learner.decks.get(pk=deck_id)
    start = {"deck": deck, "minutes": minutes, "began_at": now, "after_entry": last_entry_id()}
    SprintClock.objects.update_or_create(owner=learner, defaults=start)


def sprint_again(*, learner: Learner, now: datetime) -> None:
    """As long again, from the boxes as they stand."""
    SprintClock.objects.filter(owner=learner).update(began_at=now)


def sprint_state(*, learner: Learner, deck_id: int | None, now: datetime) -> SprintState | None:
    """None unless the learner's latest sprint is on this deck."""
    clock = SprintClock.objects.filter(owner=learner, deck=deck_id).first()
    if clock is None:
        return None
    work = workload(learner=learner, now=now, scope=Scope(deck_id=deck_id))
    if work.plan.sprint is None:
        return None
    made_since = learner.reviews.filter(batch=0, pk__gt=clock.after_entry, card__isnull=False)
    rows = made_since.filter(kind=Review.Kind.SPRINT).values_list("time_ms", "pk", "card", "grade")
    answers = [(card, grade != Grade.AGAIN) for _time, _pk, card, grade in sorted(rows)]
    arrived = list(dict.fromkeys(card for card, _passed in answers))
    notes = dict(work.available().filter(pk__in=arrived).values_list("pk", "note"))

    network = Sprint.start(work.plan.sprint, [*arrived, *_arrivals(work, notes, now)])
    for card, passed in answers:
        network = network.answer(card, passed=passed)
    for card in arrived:
        if card not in notes:
            network = network.without(card)
    left = clock.began_at + timedelta(minutes=clock.minutes) - now
    return SprintState(clock, work, network, max(0.0, left.total_seconds()))


def _arrivals(work: Workload, in_sprint: dict[int, int], now: datetime) -> list[int]:
    """The least known first: cards being learned, new ones, then the most faded."""
    others = work.available().exclude(pk__in=in_sprint).values_list("pk", "note")
    with_steps = [pk for pk, count in work.waiting.items() if count.steps]
    steps = others.filter(deck__in=with_steps, phase__in=STEP_PHASES).order_by("due_ms", "pk")
    fading = (to_ms(now) - F("last_review_ms")) / F("strength")
    faded = others.filter(phase=Phase.REVIEW).order_by(fading.desc(nulls_first=True), "pk")
    # New cards wait while the plan has paused them, unless there is nothing else.
    paused = work.plan.behind or work.plan.gave_way
    sources = [_new_cards(work, now), faded[:_WAITING]]
    found = list(steps[:_WAITING])
    for source in reversed(sources) if paused else sources:
        # The page holds two cards, and ranking a large deck by fading is slow.
        if len(found) < 2:
            found += source
    notes = set(in_sprint.values())
    return [pk for pk, _note in sorted(found, key=lambda card: card[1] in notes)]


def _new_cards(work: Workload, now: datetime) -> list[tuple[int, int]]:
    """Those that extra time would bring, so in their usual order and within every limit."""
    plan = work.plan
    extra = replace(
        work,
        plan=replace(plan, settings=replace(plan.settings, minutes=(0.0,) * 7)),
        counts={pk: replace(count, due=0, steps=0) for pk, count in work.counts.items()},
        more_until_seconds=work.spent_seconds + _WAITING * plan.costs.new_seconds,
    )
    if not extra.new:
        return []
    ids = ordered_ids(extra, now_ms=to_ms(now), count=extra.cards)
    notes = dict(work.available().filter(pk__in=ids, phase=Phase.NEW).values_list("pk", "note"))
    return [(pk, notes[pk]) for pk in ids if pk in notes]
