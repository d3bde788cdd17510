"""The study page, and the one address through which it sends changes and gets cards."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.memory import Grade
from flashcards.models import Flag, Learner
from flashcards.panels import panel_urls
from flashcards.study.device_clock import DeviceMs
from flashcards.study.outbox import LONGEST_JOTTING, apply_changes
from flashcards.study.packs import scope_of, sitting_pack, stock_pack
from flashcards.study.planning import settled_version
from flashcards.study.turns import in_turn
from flashcards.views.http import LearnerRequest
from flashcards.views.study_assets import study_modules

MOST_CHANGES = 100
_GRADES = {
    Grade.AGAIN: _("Again"),
    Grade.HARD: _("Hard"),
    Grade.GOOD: _("Good"),
    Grade.EASY: _("Easy"),
}
# A page that the device keeps would repeat a message at every opening, so it shows none.
KEPT_PAGE = {"messages": (), "longest_jotting": LONGEST_JOTTING}


class Want(msgspec.Struct):
    stock: bool = False
    query: dict[str, str] = {}
    began_ms: DeviceMs | None = None
    more: bool = False
    have: frozenset[str] = frozenset()
    # The `version` of a pack that will do for a while yet, unless the plan has changed.
    keep: str = ""


class Exchange(msgspec.Struct):
    owner: str
    device_ms: DeviceMs
    changes: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MOST_CHANGES)]
    want: Want | None = None


@require_safe
def study(request: LearnerRequest) -> HttpResponse:
    try:
        scope_of(request.learner, {"deck": request.GET.get("deck", "")}, timezone.now())
    except Refused:
        raise Http404 from None
    offered = _GRADES if request.learner.grade_buttons == 4 else (Grade.AGAIN, Grade.GOOD)
    context = {
        "grades": [(int(grade), _GRADES[grade]) for grade in offered],
        "flags": Flag.choices[1:],
        "panel_urls": panel_urls("answer", 0),
        "modules": study_modules(),
    }
    return render(request, "study/study.html", context | KEPT_PAGE)


@require_POST
def sync(request: LearnerRequest) -> HttpResponse:
    try:
        exchange = msgspec.json.decode(request.body, type=Exchange)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    learner, now = request.learner, timezone.now()
    if exchange.owner != learner.device_key:
        # A tab left open by one learner, after another has signed in.
        return redirect(settings.LOGIN_URL)
    with in_turn():
        refused = apply_changes(
            learner=learner, sent=exchange.changes, device_now_ms=exchange.device_ms, now=now
        )
    reply = {"now_ms": to_ms(now), "refused": refused, "pack": _pack(learner, exchange.want, now)}
    return HttpResponse(msgspec.json.encode(reply), content_type="application/json")


def _pack(learner: Learner, want: Want | None, now: datetime) -> dict[str, Any] | None:
    if want is None:
        return None
    if want.stock:
        return stock_pack(learner=learner, have=want.have, now=now)
    version = settled_version(learner)
    if version and want.keep == version:
        return {"kept": True}
    with in_turn():
        return {"version": version} | sitting_pack(
            learner=learner,
            query=want.query,
            began_ms=want.began_ms,
            more=want.more,
            have=want.have,
            now=now,
        )


urlpatterns = [path("study/", study, name="study"), path("study/sync/", sync, name="study-sync")]
