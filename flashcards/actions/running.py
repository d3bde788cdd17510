"""Carrying a change out, and back, in short transactions.

Each step commits together with what undoing it needs, so a crash loses nothing and a job takes up
where the last one stopped. The first step runs in the request, which for most changes is all.
"""

import time
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.actions.base import Arguments, actions
from flashcards.bulk import chunks
from flashcards.errors import Refused
from flashcards.library.bin import KEEP
from flashcards.models import Change, ChangeStep, Job, Learner
from flashcards.study.changes import replanning_held

State = Change.State
# SQLite's waiting writers poll for the lock, and would never find it free between steps.
PAUSE_SECONDS = 0.025


def recent_changes(learner: Learner) -> QuerySet[Change]:
    return learner.changes.select_related("job").order_by("-pk")


def act_on_cards(
    *,
    learner: Learner,
    action: str,
    card_ids: list[int],
    arguments: Mapping[str, Any],
    now: datetime,
) -> Change:
    """`card_ids` are the learner's own, as `search.listing.chosen_ids` gives them."""
    form = actions[action].form(arguments)
    if not form.is_valid():
        raise Refused(" ".join(f"{name}: {said[0]}" for name, said in form.errors.items()))
    if not card_ids:
        raise Refused(_("No cards are selected."))
    cleaned = form.cleaned_data
    items = actions[action].prepare(learner, card_ids, cleaned, now)
    return start_change(learner=learner, action=action, items=items, arguments=cleaned, now=now)


@transaction.atomic
def start_change(
    *, learner: Learner, action: str, items: Iterable[Any], arguments: Arguments, now: datetime
) -> Change:
    change = learner.changes.create(action=action, arguments=arguments, made_at=now)
    ChangeStep.objects.bulk_create(
        ChangeStep(change=change, items=part) for part in chunks(items, actions[action].step)
    )
    return _set_going(change, now)


@transaction.atomic
def undo_change(*, learner: Learner, change_id: int, now: datetime) -> Change:
    """Also stops a change that is under way. Safe to repeat."""
    learner.lock()
    change = learner.changes.get(pk=change_id)
    if change.state == State.UNDONE:
        return change
    change.state = State.UNDOING
    return _set_going(change, now)


def _set_going(change: Change, now: datetime) -> Change:
    change.job = None
    if _take_step(change, now):
        change.job = jobs.enqueue("change", change.owner, change_id=change.pk)
    change.save()
    return change


def _take_step(change: Change, now: datetime) -> bool:
    """True while more remain. The caller holds the transaction, and saves the change."""
    change.owner.lock()
    action = actions[change.action]
    applying = change.state == State.APPLYING
    left = change.steps.filter(before__isnull=applying).order_by("pk" if applying else "-pk")
    if step := left.first():
        if applying:
            step.before = action.apply(change, step.items, now)
            change.count += len(step.before)
        else:
            action.revert(change, step.before or [], now)
            step.before = None
        step.save(update_fields=["before"])
    more = left.exists()
    replanning_held(change.owner, until=timezone.now() + timedelta(seconds=5 if more else 0))
    if not more:
        change.state = State.DONE if applying else State.UNDONE
    return more


def share_done(change: Change) -> float:
    if change.state in (State.DONE, State.UNDONE):
        return 1.0
    applied = change.steps.filter(before__isnull=False).count() / max(change.steps.count(), 1)
    return applied if change.state == State.APPLYING else 1 - applied


@jobs.handles("change", watched=True)
def carry_on(job: Job) -> jobs.Steps:
    while change := _next_step(job.learner, job.arguments["change_id"]):
        yield share_done(change), ""
        time.sleep(PAUSE_SECONDS)


@transaction.atomic
def _next_step(learner: Learner, change_id: int) -> Change | None:
    learner.lock()
    # Read afresh, since the learner may have asked to undo it since the last step.
    change = learner.changes.filter(pk=change_id, state__in=[State.APPLYING, State.UNDOING]).first()
    if change is None:
        return None
    more = _take_step(change, timezone.now())
    change.save()
    return change if more else None


@jobs.handles("forget-changes", every=timedelta(days=1))
def forget_changes(job: Job) -> None:
    for change in Change.objects.filter(made_at__lt=timezone.now() - KEEP):
        change.delete()
