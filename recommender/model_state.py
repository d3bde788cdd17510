"""Whether the embedding model can be had, as the worker last found it."""

from datetime import datetime

from django.conf import settings
from django.db.models import QuerySet

from flashcards.jobs import KEEP_FINISHED
from flashcards.models import Job

FETCH_MODEL = "fetch-model"


def _tries() -> QuerySet[Job]:
    tries = Job.objects.filter(kind=FETCH_MODEL, arguments__model=settings.EMBEDDING_MODEL)
    return tries.order_by("pk") if settings.EMBEDDING_MODEL else tries.none()


def _outcome() -> str | None:
    return _tries().exclude(finished_at=None).values_list("state", flat=True).last()


def last_fetch() -> Job | None:
    return _tries().last()


def model_works() -> bool:
    return _outcome() == Job.State.DONE


def model_failed() -> bool:
    return _outcome() == Job.State.FAILED


def needs_fetching(now: datetime) -> bool:
    """Also well before the job that found it working is swept away."""
    lately = _tries().filter(state=Job.State.DONE, finished_at__gt=now - KEEP_FINISHED / 2)
    return bool(settings.EMBEDDING_MODEL) and not lately.exists()
