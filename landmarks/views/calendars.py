"""The learner's calendars, and the ways to add one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from flashcards.errors import Refused
from flashcards.views.http import LearnerRequest, redirect_back
from landmarks.calendars import sources
from landmarks.models import Calendar
from landmarks.views.calendar_forms import CalendarForm, HolidaysForm, SubscribeForm

EVENTS_PER_PAGE = 30
page_with_form = require_http_methods(["GET", "POST"])


@require_safe
def calendar_list(request: LearnerRequest) -> HttpResponse:
    context = {
        "calendars": sources.calendars_of(request.learner),
        "refreshing": sources.being_refreshed(request.learner),
    }
    return render(request, "calendars/list.html", context)


@require_safe
def wait_for_refresh(request: LearnerRequest) -> HttpResponse:
    if sources.being_refreshed(request.learner):
        return HttpResponse(status=204)
    return HttpResponseClientRefresh() if request.htmx else redirect("calendars")


@sensitive_post_parameters("address")
@page_with_form
def subscribe(request: LearnerRequest) -> HttpResponse:
    form = SubscribeForm(request.POST or None)
    if form.is_valid():
        try:
            sources.subscribe(learner=request.learner, now=timezone.now(), **form.cleaned_data)
        except Refused as refusal:
            form.add_error("address", str(refusal))
        else:
            return redirect("calendars")
    return render(request, "calendars/subscribe.html", {"form": form})


@page_with_form
def holidays(request: LearnerRequest) -> HttpResponse:
    country = (request.POST or request.GET).get("country", "")
    form = HolidaysForm(request.POST or None, country=country)
    if form.is_valid():
        sources.add_holidays(learner=request.learner, region=form.region)
        return redirect("calendars")
    template = "calendars/holidays.html" + ("#parts" if request.htmx else "")
    return render(request, template, {"form": form})


@sensitive_post_parameters("address")
@page_with_form
def calendar_page(request: LearnerRequest, calendar_id: int) -> HttpResponse:
    calendar = get_object_or_404(sources.calendars_of(request.learner), pk=calendar_id)
    form = CalendarForm(request.POST or None, initial={"name": calendar.name})
    if calendar.kind != Calendar.Kind.SUBSCRIPTION:
        del form.fields["address"]
    if form.is_valid():
        try:
            if address := form.cleaned_data.get("address"):
                sources.change_address(calendar=calendar, address=address, now=timezone.now())
        except Refused as refusal:
            form.add_error("address", str(refusal))
        else:
            sources.rename_calendar(calendar=calendar, name=form.cleaned_data["name"])
            return redirect("calendar", calendar.pk)
    wanted = request.GET.get("q", "").replace("\0", "").strip()[:200]
    events = calendar.events.filter(title__icontains=wanted).order_by("-memorability", "-start_ms")
    context = {
        "calendar": calendar,
        "form": form,
        "wanted": wanted,
        "page": Paginator(events, EVENTS_PER_PAGE).get_page(request.GET.get("page")),
        "refreshing": calendar.pk in sources.being_refreshed(request.learner),
    }
    return render(request, "calendars/calendar.html", context)


@require_POST
def refresh(request: LearnerRequest, calendar_id: int) -> HttpResponse:
    sources.request_refresh(get_object_or_404(request.learner.calendars, pk=calendar_id))
    return redirect_back(request)


@page_with_form
def remove(request: LearnerRequest, calendar_id: int) -> HttpResponse:
    calendar = get_object_or_404(sources.calendars_of(request.learner), pk=calendar_id)
    if request.method != "POST":
        return render(request, "calendars/remove.html", {"calendar": calendar})
    sources.remove_calendar(learner=request.learner, calendar_id=calendar_id)
    messages.success(request, _("“%s” and its events are removed.") % calendar)
    return redirect("calendars")


urlpatterns = [
    path("calendars/", calendar_list, name="calendars"),
    path("calendars/waiting/", wait_for_refresh, name="calendars-waiting"),
    path("calendars/subscribe/", subscribe, name="calendar-subscribe"),
    path("calendars/holidays/", holidays, name="calendar-holidays"),
    path("calendars/<int:calendar_id>/", calendar_page, name="calendar"),
    path("calendars/<int:calendar_id>/refresh/", refresh, name="calendar-refresh"),
    path("calendars/<int:calendar_id>/remove/", remove, name="calendar-remove"),
]
