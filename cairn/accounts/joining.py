"""The three ways to get an account: first on a new site, by invitation, or by open sign-up."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.crypto import salted_hmac

from cairn.accounts.models import Invitation, Site


class JoiningClosed(Exception):
    pass


def set_up_code() -> str:
    """Printed by `cairn serve`: whoever can read it controls the machine."""
    return salted_hmac("cairn.set-up", "", algorithm="sha256").hexdigest()[:20]


@transaction.atomic
def create_first_admin(user: User) -> None:
    # Of two visitors who submit at once, the second waits here and then finds the first.
    Site.objects.select_for_update().get(pk=Site.current().pk)
    if User.objects.exists():
        raise JoiningClosed
    user.is_staff = user.is_superuser = True
    user.save()


def open_invitations(now: datetime) -> QuerySet[Invitation]:
    return Invitation.objects.filter(uses_left__gt=0, expires_at__gt=now)


def sign_up_is_open() -> bool:
    return Site.objects.filter(open_sign_up=True).exists()


def may_join(code: str | None, now: datetime) -> bool:
    return open_invitations(now).filter(code=code).exists() if code else sign_up_is_open()


@transaction.atomic
def create_learner(user: User, *, code: str | None, now: datetime) -> None:
    if code:
        allowed = bool(open_invitations(now).filter(code=code).update(uses_left=F("uses_left") - 1))
    else:
        allowed = sign_up_is_open()
    if not allowed:
        raise JoiningClosed
    user.save()
