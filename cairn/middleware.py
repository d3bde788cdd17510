import errno
import logging
from collections.abc import Callable

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from cairn.accounts.views import set_up

_TEXT_TYPES = ("text/", "application/json", "application/vnd.oai.openapi")
# As the system, SQLite and PostgreSQL say it.
_FULL_DISK = {"errno": errno.ENOSPC, "sqlite_errorname": "SQLITE_FULL", "sqlstate": "53100"}

logger = logging.getLogger(__name__)


class CompressTextMiddleware(GZipMiddleware):
    """Media and packages are packed already, and a part of a file must stay byte for byte."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.status_code == 200 and response.get("Content-Type", "").startswith(_TEXT_TYPES):
            return super().process_response(request, response)
        return response


class FullDiskMiddleware(MiddlewareMixin):
    """Says what is wrong. The study page keeps its answers, and sends them again later."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        cause = error.__cause__ if isinstance(error, DatabaseError) else error
        if not any(getattr(cause, name, None) == code for name, code in _FULL_DISK.items()):
            return None
        logger.error("The disk is full: %s", error)
        reason = _("The server's disk is full, so that was not saved. Please tell the admin.")
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": reason}, status=507)
        return HttpResponse(reason, status=507, content_type="text/plain; charset=utf-8")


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
