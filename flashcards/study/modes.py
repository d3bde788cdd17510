"""The ways in which the study page can choose its cards: `/study/?mode=NAME`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db.models import F
from django.utils.translation import gettext as _

from flashcards.days import DAY_MS, to_ms
from flashcards.errors import Refused
from flashcards.leitner import Sprint
from flashcards.memory import Grade
from flashcards.models import Learner, Phase, Review
from flashcards.study.queue import Upcoming, next_cards, upcoming
from flashcards.study.sprints import sprint_again, sprint_state
from flashcards.study.workload import Scope, Workload, study_more, workload

# Enough to carry a sitting through a slow reply.
HAND_SIZE = 12
# How many answers to one card the buttons stay labelled for without a network.
DEPTH = 3
PRACTICE_STEP_MS = 60_000
_SHUFFLE_PRIME = 1_000_003


@dataclass(frozen=True)
class Request:
    """The page asks again after every answer, and the answer is in the log by then."""

    learner: Learner
    scope: Scope
    # The page's whole query, for a mode with options of its own.
    query: Mapping[str, str]
    began_ms: int
    # Whether "Study more" was just pressed.
    more: bool
    now: datetime


@dataclass(frozen=True)
class Caption:
    """Stands in for a card's status and intervals. The page never brings such a card back."""

    status: str
    buttons: list[str]


@dataclass(frozen=True)
class Hand:
    """The next few cards, and how many cards and minutes are left in all."""

    cards: list[Upcoming]
    count: int
    minutes: float
    # When each card that is waiting out a step comes back.
    steps: dict[int, int] = field(default_factory=dict)
    captions: dict[int, Caption] = field(default_factory=dict)


@dataclass(frozen=True)
class Mode:
    deal: Callable[[Request], Hand]
    kind: Review.Kind


def planned_hand(work: Workload, now: datetime, size: int) -> Hand:
    cards = next_cards(work=work, now=now, count=size, depth=DEPTH)
    steps = {
        each.card.pk: each.card.due_ms
        for each in cards
        if each.card.due_ms and each.card.phase in (Phase.LEARNING, Phase.RELEARNING)
    }
    count = len(cards) if len(cards) < size else max(size, work.cards)
    return Hand(cards, count, work.minutes, steps)


def _planned(request: Request) -> Hand:
    learner, scope, now = request.learner, request.scope, request.now
    if request.more:
        study_more(learner=learner, now=now, scope=scope)
    return planned_hand(workload(learner=learner, now=now, scope=scope), now, HAND_SIZE)


def _practice(request: Request) -> Hand:
    """Every card in scope, shuffled, until each has been passed once."""
    work = workload(learner=request.learner, now=request.now, scope=request.scope)
    answers = request.learner.reviews.filter(
        kind=Review.Kind.PRACTICE, time_ms__gte=request.began_ms, card__isnull=False
    )
    left = work.available().exclude(pk__in=answers.exclude(grade=Grade.AGAIN).values("card"))
    failures = answers.filter(card__in=left).order_by("time_ms").values_list("card", "time_ms")
    steps = {card: time_ms + PRACTICE_STEP_MS for card, time_ms in failures}
    spread = (F("pk") + request.began_ms) % _SHUFFLE_PRIME
    unseen = left.exclude(pk__in=answers.values("card"))
    shuffled = unseen.order_by(spread * spread * spread % _SHUFFLE_PRIME, "pk")
    ids = [*sorted(steps, key=steps.__getitem__)[:HAND_SIZE]]
    ids += shuffled.values_list("pk", flat=True)[:HAND_SIZE]
    cards = upcoming(work=work, card_ids=ids, now=request.now)
    count = left.count()
    minutes = count * work.plan.review_seconds / 60
    return Hand([replace(each, outcomes=[]) for each in cards], count, minutes, steps)


def _sprint(request: Request) -> Hand:
    learner, now = request.learner, request.now
    if request.more:
        sprint_again(learner=learner, now=now)
    sprint = sprint_state(learner=learner, deck_id=request.scope.deck_id, now=now)
    if sprint is None:
        raise Refused(_("No sprint is under way here. Start one from the deck’s page."))
    ids = sprint.coming()
    return Hand(
        cards=upcoming(work=sprint.work, card_ids=ids, now=now),
        # More will come than are held, so a page that loses its connection says so.
        count=len(ids) + bool(ids),
        minutes=sprint.seconds_left / 60,
        # The page keeps a card that is waiting out a step behind the other.
        steps=dict.fromkeys(ids[1:], to_ms(now) + DAY_MS),
        captions={pk: _sprint_caption(sprint.network, pk) for pk in ids},
    )


def _sprint_caption(network: Sprint, card: int) -> Caption:
    def place(network: Sprint, otherwise: str) -> str:
        box = next((n for n, cards in enumerate(network.boxes, 1) if card in cards), None)
        return _("Box %d") % box if box else otherwise

    failed, passed = (place(network.answer(card, passed=p), _("Done")) for p in (False, True))
    status = _("%(place)s · %(count)d done so far") % {
        "place": place(network, _("Joining")),
        "count": len(network.mastered),
    }
    return Caption(status, [failed, passed, passed, passed])


MODES = {
    "": Mode(_planned, Review.Kind.ANSWER),
    "practice": Mode(_practice, Review.Kind.PRACTICE),
    "sprint": Mode(_sprint, Review.Kind.SPRINT),
}


def mode_named(name: str) -> Mode:
    if name not in MODES:
        raise Refused(_("There is no such way to study."))
    return MODES[name]
