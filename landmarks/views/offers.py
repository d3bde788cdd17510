"""Exams and trips from the calendar, offered to the plan."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from flashcards.errors import Refused
from flashcards.views.http import LearnerRequest, redirect_back
from landmarks.timeline import offers

# The home page mentions only the next offer, and only when it is this near.
SOON_DAYS = 60


class AcceptForm(forms.Form):
    deck = forms.IntegerField(required=False)
    days_off = forms.BooleanField(required=False)


@require_safe
def panel(request: LearnerRequest, *, only_next: bool = False) -> HttpResponse:
    learner, now = request.learner, timezone.now()
    offered = offers.offers_for(learner=learner, now=now)
    if only_next:
        soon = learner.calendar.today(now) + SOON_DAYS
        offered = [offer for offer in offered if offer.event.first_day <= soon][:1]
    context = {
        "offers": offered,
        "lost": offers.lost_events(learner, now),
        "decks": learner.decks.order_by("key").values("pk", "name"),
    }
    return render(request, "timeline/offers.html", context)


@require_POST
def accept(request: LearnerRequest, event_id: int) -> HttpResponse:
    form = AcceptForm(request.POST)
    if not form.is_valid():
        raise Refused(_("Choose the deck that this exam is on."))
    try:
        decision = offers.accept_offer(
            learner=request.learner,
            event_id=event_id,
            deck_id=form.cleaned_data["deck"],
            days_off=form.cleaned_data["days_off"],
            now=timezone.now(),
        )
    except ObjectDoesNotExist:
        raise Http404 from None
    done = _("“%s” is in your plan. If it moves in your calendar, the plan will follow.")
    messages.success(request, done % decision.event)
    return redirect_back(request)


@require_POST
def decline(request: LearnerRequest, event_id: int) -> HttpResponse:
    event = get_object_or_404(request.learner.events, pk=event_id)
    offers.decline_offer(learner=request.learner, event_id=event.pk)
    return redirect_back(request)


@require_POST
def settle(request: LearnerRequest, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(request.learner.decisions, pk=decision_id, event=None)
    keep = "remove" not in request.POST
    offers.settle_lost_event(learner=request.learner, decision_id=decision.pk, keep=keep)
    return redirect_back(request)


urlpatterns = [
    path("timeline/offers/", panel, name="offers"),
    path("timeline/offers/next/", panel, {"only_next": True}, name="next-offer"),
    path("timeline/offers/<int:event_id>/accept/", accept, name="accept-offer"),
    path("timeline/offers/<int:event_id>/decline/", decline, name="decline-offer"),
    path("timeline/decisions/<int:decision_id>/", settle, name="settle-decision"),
]
