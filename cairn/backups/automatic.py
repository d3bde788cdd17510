"""On SQLite, a backup each day and before each upgrade. The oldest make way."""

import shutil
from collections import deque
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.models.signals import pre_migrate
from django.dispatch import receiver
from django.utils import timezone

from cairn.backups.folders import back_up
from flashcards import jobs
from flashcards.bulk import chunks
from flashcards.models import Job


def kept_backups(reason: str = "*") -> list[Path]:
    """Newest first."""
    return sorted(settings.BACKUP_DIR.glob(f"[0-9]*-{reason}"), reverse=True)


def is_on() -> bool:
    return connection.vendor == "sqlite" and settings.BACKUPS_KEPT > 0


def rotating_backup(reason: str, *, spare: Path | None = None) -> Iterator[str]:
    yield from back_up(settings.BACKUP_DIR / f"{timezone.now():%Y%m%dT%H%M%S.%f}-{reason}")
    for old in kept_backups(reason)[max(1, settings.BACKUPS_KEPT) :]:
        if not (spare and old.resolve() == spare.resolve()):
            shutil.rmtree(old)


@jobs.handles("back up", every=timedelta(days=1))
def back_up_daily(job: Job) -> jobs.Steps:
    if is_on() and User.objects.exists():
        for _files in chunks(rotating_backup("daily"), 500):
            yield 0.5, "Copying files"


@receiver(pre_migrate)
def back_up_before_upgrade(sender: AppConfig, plan: list[Any], **kwargs: Any) -> None:
    upgrading = sender.label == "flashcards" and plan and is_on()
    if upgrading and "flashcards_learner" in connection.introspection.table_names():
        deque(rotating_backup("upgrade"), maxlen=0)
