from celery import shared_task
from django.utils import timezone

from flashcards import jobs


@shared_task
def dispatch() -> None:
    for job_id, kind in jobs.lease_ready(timezone.now()).items():
        run_job.apply_async((job_id,), queue="long" if jobs.is_long(kind) else "short")


@shared_task
def chores() -> None:
    jobs.enqueue_chores(timezone.now())


@shared_task
def run_job(job_id: int) -> None:
    jobs.run(job_id, between_steps=lambda *_: jobs.run_waiting(short_only=True))
