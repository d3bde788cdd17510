"""Uploads and finished exports, in storage so that any worker can reach them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.exchange.cleaning import clean_text
from flashcards.models import Job, Learner, Parcel

KEEP = timedelta(days=1)
MOST_PARCELS = 20


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        yield Path(folder)


def store_parcel(*, learner: Learner, name: str, file: File[bytes]) -> Parcel:
    discard(learner.parcels.order_by("-pk")[MOST_PARCELS - 1 :])
    path = default_storage.save(f"{learner.pk}/parcels/{uuid4().hex}", file)
    return Parcel.objects.create(owner=learner, name=clean_text(name)[:200], storage_path=path)


def find_parcel(learner: Learner, parcel_id: int) -> Parcel:
    parcel = learner.parcels.filter(pk=parcel_id).first()
    if parcel is None:
        raise Refused(_("That file is no longer kept here. Please start again."))
    return parcel


@contextmanager
def local_copy(parcel: Parcel) -> Iterator[Path]:
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(parcel.storage_path))
        return
    with scratch_folder() as folder:
        with (
            default_storage.open(parcel.storage_path) as stored,
            (folder / "copy").open("wb") as copy,
        ):
            shutil.copyfileobj(stored, copy)
        yield folder / "copy"


def discard(parcels: QuerySet[Parcel]) -> None:
    for parcel in parcels:
        default_storage.delete(parcel.storage_path)
        parcel.delete()


@jobs.handles("discard_parcels", every=timedelta(hours=1))
def discard_old_parcels(job: Job) -> None:
    discard(Parcel.objects.filter(created_at__lt=timezone.now() - KEEP))
