"""Panels that place decks and cards among landmarks, and pin decks to them."""

from datetime import date

from django import forms
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from flashcards.errors import Refused
from flashcards.search import find_cards
from flashcards.views.http import LearnerRequest, redirect_back
from landmarks.timeline import places
from landmarks.timeline.terms import around_search, events_named

MOST_CHOICES = 8


class PinForm(forms.Form):
    deck = forms.IntegerField()
    event = forms.IntegerField()


@require_safe
def deck_panel(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    deck = get_object_or_404(learner.decks, pk=deck_id)
    context = {
        "deck": deck,
        "place": places.deck_place(learner, deck),
        "anchors": places.anchors_of(learner).filter(deck=deck).order_by("event__first_day"),
        "has_events": learner.events.exists(),
    }
    return render(request, "timeline/panels.html#deck", context)


@require_safe
def pin_choices(request: LearnerRequest, deck_id: int) -> HttpResponse:
    """Events with the typed name, or else landmarks near the deck's start."""
    learner, name = request.learner, request.GET.get("q", "").strip()
    deck, today = (
        get_object_or_404(learner.decks, pk=deck_id),
        learner.calendar.today(timezone.now()),
    )
    if name:
        events = events_named(learner, name, today, most=MOST_CHOICES)
    else:
        place = places.deck_place(learner, deck)
        latest = places.landmarks_of(learner).filter(first_day__lte=today).order_by("-first_day")
        near = places.landmarks_near(learner, place.day if place else today)
        events = [*dict.fromkeys([*near, *latest[:MOST_CHOICES]])][:MOST_CHOICES]
    choices = [(event, date.fromordinal(event.first_day)) for event in events]
    return render(request, "timeline/panels.html#choices", {"choices": choices, "q": name})


@require_safe
def card_panel(request: LearnerRequest, card_id: int) -> HttpResponse:
    learner = request.learner
    card = get_object_or_404(learner.cards.select_related("note"), pk=card_id)
    context = {
        "places": places.card_places(learner, card),
        "anchors": places.anchors_over(learner, card.deck_id),
    }
    return render(request, "timeline/panels.html#card", context)


@require_safe
def event_panel(request: LearnerRequest, event_id: int) -> HttpResponse:
    learner, now = request.learner, timezone.now()
    event = get_object_or_404(learner.events, pk=event_id)
    search = around_search(event)
    anchors = places.anchors_of(learner).filter(event=event).order_by("deck__key")
    context = {
        "event": event,
        "search": search,
        "cards": find_cards(learner=learner, query=search, now=now).count(),
        "anchors": anchors,
        "decks": learner.decks.order_by("key").values("pk", "name"),
        "until": date.fromordinal(event.last_day + 2),
        "decision": learner.decisions.filter(event=event).select_related("exam").first(),
        "is_coming": event.first_day > learner.calendar.today(now),
    }
    return render(request, "timeline/panels.html#event", context)


@require_POST
def pin(request: LearnerRequest) -> HttpResponse:
    form = PinForm(request.POST)
    if not form.is_valid():
        raise Refused(_("Choose a deck and an event."))
    chosen = form.cleaned_data
    try:
        places.pin_deck(learner=request.learner, deck_id=chosen["deck"], event_id=chosen["event"])
    except ObjectDoesNotExist:
        raise Http404 from None
    return redirect_back(request)


@require_POST
def unpin(request: LearnerRequest, anchor_id: int) -> HttpResponse:
    anchor = get_object_or_404(request.learner.anchors, pk=anchor_id)
    places.unpin_deck(learner=request.learner, anchor_id=anchor.pk)
    return redirect_back(request)


urlpatterns = [
    path("timeline/decks/<int:deck_id>/", deck_panel, name="deck-place"),
    path("timeline/decks/<int:deck_id>/choices/", pin_choices, name="pin-choices"),
    path("timeline/cards/<int:card_id>/", card_panel, name="card-place"),
    path("timeline/events/<int:event_id>/", event_panel, name="event-study"),
    path("timeline/pins/", pin, name="pin"),
    path("timeline/pins/<int:anchor_id>/remove/", unpin, name="unpin"),
]
