"""The timeline, and where decks and cards sit on it."""

from datetime import date
from typing import Any

from django.http import HttpResponse
from django.urls import path, reverse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import learner_of, validated
from landmarks.models import LANDMARK_FROM
from landmarks.timeline import places
from landmarks.timeline.browser import Row, timeline_of
from landmarks.timeline.scales import Scale
from landmarks.views.timeline import picture_response


class TimelineQuerySerializer(serializers.Serializer[Any]):
    scale = serializers.ChoiceField(list(map(str, Scale)), required=False)
    until = serializers.DateField(required=False, help_text="A day in the newest row.")
    threshold = serializers.FloatField(
        min_value=0, max_value=1, default=LANDMARK_FROM, help_text="The least memorability."
    )
    search = serializers.CharField(default="", allow_blank=True)


class TimelineLandmarkSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="event, holiday or milestone")
    title = serializers.CharField()
    first = serializers.DateField()
    last = serializers.DateField()
    memorability = serializers.FloatField()
    event = serializers.IntegerField(allow_null=True)
    pinned_decks = serializers.ListField(child=serializers.IntegerField())


class TimelineRowSerializer(serializers.Serializer[Any]):
    first = serializers.DateField()
    last = serializers.DateField()
    landmarks = TimelineLandmarkSerializer(many=True, help_text="Best first.")
    decks_started = serializers.ListField(child=serializers.IntegerField())
    notes_written = serializers.IntegerField(allow_null=True, help_text="Null in a search.")
    picture = serializers.CharField(allow_null=True, help_text="The address of a small JPEG.")
    answers = serializers.IntegerField()
    minutes = serializers.FloatField()
    cards_started = serializers.IntegerField()
    hits = serializers.IntegerField(help_text="Cards that the search found.")


class TimelineSerializer(serializers.Serializer[Any]):
    scale = serializers.CharField()
    first = serializers.DateField()
    last = serializers.DateField()
    earlier = serializers.DateField(allow_null=True, help_text="`until` for the page before.")
    later = serializers.DateField(allow_null=True, help_text="`until` for the page after.")
    complete = serializers.BooleanField(help_text="False while study or pictures are on their way.")
    hits = serializers.IntegerField(allow_null=True, help_text="On all pages together.")
    rows = TimelineRowSerializer(many=True, help_text="Newest first, without the empty ones.")


class PlaceSerializer(serializers.Serializer[Any]):
    what = serializers.CharField(help_text="started, written or studied")
    date = serializers.DateField()
    event = serializers.IntegerField(source="event.pk", allow_null=True)
    days_after = serializers.IntegerField(allow_null=True, help_text="Negative before the event.")
    sentence = serializers.CharField()


@extend_schema(parameters=[TimelineQuerySerializer], responses=TimelineSerializer)
@api_view(["GET"])
def timeline(request: Request) -> Response:
    asked = validated(TimelineQuerySerializer, request)
    shown = timeline_of(
        learner=learner_of(request),
        now=timezone.now(),
        scale=Scale(asked["scale"]) if asked.get("scale") else None,
        until=asked.get("until"),
        search=asked["search"],
    )
    searching = shown.hit_days is not None
    page = {
        "scale": shown.scale,
        "first": date.fromordinal(shown.span.first),
        "last": date.fromordinal(shown.span.last),
        "earlier": shown.earlier and date.fromordinal(shown.earlier),
        "later": shown.later and date.fromordinal(shown.later),
        "complete": shown.work is not None and not shown.choosing_pictures,
        "hits": None if shown.hit_days is None else len(shown.hit_days),
        "rows": [_row(row, asked["threshold"], searching=searching) for row in shown.rows],
    }
    return Response(TimelineSerializer(page).data)


def _row(row: Row, threshold: float, *, searching: bool) -> dict[str, Any]:
    landmarks = [
        {name: getattr(mark, name) for name in ("kind", "title", "first", "last", "memorability")}
        | {"event": mark.event_id, "pinned_decks": [deck.id for deck in mark.pinned_decks]}
        for mark in row.landmarks
        if mark.memorability >= threshold
    ]
    return {
        "first": date.fromordinal(row.span.first),
        "last": date.fromordinal(row.span.last),
        "landmarks": landmarks,
        "decks_started": [deck.id for deck in row.decks_started],
        "notes_written": None if searching else row.notes,
        "picture": reverse("api-timeline-picture", args=[row.burst_id]) if row.burst_id else None,
        "answers": row.answers,
        "minutes": row.minutes,
        "cards_started": row.cards_started,
        "hits": len(row.hit_days),
    }


@extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
@api_view(["GET"])
def picture(request: Request, burst_id: int) -> HttpResponse:
    return picture_response(learner_of(request), burst_id)


@extend_schema(responses=PlaceSerializer(many=True))
@api_view(["GET"])
def deck_places(request: Request, deck_id: int) -> Response:
    learner = learner_of(request)
    place = places.deck_place(learner, learner.decks.get(pk=deck_id))
    return Response(PlaceSerializer([place] if place else [], many=True).data)


@extend_schema(responses=PlaceSerializer(many=True))
@api_view(["GET"])
def card_places(request: Request, card_id: int) -> Response:
    learner = learner_of(request)
    found = places.card_places(learner, learner.cards.get(pk=card_id))
    return Response(PlaceSerializer(found, many=True).data)


urlpatterns = [
    path("timeline/", timeline, name="api-timeline"),
    path("timeline/pictures/<int:burst_id>/", picture, name="api-timeline-picture"),
    path("timeline/decks/<int:deck_id>/", deck_places, name="api-deck-places"),
    path("timeline/cards/<int:card_id>/", card_places, name="api-card-places"),
]
