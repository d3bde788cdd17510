"""Coming events offered as exams and days off."""

from typing import Any

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import OwnedField, learner_of, validated
from landmarks.models import Decision
from landmarks.timeline import offers


class OfferSerializer(serializers.Serializer[Any]):
    event = serializers.IntegerField(source="event.pk")
    title = serializers.CharField(source="event.title")
    kind = serializers.CharField(help_text="exam or trip")
    first = serializers.DateField()
    last = serializers.DateField()
    deck = serializers.IntegerField(source="deck.id", allow_null=True)


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    class Meta:
        model = Decision
        fields = ["id", "title", "event", "exam", "days_off"]


class OffersSerializer(serializers.Serializer[Any]):
    offers = OfferSerializer(many=True)
    lost = DecisionSerializer(many=True, help_text="In the plan, though their events are gone.")


class AcceptanceSerializer(serializers.Serializer[Any]):
    deck = OwnedField("decks", required=False, help_text="Makes the event this deck's exam.")
    days_off = serializers.BooleanField(default=False, help_text="Even if it looks like an exam.")


class SettlementSerializer(serializers.Serializer[Any]):
    keep = serializers.BooleanField(help_text="Whether the exam or days off stay in the plan.")


@extend_schema(responses=OffersSerializer)
@api_view(["GET"])
def offer_list(request: Request) -> Response:
    learner, now = learner_of(request), timezone.now()
    found = {
        "offers": offers.offers_for(learner=learner, now=now),
        "lost": offers.lost_events(learner, now),
    }
    return Response(OffersSerializer(found).data)


@extend_schema(request=AcceptanceSerializer, responses=DecisionSerializer)
@api_view(["POST"])
def accept(request: Request, event_id: int) -> Response:
    asked = validated(AcceptanceSerializer, request)
    decision = offers.accept_offer(
        learner=learner_of(request),
        event_id=event_id,
        deck_id=asked["deck"].pk if "deck" in asked else None,
        days_off=asked["days_off"],
        now=timezone.now(),
    )
    return Response(DecisionSerializer(decision).data)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def decline(request: Request, event_id: int) -> Response:
    offers.decline_offer(learner=learner_of(request), event_id=event_id)
    return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(request=SettlementSerializer, responses={204: None})
@api_view(["POST"])
def settle(request: Request, decision_id: int) -> Response:
    keep = validated(SettlementSerializer, request)["keep"]
    offers.settle_lost_event(learner=learner_of(request), decision_id=decision_id, keep=keep)
    return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("offers/", offer_list, name="api-offers"),
    path("offers/<int:event_id>/accept/", accept, name="api-accept-offer"),
    path("offers/<int:event_id>/decline/", decline, name="api-decline-offer"),
    path("offers/lost/<int:decision_id>/", settle, name="api-settle-decision"),
]
