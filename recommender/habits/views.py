from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from flashcards.panels import add_panel
from flashcards.views.http import LearnerRequest
from recommender.habits import history
from recommender.habits.commands import LONGEST_QUERY, Command, completions

add_panel("status", "habits-status")


def _completions(request: LearnerRequest) -> list[Command]:
    typed = request.GET.get("command", "")[:LONGEST_QUERY]
    return completions(learner=request.learner, typed=typed)


@require_safe
def options(request: LearnerRequest) -> HttpResponse:
    return render(request, "habits/palette.html#options", {"commands": _completions(request)})


@require_safe
def go(request: LearnerRequest) -> HttpResponse:
    """For an Enter that comes before the list has caught up with the typing."""
    return redirect(_completions(request)[0].url)


@require_safe
def habits(request: LearnerRequest) -> HttpResponse:
    remembered = history.ipam_of(request.learner).counts
    likely = completions(learner=request.learner, count=5)
    context = {
        "remembered": bool(remembered),
        "likely": [command for command in likely if command.action in remembered],
        "rates": history.hit_rates(request.learner),
    }
    return render(request, "habits/page.html", context)


@require_POST
def clear(request: LearnerRequest) -> HttpResponse:
    history.clear_history(learner=request.learner)
    messages.success(request, _("Your history has been cleared."))
    return redirect("habits")


@require_POST
def switch(request: LearnerRequest, on: bool) -> HttpResponse:
    history.switch_history(learner=request.learner, on=on)
    return redirect("habits")


@permission_required("flashcards.view_job", raise_exception=True)
@require_safe
def status(request: LearnerRequest) -> HttpResponse:
    return render(request, "habits/status.html", {"rates": history.hit_rates()})


urlpatterns = [
    path("palette/", go, name="palette"),
    path("palette/options/", options, name="palette-options"),
    path("settings/habits/", habits, name="habits"),
    path("settings/habits/clear/", clear, name="clear-habits"),
    path("settings/habits/on/", switch, {"on": True}, name="habits-on"),
    path("settings/habits/off/", switch, {"on": False}, name="habits-off"),
    path("status/habits/", status, name="habits-status"),
]
