"""Deleting an account with all that it owns."""

from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

from cairn.stored_files import stored_names
from flashcards import jobs
from flashcards.errors import Refused
from flashcards.models import Job, Learner

_ROWS_PER_STEP = 1000


@transaction.atomic
def close_account(user: User) -> None:
    """It stops working at once; a job then erases it in steps that nobody has to wait for."""
    others = User.objects.filter(is_active=True).exclude(pk=user.pk)
    if user.is_superuser and others.exists() and not others.filter(is_superuser=True).exists():
        raise Refused(_("You are the only admin. Make someone else an admin first."))
    user.is_active = False
    user.save(update_fields=["is_active"])
    jobs.enqueue("erase account", None, user_id=user.pk)


@jobs.handles("erase account")
def erase_account(job: Job) -> jobs.Steps:
    user = User.objects.filter(pk=job.arguments["user_id"], is_active=False).first()
    if user is None:
        return
    learner = user.learner
    large: list[QuerySet[Any]] = [
        learner.all_reviews.order_by("-time_ms"),
        learner.all_cards.all(),
        learner.all_notes.all(),
    ]
    for done, rows in enumerate(large):
        while ids := list(rows.values_list("pk", flat=True)[:_ROWS_PER_STEP]):
            rows.model._base_manager.filter(pk__in=ids).delete()
            yield done / len(large), _("Erasing")
    forget_failed_sign_ins(username=user.username.casefold())
    user.delete()


@receiver(post_delete, sender=Learner)
def erase_files_too(instance: Learner, **kwargs: Any) -> None:
    """By signal, so that deleting a user in Django's admin leaves nothing behind either."""
    jobs.enqueue("erase files", None, learner_id=instance.pk)


@jobs.handles("erase files")
def erase_files(job: Job) -> jobs.Steps:
    for count, name in enumerate(stored_names(str(job.arguments["learner_id"]))):
        default_storage.delete(name)
        if count % _ROWS_PER_STEP == 0:
            yield 0.5, _("Erasing")
