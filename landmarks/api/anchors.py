"""Decks pinned to landmarks."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework import generics, serializers

from flashcards.api.base import OwnedField, learner_of
from landmarks.models import Anchor
from landmarks.timeline import places


class AnchorSerializer(serializers.ModelSerializer[Anchor]):
    """Pinning the same deck to the same event again gives the same anchor."""

    deck = OwnedField("decks")
    event = OwnedField("events")

    class Meta:
        model = Anchor
        fields = ["id", "deck", "event"]
        validators: list[Any] = []

    def create(self, validated_data: dict[str, Any]) -> Anchor:
        deck, event = validated_data["deck"], validated_data["event"]
        learner = learner_of(self.context["request"])
        return places.pin_deck(learner=learner, deck_id=deck.pk, event_id=event.pk)


class Anchors(generics.GenericAPIView[Anchor]):
    serializer_class = AnchorSerializer
    lookup_url_kwarg = "anchor_id"

    def get_queryset(self) -> QuerySet[Anchor]:
        return places.anchors_of(learner_of(self.request))


class AnchorList(Anchors, generics.ListCreateAPIView[Anchor]):
    pass


class AnchorDetail(Anchors, generics.RetrieveDestroyAPIView[Anchor]):
    def perform_destroy(self, instance: Anchor) -> None:
        places.unpin_deck(learner=instance.owner, anchor_id=instance.pk)


urlpatterns = [
    path("anchors/", AnchorList.as_view(), name="api-anchors"),
    path("anchors/<int:anchor_id>/", AnchorDetail.as_view(), name="api-anchor"),
]
