from functools import partial
from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from flashcards.errors import Refused
from flashcards.models import Learner
from flashcards.search import SearchError
from flashcards.views.http import LearnerRequest
from landmarks.timeline.backbone import MOST_DETAIL, USUAL_DETAIL
from landmarks.timeline.browser import timeline_of
from landmarks.timeline.bursts import thumbnail
from landmarks.timeline.drawing import Address, drawn_rows, overview_of
from landmarks.timeline.scales import Scale

SCALES = {
    Scale.YEARS: _("Years"),
    Scale.MONTHS: _("Months"),
    Scale.WEEKS: _("Weeks"),
    Scale.DAYS: _("Days"),
}


class TimelineForm(forms.Form):
    scale = forms.TypedChoiceField(choices=SCALES, coerce=Scale, required=False, empty_value=None)
    until = forms.DateField(required=False)
    detail = forms.IntegerField(min_value=0, max_value=MOST_DETAIL, required=False)
    q = forms.CharField(required=False)


@require_safe
def timeline(request: LearnerRequest) -> HttpResponse:
    form = TimelineForm(request.GET)
    if not form.is_valid():
        raise Refused(_("That address names no part of the timeline."))
    asked, learner = form.cleaned_data, request.learner
    search = asked["q"]
    context: dict[str, Any] = {"q": search, "tab_path": reverse("stats")}
    page = partial(
        timeline_of, learner=learner, now=timezone.now(), scale=asked["scale"], until=asked["until"]
    )
    try:
        shown = page(search=search)
    except SearchError as error:
        context["error"], search = error, ""
        shown = page()
    detail = USUAL_DETAIL if asked["detail"] is None else asked["detail"]
    address = Address(shown.scale, search, detail)
    context |= {
        "timeline": shown,
        "rows": drawn_rows(shown, address),
        "detail": detail,
        "most_detail": MOST_DETAIL,
        "searching": bool(search),
        "earlier": shown.earlier and address.to(shown.earlier),
        "later": shown.later and address.to(shown.later),
        "here": address.to(shown.until),
    }
    if request.htmx and request.htmx.target == "earlier":
        return render(request, "timeline/rows.html", context)
    context |= {
        "overview": overview_of(shown),
        "scales": [
            (scale, label, address.to(shown.until, scale)) for scale, label in SCALES.items()
        ],
        "has_events": learner.events.exists(),
    }
    return render(request, "timeline/page.html", context)


@require_safe
def picture(request: LearnerRequest, burst_id: int) -> HttpResponse:
    return picture_response(request.learner, burst_id)


def picture_response(learner: Learner, burst_id: int) -> HttpResponse:
    burst = get_object_or_404(learner.bursts.select_related("media"), pk=burst_id)
    if burst.media is None or (content := thumbnail(burst.media)) is None:
        raise Http404
    headers = {"Cache-Control": "private, max-age=604800", "Vary": "Cookie, Authorization"}
    return HttpResponse(content, content_type="image/jpeg", headers=headers)


urlpatterns = [
    path("timeline/", timeline, name="timeline"),
    path("timeline/pictures/<int:burst_id>/", picture, name="timeline-picture"),
]
