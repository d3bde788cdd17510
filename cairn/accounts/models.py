import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

INVITATION_LIFETIME = timedelta(days=14)


class Site(models.Model):
    """The one row of site-wide choices; it is made along with the first admin."""

    open_sign_up = models.BooleanField(
        _("anyone can sign up"),
        default=False,
        help_text=_("When this is off, people join by invitation only."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("sign-up")

    def __str__(self) -> str:
        return str(_("Sign-up"))

    @classmethod
    def current(cls) -> Site:
        return cls.objects.get_or_create(pk=1)[0]


def new_code() -> str:
    return secrets.token_urlsafe(18)


def new_expiry() -> datetime:
    return timezone.now() + INVITATION_LIFETIME


class Invitation(models.Model):
    code = models.CharField(max_length=32, unique=True, default=new_code, editable=False)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField(default=new_expiry)
    uses_left = models.PositiveIntegerField(default=1)

    def __str__(self) -> str:
        return f"Invitation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.code])
