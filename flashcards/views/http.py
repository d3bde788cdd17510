from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.middleware import HtmxDetails

from flashcards.errors import Refused
from flashcards.models import Learner


class LearnerRequest(HttpRequest):
    user: User
    learner: Learner
    htmx: HtmxDetails


class LearnerMiddleware:
    """Gives views the learner, their time zone, and a default way to show a refusal."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: LearnerRequest) -> HttpResponseBase:
        zone = None
        if request.user.is_authenticated:
            request.learner = request.user.learner
            zone = request.learner.calendar.zone
        with timezone.override(zone):
            response = self.get_response(request)
        if "Cache-Control" not in response:
            # The back button must not show one learner's pages to the next.
            patch_cache_control(response, no_store=True)
        return response

    def process_exception(self, request: LearnerRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        if request.htmx:
            return HttpResponse(str(error), status=409, content_type="text/plain; charset=utf-8")
        if request.method != "POST":
            return render(request, "refused.html", {"reason": str(error)}, status=409)
        messages.error(request, str(error))
        return redirect_back(request)


def redirect_back(request: HttpRequest) -> HttpResponse:
    origin = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(origin, {request.get_host()})
    return redirect(origin if is_ours else "home")
