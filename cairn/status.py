"""How the site is doing: an endpoint for machines, and a page for admins."""

import re
import shutil
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, permission_required
from django.db import DatabaseError, connection
from django.db.models import Count, Max, Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from cairn.backups import automatic
from flashcards import jobs
from flashcards.models import Job

# A job that has waited this long means that no worker is taking any.
WORKER_OVERDUE = timedelta(minutes=5)


def _worker_is_behind(now: datetime) -> bool:
    waiting = Job.objects.filter(state=Job.State.WAITING)
    oldest = waiting.aggregate(since=Min("run_after"))["since"]
    return oldest is not None and now - oldest > WORKER_OVERDUE


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Study goes on without a worker, so only the database decides the status."""
    try:
        behind = _worker_is_behind(timezone.now())
    except DatabaseError:
        return JsonResponse({"database": "down"}, status=503)
    return JsonResponse({"database": "ok", "worker": "behind" if behind else "ok"})


@permission_required("flashcards.view_job", raise_exception=True)
@require_safe
def status(request: HttpRequest) -> HttpResponse:
    def count(state: str) -> Count:
        return Count("pk", filter=Q(state=state))

    kinds = Job.objects.values("kind").annotate(
        waiting=count(Job.State.WAITING),
        running=count(Job.State.RUNNING),
        last_done=Max("finished_at", filter=Q(state=Job.State.DONE)),
    )
    rows: list[dict[str, Any]] = [{**row} for row in kinds.order_by("kind")]
    by_kind = {row["kind"]: row for row in rows}
    trained = jobs.models_trained().items()
    failed = Job.objects.filter(state=Job.State.FAILED).select_related("owner__user")
    context = {
        "models": [{**by_kind.get(kind, {"waiting": 0}), "name": name} for kind, name in trained],
        "kinds": [{**row, "name": re.sub("[-_]", " ", row["kind"])} for row in rows],
        "waiting": sum(row["waiting"] for row in rows),
        "running": sum(row["running"] for row in rows),
        "failed": failed.defer("arguments", "result").order_by("-finished_at")[:20],
        "behind": _worker_is_behind(timezone.now()),
        "database": connection.display_name,
        "uses_redis": bool(settings.REDIS_URL),
        "disk_free": shutil.disk_usage(settings.DATA_DIR).free,
        "backs_up": automatic.is_on(),
        "backups": automatic.kept_backups(),
        "backup_dir": settings.BACKUP_DIR,
    }
    return render(request, "status.html", context)


@permission_required("flashcards.change_job", raise_exception=True)
@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    if jobs.retry(Job.objects.filter(pk=job_id), timezone.now()):
        messages.success(request, _("The job will run again."))
    return redirect("status")


urlpatterns = [
    path("health/", health, name="health"),
    path("status/", status, name="status"),
    path("status/jobs/<int:job_id>/retry/", retry, name="retry-job"),
]
