"""The worker's side of planning: load a learner's situation, solve, store, and move due dates."""

import logging
from datetime import datetime, timedelta
from uuid import uuid4

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards import jobs, leitner
from flashcards.bulk import chunks, numeric_columns
from flashcards.days import to_ms
from flashcards.leitner.costs import RECENT
from flashcards.models import Exam, Job, Learner, Phase, Review, StoredPlan
from flashcards.study.changes import collection_changed
from flashcards.study.counts import answers_and_seconds, deck_counts
from flashcards.study.decks import DeckTree, limit_rows
from flashcards.study.exams import coming_exams, coverage_of
from flashcards.study.history import load_history
from flashcards.study.log import changed_since, last_entry_id, set_due_days
from flashcards.study.memories import mind_of
from flashcards.study.planning import settings_of

# Those away for longer get a new plan when they come back.
ACTIVE_WITHIN = timedelta(days=14)

logger = logging.getLogger(__name__)


@jobs.handles("replan", trains=gettext_noop("Plans"))
def replan_job(job: Job) -> None:
    replan(learner=job.learner, now=timezone.now())


@jobs.handles("renew plans", every=timedelta(minutes=15))
def renew_plans(job: Job) -> None:
    """So that each active learner's plan is ready when their day begins."""
    now = timezone.now()
    lately = Review.objects.filter(
        owner=OuterRef("owner"), time_ms__gt=to_ms(now - ACTIVE_WITHIN), kind__in=Review.ANSWERS
    )
    for stored in StoredPlan.objects.filter(Exists(lately)).select_related("owner").defer("plan"):
        if stored.tried_day < stored.owner.calendar.today(now):
            collection_changed(stored.owner)


def replan(*, learner: Learner, now: datetime) -> None:
    # Only the worker pays for importing the solver.
    from flashcards.leitner.planner import make_plan

    today = learner.calendar.today(now)
    StoredPlan.objects.update_or_create(owner=learner, defaults={"tried_day": today})
    stored = StoredPlan.objects.filter(owner=learner)
    seen_up_to = last_entry_id()
    model, situation = mind_of(learner).model, situation_of(learner, today)
    try:
        plan = make_plan(model, situation)
    except leitner.PlanningError:
        logger.exception("No plan for learner %s", learner.pk)
        stored.update(
            problem=_("A new plan could not be worked out, so study goes on with the last one.")
        )
        return
    stored.update(plan=plan.to_dict(), version=uuid4(), made_at=now, problem="")
    moves = leitner.retime(plan, model, situation)
    for part in chunks(zip(moves.card.tolist(), moves.due.tolist(), strict=True), 2000):
        _move(learner, dict(part), seen_up_to, now)


@transaction.atomic
def _move(learner: Learner, days: dict[int, int], seen_up_to: int, now: datetime) -> None:
    learner.lock()
    # A card answered while the solver ran already has a better date.
    waiting = learner.cards.filter(pk__in=days.keys() - changed_since(learner, seen_up_to))
    ids = waiting.filter(phase=Phase.REVIEW).values_list("pk", flat=True)
    set_due_days(learner=learner, days={pk: days[pk] for pk in ids}, now=now, by_planner=True)


def situation_of(learner: Learner, today: int) -> leitner.Situation:
    tree, costs = DeckTree.of(learner), _measured_costs(learner)
    _answers, spent = answers_and_seconds(learner, today, untimed_seconds=costs.pass_seconds)
    return leitner.Situation(
        today=today,
        settings=settings_of(learner, today),
        costs=costs,
        cards=_seen_cards(learner),
        decks=tree.for_planner(deck_counts(learner, today)),
        exams=[_exam(learner, exam) for exam in coming_exams(learner, today)],
        limits=tree.limits(limit_rows(learner)),
        spent_seconds=spent,
    )


def _measured_costs(learner: Learner) -> leitner.Costs:
    latest = learner.log.filter(kind__in=Review.ANSWERS).exclude(card=None).order_by("-time_ms")
    card_ids = set(latest.values_list("card", flat=True)[:RECENT])
    entries = Review.objects.of_cards(card_ids).standing()
    return leitner.measure_costs(load_history(entries, learner.cards.none()))


def _seen_cards(learner: Learner) -> leitner.Cards:
    seen = learner.cards.filter(suspended=False, strength__isnull=False, due_ms__isnull=False)
    names = "pk", "deck", "strength", "difficulty", "last_review_ms", "due_ms", "pinned"
    columns = numeric_columns(seen, *names)
    for instants in columns[4:6]:
        instants[:] = learner.calendar.days_of(instants.astype(np.int64))
    return leitner.Cards.from_rows(columns.T)


def _exam(learner: Learner, exam: Exam) -> leitner.Exam:
    cards = learner.cards.filter(coverage_of(learner, [exam]).condition, suspended=False)
    new = cards.filter(phase=Phase.NEW).values("deck").annotate(count=Count("pk"))
    return leitner.Exam(
        id=exam.pk,
        day=exam.date.toordinal(),
        cards=numeric_columns(cards, "pk")[0].astype(np.int64),
        new_cards=dict(new.values_list("deck", "count")),
    )
