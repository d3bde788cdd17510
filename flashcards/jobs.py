"""Background work that survives a crash: a request writes a row, and a worker runs it.

A handler takes its `Job`, must be safe to run again from the start, and returns a JSON result or
nothing. It raises `Refused` to fail for good with a message for the learner. Long work is a
generator that yields `(share done, message)` outside any transaction; between its steps the worker
runs the more pressing jobs that are waiting.
"""

import inspect
import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import Job, Learner

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 3
RETRY_PAUSE = timedelta(seconds=10)
KEEP_FINISHED = timedelta(days=30)
_MOST_LEASED = 500
# For others between two steps of a long job, so that a backlog cannot hold it up for good.
_PAUSE_SECONDS = 0.5

type Steps = Generator[tuple[float, str], None, Any]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Kind:
    handler: Callable[[Job], Any]
    every: timedelta | None
    watched: bool
    trains: str


_kinds: dict[str, _Kind] = {}


def handles[Handler: Callable[[Job], Any]](
    kind: str, *, every: timedelta | None = None, watched: bool = False, trains: str = ""
) -> Callable[[Handler], Handler]:
    """Register a handler. With `every`, it is a chore that runs by itself, with no owner.

    A `watched` job has a learner looking at its progress, so long work of other kinds makes way.
    `trains` names a model whose age the status page shows.
    """

    def register(handler: Handler) -> Handler:
        _kinds[kind] = _Kind(handler, every, watched, trains)
        return handler

    return register


def enqueue(kind: str, owner: Learner | None, **arguments: Any) -> Job:
    """Ask for a job, unless the same one is waiting already. Commits with the caller's work."""
    waiting = Job.objects.filter(state=Job.State.WAITING, kind=kind, owner=owner)
    if connection.in_atomic_block:
        # Or else a worker could take that one now, and miss what the caller has yet to commit.
        waiting = waiting.select_for_update(skip_locked=True)
    same = next((job for job in waiting if job.arguments == arguments), None)
    return same or Job.objects.create(kind=kind, owner=owner, arguments=arguments)


def let_gather(job: Job, wait: timedelta) -> None:
    """Hold costly work back until this long after it was first asked for, to do it once."""
    Job.objects.filter(pk=job.pk).update(run_after=job.created_at + wait)


def retry(chosen: QuerySet[Job], now: datetime) -> int:
    """Give those that have failed a fresh start, and say how many they were."""
    fresh = {"attempts": 0, "progress": 0, "message": "", "finished_at": None}
    failed = chosen.filter(state=Job.State.FAILED)
    return failed.update(state=Job.State.WAITING, run_after=now, leased_until=now, **fresh)


def enqueue_chores(now: datetime) -> None:
    Job.objects.filter(finished_at__lt=now - KEEP_FINISHED).delete()
    for name, kind in _kinds.items():
        recent = Job.objects.filter(owner=None, kind=name)
        if kind.every and not recent.filter(created_at__gt=now - kind.every).exists():
            enqueue(name, None)


def _runnable(now: datetime) -> QuerySet[Job]:
    abandoned = Q(state=Job.State.RUNNING, leased_until__lt=now)
    return Job.objects.filter(Q(state=Job.State.WAITING, run_after__lte=now) | abandoned)


def lease_ready(now: datetime) -> dict[int, str]:
    """The kind of each job that needs a task sent. If its message is lost, the lease runs out."""
    ready = _runnable(now).filter(leased_until__lte=now)
    kinds = dict(ready.order_by("pk").values_list("pk", "kind")[:_MOST_LEASED])
    if kinds:
        ready.filter(pk__in=kinds).update(state=Job.State.WAITING, leased_until=now + LEASE)
    return kinds


def models_trained() -> dict[str, str]:
    return {name: _(kind.trains) for name, kind in _kinds.items() if kind.trains}


def is_long(kind: str) -> bool:
    return kind in _kinds and inspect.isgeneratorfunction(_kinds[kind].handler)


def run_waiting(*, owner: Learner | None = None) -> None:
    """Run ready jobs here and now, and those that they ask for, until none can be claimed."""
    scope = Q(kind__in=list(_kinds)) & (Q(owner=owner) if owner else Q())
    while any(run(job_id) for job_id in _ready_ids(scope)):
        pass


def run_in_turn(job_id: int, kind: str) -> None:
    """A worker's way to run a job: a long one lets watched and short jobs go first."""
    if not is_long(kind):
        run(job_id)
        return
    watched = [name for name, other in _kinds.items() if other.watched]
    short = [name for name in _kinds if not is_long(name)]

    def make_way(*_step: object) -> None:
        if kind not in watched:
            for other_id, other_kind in _ready(Q(kind__in=watched)).values_list("pk", "kind"):
                run_in_turn(other_id, other_kind)
        until = time.monotonic() + _PAUSE_SECONDS
        for other_id in _ready_ids(Q(kind__in=short)):
            if run(other_id) and time.monotonic() > until:
                break

    run(job_id, between_steps=make_way)


def _ready(scope: Q) -> QuerySet[Job]:
    now = timezone.now()
    # A lease longer than a task's is held by a command that runs the job itself.
    return _runnable(now).filter(scope, leased_until__lte=now + LEASE).order_by("pk")


def _ready_ids(scope: Q) -> list[int]:
    return list(_ready(scope).values_list("pk", flat=True))


def run(job_id: int, *, between_steps: Callable[[float, str], None] | None = None) -> bool:
    """Run one job to its end. False if it is taken, finished, or must wait its turn."""
    if not _claim(job_id):
        return False
    job = Job.objects.select_related("owner").get(pk=job_id)
    # A run that lost its lease must not write over the run that took its place.
    row = Job.objects.filter(pk=job_id, attempts=job.attempts)
    started = time.monotonic()
    try:
        if job.attempts > MOST_ATTEMPTS:
            raise Refused(_("This was interrupted too many times, and has been given up."))
        with _lease_kept(row):
            result = _kinds[job.kind].handler(job)
            if isinstance(result, Generator):
                result = _run_steps(result, row, between_steps)
    except Refused as refusal:
        row.update(state=Job.State.FAILED, message=str(refusal), finished_at=timezone.now())
    except Exception:
        logger.exception("Job %s failed", job)
        _retry_or_fail(job, row)
    else:
        logger.info("Job %s for %s took %.1f s", job, job.owner_id, time.monotonic() - started)
        row.update(
            state=Job.State.DONE, progress=1, message="", result=result, finished_at=timezone.now()
        )
    return True


def _claim(job_id: int) -> bool:
    now = timezone.now()
    job = _runnable(now).filter(pk=job_id)
    try:
        with transaction.atomic():
            started = {"state": Job.State.RUNNING, "leased_until": now + LEASE}
            return bool(job.update(attempts=F("attempts") + 1, **started))
    except IntegrityError:
        # Another job of this kind is running for this learner; offer this one again soon.
        job.update(leased_until=now)
        return False


def _run_steps(
    steps: Steps, row: QuerySet[Job], between_steps: Callable[[float, str], None] | None
) -> Any:
    while True:
        try:
            progress, message = next(steps)
        except StopIteration as end:
            return end.value
        if not row.update(progress=progress, message=message):
            steps.close()
            return None
        if between_steps:
            between_steps(progress, message)


def _retry_or_fail(job: Job, row: QuerySet[Job]) -> None:
    now = timezone.now()
    if job.attempts < MOST_ATTEMPTS:
        row.update(state=Job.State.WAITING, run_after=now + RETRY_PAUSE, leased_until=now)
    else:
        message = _("Something went wrong on the server. The details are in its log.")
        row.update(state=Job.State.FAILED, message=message, finished_at=now)


@contextmanager
def _lease_kept(row: QuerySet[Job]) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE.total_seconds() / 4):
            # A busy database only delays this renewal; the next one may still be in time.
            with suppress(DatabaseError):
                row.filter(state=Job.State.RUNNING).update(leased_until=timezone.now() + LEASE)
        connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
