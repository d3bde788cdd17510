from collections.abc import Callable

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from cairn.accounts.views import set_up

_TEXT_TYPES = ("text/", "application/json", "application/vnd.oai.openapi")


class CompressTextMiddleware(GZipMiddleware):
    """Media and packages are packed already, and a part of a file must stay byte for byte."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.status_code == 200 and response.get("Content-Type", "").startswith(_TEXT_TYPES):
            return super().process_response(request, response)
        return response


class SignInMiddleware(LoginRequiredMiddleware):
    """Every page needs a learner unless it says otherwise."""

    def handle_no_permission(  # type: ignore[override]
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseBase:
        if request.path == reverse("home") and not User.objects.exists():
            # This stands in for the view, after the CSRF middleware has passed the request.
            return set_up(request)
        if request.headers.get("HX-Request"):
            # A redirect would swap the sign-in page into a corner of the old one.
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)
