from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from rest_framework.authtoken.models import Token

from cairn.accounts import joining
from cairn.accounts.forms import JoinForm, PasswordChangeForm
from flashcards.views.http import LearnerRequest

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via")


def set_up(request: HttpRequest) -> HttpResponse:
    has_code = constant_time_compare(request.GET.get("code", ""), joining.set_up_code())
    if not (has_code or _is_on_this_machine(request)):
        return render(request, "accounts/not_set_up.html", status=403)
    return _account_form(request, joining.create_first_admin, first=True)


def _is_on_this_machine(request: HttpRequest) -> bool:
    # Behind a proxy every stranger arrives from loopback.
    proxied = settings.PUBLIC_URL or any(name in request.headers for name in _PROXY_HEADERS)
    return (
        not proxied
        and ip_address(request.META["REMOTE_ADDR"]).is_loopback
        and split_domain_port(request.get_host())[0] in settings.LOOPBACK_HOSTS
    )


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, code: str | None = None) -> HttpResponse:
    now = timezone.now()
    if not joining.may_join(code, now):
        return render(request, "accounts/closed.html", {"invited": bool(code)}, status=403)
    return _account_form(request, lambda user: joining.create_learner(user, code=code, now=now))


def _account_form(
    request: HttpRequest, create: Callable[[User], None], *, first: bool = False
) -> HttpResponse:
    form = JoinForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "first": first})
    user = form.save(commit=False)
    try:
        create(user)
    except joining.JoiningClosed:
        return render(request, "accounts/closed.html", status=403)
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])
    return redirect("home")


class SignIn(auth_views.LoginView):
    template_name = "accounts/login.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request) if User.objects.exists() else redirect("home")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            sign_up_is_open=joining.sign_up_is_open(), sends_mail=settings.SENDS_MAIL, **kwargs
        )


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    form_class = PasswordChangeForm
    success_url = reverse_lazy("settings")
    success_message = gettext_lazy("Password changed. Your other devices are signed out.")


@never_cache
@require_http_methods(["GET", "POST"])
def api_token(request: LearnerRequest) -> HttpResponseBase:
    tokens = Token.objects.filter(user=request.user)
    fresh = None
    if request.method == "POST":
        tokens.delete()
        if "revoke" in request.POST:
            messages.success(request, _("The token no longer works."))
            return redirect("api-token")
        fresh = Token.objects.create(user=request.user)
    return render(request, "accounts/token.html", {"token": tokens.first(), "fresh": fresh})
