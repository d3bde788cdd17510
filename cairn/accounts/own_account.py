"""A learner's e-mail address, a forgotten password, and leaving for good."""

from datetime import timedelta
from typing import Any
from urllib.parse import urljoin

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import authenticate, logout
from django.contrib.auth import views as auth_views
from django.contrib.auth.tokens import default_token_generator
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from cairn.accounts.leaving import close_account
from flashcards import jobs
from flashcards.models import Job
from flashcards.views.http import LearnerRequest

RESET_MAIL_PAUSE = timedelta(minutes=10)


class ConfirmedForm(forms.Form):
    """Asks for the password, since a borrowed phone is often signed in."""

    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: LearnerRequest, **options: Any) -> None:
        super().__init__(request.POST or None, **options)
        self.request = request

    def clean_password(self) -> None:
        name, password = self.request.user.username, self.cleaned_data["password"]
        if not authenticate(self.request, username=name, password=password):
            raise forms.ValidationError(_("That is not your password."))


class EmailForm(ConfirmedForm):
    email = forms.EmailField(label=_("E-mail address"), required=False, max_length=254)
    field_order = ["email"]


@require_http_methods(["GET", "POST"])
def email(request: LearnerRequest) -> HttpResponse:
    form = EmailForm(request, initial={"email": request.user.email})
    if not form.is_valid():
        context = {"form": form, "sends_mail": settings.SENDS_MAIL}
        return render(request, "accounts/email.html", context)
    request.user.email = form.cleaned_data["email"]
    request.user.save(update_fields=["email"])
    messages.success(request, _("Address saved."))
    return redirect("settings")


@require_http_methods(["GET", "POST"])
def delete(request: LearnerRequest) -> HttpResponse:
    form = ConfirmedForm(request)
    if not form.is_valid():
        return render(request, "accounts/delete.html", {"form": form})
    close_account(request.user)
    logout(request)
    messages.success(request, _("Your account is closed, and its data is being erased."))
    response = redirect("login")
    response["Clear-Site-Data"] = '"cache", "storage"'
    return response


class AskForReset(auth_views.PasswordResetView):
    template_name = "accounts/forgotten.html"
    extra_context = {"sends_mail": settings.SENDS_MAIL}

    def form_valid(self, form: Any) -> HttpResponse:
        # In a job, so that neither the wait nor a mail fault tells a stranger who has an account.
        for user in form.get_users(form.cleaned_data["email"]) if settings.SENDS_MAIL else []:
            recent = user.learner.jobs.filter(created_at__gt=timezone.now() - RESET_MAIL_PAUSE)
            if not recent.filter(kind="reset mail").exists():
                site = settings.PUBLIC_URL or self.request.build_absolute_uri("/")
                jobs.enqueue("reset mail", user.learner, site=site)
        messages.success(self.request, _("If an account has that address, a link is on its way."))
        return redirect("login")


@jobs.handles("reset mail")
def send_reset_mail(job: Job) -> None:
    user = job.learner.user
    secret = [
        urlsafe_base64_encode(str(user.pk).encode()),
        default_token_generator.make_token(user),
    ]
    link = urljoin(job.arguments["site"], reverse("reset-password", args=secret))
    body = _(
        "Open this link to choose a new password for %(name)s:\n\n%(link)s\n\n"
        "If you did not ask for it, nothing needs doing."
    )
    user.email_user(str(_("Your Cairn password")), body % {"name": user.username, "link": link})


class ResetPassword(SuccessMessageMixin, auth_views.PasswordResetConfirmView):  # type: ignore[type-arg]
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("login")
    success_message = _("Password changed. Sign in with the new one.")
