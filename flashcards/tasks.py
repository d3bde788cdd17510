from celery import shared_task
from django.utils import timezone

from flashcards import jobs


@shared_task
def dispatch() -> None:
    for job_id, kind in jobs.lease_ready(timezone.now()).items():
        queue = "long" if jobs.is_long(kind) else "short"
        # By then the job has been sent again, and a backlog would fill the queue with copies.
        run_job.apply_async((job_id, kind), queue=queue, expires=jobs.LEASE.total_seconds())


@shared_task
def chores() -> None:
    jobs.enqueue_chores(timezone.now())


@shared_task
def run_job(job_id: int, kind: str) -> None:
    jobs.run_in_turn(job_id, kind)
