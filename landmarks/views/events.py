"""One event: why it is a landmark, its label, and the form for those added by hand."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from flashcards.errors import Refused
from flashcards.views.http import LearnerRequest
from landmarks.calendars import own_events
from landmarks.calendars.labels import label_event, next_to_label
from landmarks.calendars.reasons import reasons_for
from landmarks.models import Event
from landmarks.views.calendar_forms import MOST_SKIPPED, AnswerForm, EventForm, SwipeForm
from landmarks.views.calendars import page_with_form

ENOUGH_LABELS = 20


@require_safe
def event_page(request: LearnerRequest, event_id: int) -> HttpResponse:
    event = get_object_or_404(request.learner.events.select_related("calendar"), pk=event_id)
    return render(request, "calendars/event.html", {"event": event, "reasons": reasons_for(event)})


@require_POST
def label(request: LearnerRequest, event_id: int) -> HttpResponse:
    get_object_or_404(request.learner.events, pk=event_id)
    form = AnswerForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    return redirect(label_event(learner=request.learner, event_id=event_id, label=form.value))


@page_with_form
def swipe(request: LearnerRequest) -> HttpResponse:
    learner, skipped = request.learner, []
    answered = event = None
    if request.method == "POST":
        form = SwipeForm(request.POST)
        if not form.is_valid():
            return HttpResponseBadRequest()
        event_id, answer = form.cleaned_data["event"], form.cleaned_data["label"]
        skipped = [int(pk) for pk in form.cleaned_data["skipped"].split(",") if pk]
        if answer == "skip":
            skipped.append(event_id)
        # A refresh may have taken the event away while it was on the screen.
        elif learner.events.filter(pk=event_id).exists():
            labelled = label_event(learner=learner, event_id=event_id, label=form.value)
            event, answered = (labelled, None) if answer == "unset" else (None, labelled)
    context = {
        "event": event or next_to_label(learner=learner, now=timezone.now(), skipped=set(skipped)),
        "answered": answered,
        "skipped": "".join(f"{pk}," for pk in skipped[-MOST_SKIPPED:]),
        "labels": learner.events.exclude(label=None).count(),
        "enough": ENOUGH_LABELS,
    }
    return render(request, "calendars/swipe.html" + ("#question" if request.htmx else ""), context)


@page_with_form
def edit(request: LearnerRequest, event_id: int | None = None) -> HttpResponse:
    learner = request.learner
    event = None if event_id is None else get_object_or_404(learner.events, pk=event_id)
    form = EventForm(request.POST or None, initial=_as_typed(event) if event else {})
    if event:
        del form.fields["landmark"]
    if form.is_valid():
        start, end = form.span()
        texts = {name: form.cleaned_data[name] for name in ("title", "location")}
        try:
            with transaction.atomic():
                saved = own_events.save_event(
                    learner=learner, event_id=event_id, start=start, end=end, **texts
                )
                if form.cleaned_data.get("landmark"):
                    label_event(learner=learner, event_id=saved.pk, label=True)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(saved)
    return render(request, "calendars/event_form.html", {"form": form, "event": event})


def _as_typed(event: Event) -> dict[str, Any]:
    (first, last), times = event.dates, {}
    if not event.all_day:
        start, end = timezone.localtime(event.start), timezone.localtime(event.end)
        first, last, times = start.date(), end.date(), {"starts": start.time(), "ends": end.time()}
    days = {"first": first, "last": None if last == first else last}
    return {"title": event.title, "location": event.location, **days, **times}


@require_POST
def remove(request: LearnerRequest, event_id: int) -> HttpResponse:
    event = get_object_or_404(request.learner.events, pk=event_id)
    own_events.remove_event(learner=request.learner, event_id=event_id)
    messages.success(request, _("“%s” is removed.") % event)
    return redirect("calendar", event.calendar_id)


urlpatterns = [
    path("events/add/", edit, name="event-add"),
    path("events/label/", swipe, name="label-events"),
    path("events/<int:event_id>/", event_page, name="event"),
    path("events/<int:event_id>/label/", label, name="event-label"),
    path("events/<int:event_id>/edit/", edit, name="event-edit"),
    path("events/<int:event_id>/remove/", remove, name="event-remove"),
]
