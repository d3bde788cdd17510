"""Importing a file, as a job so that a learner has one import at a time and a crash loses none."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.exchange import limits
from flashcards.exchange.problems import UnreadableFile
from flashcards.models import Job, Learner, OpenBatch, Parcel
from flashcards.study.changes import collection_changed
from flashcards.transfer import parcels
from flashcards.transfer.batch import sweep
from flashcards.transfer.options import Options
from flashcards.transfer.pacing import tuned_for_bulk
from flashcards.transfer.readers import TABLE, Incoming, reader_for

IMPORT = "import"
POLL_SECONDS = 0.5

type Source = Callable[[Job], jobs.Steps]
_sources: dict[str, Source] = {}


def imports_from(argument: str) -> Callable[[Source], Source]:
    """Run the "import" jobs that have this argument and no file, so that they take their turn."""

    def register(source: Source) -> Source:
        _sources[argument] = source
        return source

    return register


def file_transfers(learner: Learner) -> QuerySet[Job]:
    return learner.jobs.exclude(arguments__has_any_keys=list(_sources))


@contextmanager
def refusing_bad_files() -> Iterator[None]:
    try:
        yield
    except UnreadableFile as problem:
        values = {key: _(str(v)) if key == "what" else v for key, v in problem.values.items()}
        raise Refused(_(problem.template) % values) from problem


def receive(*, learner: Learner, file: File[bytes]) -> tuple[Parcel, bool]:
    """Keep an upload, and say whether it is a table, whose columns want checking."""
    if file.size > limits.UPLOAD_BYTES:
        raise Refused(_("A file can be at most %d GB.") % (limits.UPLOAD_BYTES // limits.GB))
    parcel = parcels.store_parcel(learner=learner, name=file.name or "", file=file)
    try:
        with parcels.local_copy(parcel) as path, refusing_bad_files():
            return parcel, reader_for(Incoming(path, parcel.name)) is TABLE
    except Refused:
        parcels.discard(learner.parcels.filter(pk=parcel.pk))
        raise


def start_import(*, parcel: Parcel, options: Options) -> Job:
    return jobs.enqueue(
        IMPORT, parcel.owner, parcel=parcel.pk, name=parcel.name, options=asdict(options)
    )


def import_now(
    *,
    learner: Learner,
    path: Path,
    options: Options | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> Job:
    """Import a file on this machine, in this process, after any import that is under way."""
    arguments = {
        "path": str(path.resolve()),
        "name": path.name,
        "options": asdict(options or Options()),
    }
    # Leased from the start, so that a worker elsewhere leaves it to this process.
    lease = timezone.now() + timedelta(days=1)
    job = Job.objects.create(owner=learner, kind=IMPORT, arguments=arguments, leased_until=lease)
    try:
        while not job.finished:
            ahead = learner.jobs.filter(kind=IMPORT, state=Job.State.RUNNING).first()
            if not jobs.run((ahead or job).pk, between_steps=progress):
                time.sleep(POLL_SECONDS)
            job.refresh_from_db()
    except KeyboardInterrupt:
        job.delete()
        raise
    learner.refresh_from_db()
    return job


@transaction.atomic
def accept_proposed_minutes(job: Job) -> None:
    if minutes := (job.result or {}).get("proposed_minutes"):
        job.learner.minutes_per_day, job.learner.weekday_minutes = minutes, []
        job.learner.save(update_fields=["minutes_per_day", "weekday_minutes"])
        collection_changed(job.learner)


@jobs.handles(IMPORT, watched=True)
def run_import(job: Job) -> jobs.Steps:
    for argument in _sources.keys() & job.arguments.keys():
        with tuned_for_bulk():
            return (yield from _sources[argument](job))
    options = Options(**job.arguments["options"])
    yield 0.02, _("Reading the file")
    with _file_of(job) as path, refusing_bad_files(), tuned_for_bulk():
        file = Incoming(path, job.arguments["name"])
        report = yield from reader_for(file).run(job.learner, file, options, timezone.now())
    parcels.discard(job.learner.parcels.filter(pk=job.arguments.get("parcel")))
    return report.as_json()


@contextmanager
def _file_of(job: Job) -> Iterator[Path]:
    if "parcel" in job.arguments:
        with parcels.local_copy(parcels.find_parcel(job.learner, job.arguments["parcel"])) as path:
            yield path
    elif (path := Path(job.arguments["path"])).is_file():
        yield path
    else:
        raise Refused(_("There is no file at %s.") % path)


@jobs.handles("sweep_imports", every=timedelta(hours=1))
def sweep_abandoned_imports(job: Job) -> None:
    """What an import left that crashed so often that it was given up."""
    unfinished = Job.objects.filter(kind=IMPORT, finished_at=None).values("owner")
    for mark in OpenBatch.objects.exclude(owner__in=unfinished).select_related("owner"):
        sweep(mark)
