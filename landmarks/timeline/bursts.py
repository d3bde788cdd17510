"""A picture for each day's notes, chosen in the background, and from those one for any row."""

from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.bulk import chunks, numeric_columns, spread
from flashcards.memory.log import Ints
from flashcards.models import Job, Learner, MediaFile, Note
from flashcards.rendering.media import scan_html
from flashcards.search.sql import among
from landmarks.models import Burst
from landmarks.timeline import colours
from landmarks.timeline.scales import FIRST_DAY, LAST_DAY, Span, by_row

if TYPE_CHECKING:
    from PIL.Image import Image

JOB = "choose pictures"
MOST_COMPARED = 16
LARGEST_FILE_BYTES = 30 * 2**20
_DAYS_PER_STEP = 10


def pictures_for(learner: Learner, spans: list[Span], notes: list[int]) -> tuple[list[int], bool]:
    """Each row's burst (0 for none), and whether the worker has yet to look at some `notes`."""
    bursts = list(
        learner.bursts.filter(day__range=(spans[0].first, spans[-1].last), note__deletion=None)
        .order_by("day")
        .values_list("pk", "day", "notes", "pictures", "histograms")
    )
    edges = [span.first for span in spans] + [spans[-1].last + 1]
    days = np.array([burst[1] for burst in bursts], np.int64)
    rows = [[bursts[at] for at in row] for row in by_row(edges, days)]
    behind = [sum(burst[2] for burst in row) for row in rows] != notes
    if behind and not learner.jobs.filter(kind=JOB, state=Job.State.RUNNING).exists():
        jobs.enqueue(JOB, learner)
    return [_best([burst for burst in row if burst[3]]) for row in rows], behind


def _best(bursts: list[tuple[Any, ...]]) -> int:
    if not bursts:
        return 0
    ids, _days, _notes, pictures, packed = zip(*bursts, strict=True)
    both = np.frombuffer(b"".join(packed), np.float32).reshape(len(ids), 2, colours.BINS)
    mean = np.average(both[:, 1], axis=0, weights=pictures)
    return int(ids[colours.most_like(mean, both[:, 0])])


def thumbnail(media: MediaFile) -> bytes | None:
    image = _opened(media)
    return colours.as_jpeg(image) if image else None


@jobs.handles(JOB)
def choose_pictures(job: Job) -> jobs.Steps:
    learner = job.learner
    known = dict(learner.bursts.values_list("day", "signature"))
    days = list(_days_of_writing(learner))
    learner.bursts.filter(among("day", known.keys() - {day for day, *_rest in days})).delete()
    changed = [each for each in reversed(days) if known.get(each[0]) != each[2]]
    for done, some in enumerate(chunks(changed, _DAYS_PER_STEP)):
        bursts = [_burst(learner, *each) for each in some]
        with transaction.atomic():
            learner.bursts.filter(day__in=[burst.day for burst in bursts]).delete()
            Burst.objects.bulk_create(bursts)
        yield done * _DAYS_PER_STEP / len(changed), _("Choosing pictures")


@jobs.handles("renew pictures", every=timedelta(hours=12))
def renew_pictures(job: Job) -> None:
    """An edit leaves the count of notes as it was, so no page would notice it."""
    for learner in Learner.objects.filter(pk__in=Burst.objects.values("owner")):
        jobs.enqueue(JOB, learner)


def _days_of_writing(learner: Learner) -> Iterator[tuple[int, Ints, int]]:
    """Each day with its notes and their signature."""
    calendar = learner.calendar
    # Wide enough for any page, whose rows can reach years before its last day.
    reach = calendar.start_ms(FIRST_DAY - 30 * 366), calendar.start_ms(LAST_DAY + 366)
    notes = learner.notes.filter(created_ms__range=reach).order_by("created_ms", "pk")
    columns = numeric_columns(notes, "pk", "created_ms", "modified_ms")
    ids, created_ms, modified_ms = columns.astype(np.int64)
    days, starts = np.unique(calendar.days_of(created_ms), return_index=True)
    stops = [*starts[1:], len(ids)]
    for day, start, stop in zip(days.tolist(), starts, stops, strict=False):
        yield day, ids[start:stop], int((ids[start:stop] + modified_ms[start:stop]).sum())


def _burst(learner: Learner, day: int, note_ids: Ints, signature: int) -> Burst:
    burst = Burst(owner=learner, day=day, notes=len(note_ids), signature=signature)
    pictured = Note.objects.filter(among("pk", note_ids.tolist()), content__icontains="<img")
    pictured_ids = np.array(pictured.order_by("pk").values_list("pk", flat=True), np.int64)
    if not len(pictured_ids):
        return burst
    sample = Note.objects.filter(pk__in=spread(pictured_ids.tolist(), MOST_COMPARED)).order_by(
        "-pk"
    )
    notes_by_name = {
        name: pk
        for pk, content in sample.values_list("pk", "content")
        for name in scan_html(content).names[:4]
    }
    files = learner.media.filter(name__in=notes_by_name).order_by("name")
    seen = [(media, colours.histogram(image)) for media in files if (image := _opened(media))]
    if seen:
        histograms = np.array([histogram for _media, histogram in seen])
        mean = histograms.mean(axis=0)
        burst.media, own = seen[colours.most_like(mean, histograms)]
        burst.note_id, burst.pictures = notes_by_name[burst.media.name], len(pictured_ids)
        burst.histograms = own.tobytes() + mean.tobytes()
    return burst


def _opened(media: MediaFile) -> Image | None:
    if media.size > LARGEST_FILE_BYTES:
        return None
    try:
        with default_storage.open(media.storage_path) as file:
            return colours.small_copy(file)
    except FileNotFoundError:
        return None
