"""Decks, note types, notes and cards."""

from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.urls import path
from django.utils import timezone
from django.utils.functional import SimpleLazyObject
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, views
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from flashcards.api import serializers
from flashcards.api.base import learner_of, validated
from flashcards.days import to_ms
from flashcards.library import bin, cards, decks, notes
from flashcards.library.note_types import stock_note_type
from flashcards.models import Card, Deck, Learner, Note, NoteType
from flashcards.search import find_cards
from flashcards.study.memories import mind_of
from flashcards.views.media import media_response


class _Owned(generics.GenericAPIView[Any]):
    http_method_names = ["get", "head", "post", "patch", "delete", "options"]

    @cached_property
    def learner(self) -> Learner:
        return learner_of(self.request)

    def matching_cards(self) -> QuerySet[Card] | None:
        search = validated(serializers.SearchSerializer, self.request).get("search")
        return (
            find_cards(learner=self.learner, query=search, now=timezone.now()) if search else None
        )


class _Decks(_Owned):
    serializer_class = serializers.DeckSerializer
    lookup_url_kwarg = "deck_id"

    def get_queryset(self) -> QuerySet[Deck]:
        return self.learner.decks


class DeckList(_Decks, generics.ListCreateAPIView[Deck]):
    """Creating a deck that exists already returns it."""

    @transaction.atomic
    def perform_create(self, serializer: BaseSerializer[Deck]) -> None:
        values = serializer.validated_data
        serializer.instance = decks.ensure_deck(learner=self.learner, name=values["name"])
        _describe(serializer.instance, values)


class DeckDetail(_Decks, generics.RetrieveUpdateDestroyAPIView[Deck]):
    """Renaming moves the decks inside too. Deleting puts the deck and its cards in the bin."""

    @transaction.atomic
    def perform_update(self, serializer: BaseSerializer[Deck]) -> None:
        deck, values = serializer.instance, serializer.validated_data
        assert deck is not None
        if "name" in values:
            deck = decks.rename_deck(learner=self.learner, deck=deck, name=values["name"])
        _describe(deck, values)
        serializer.instance = deck

    def perform_destroy(self, instance: Deck) -> None:
        bin.bin_deck(learner=self.learner, deck=instance, now=timezone.now())


def _describe(deck: Deck, values: dict[str, Any]) -> None:
    if "description" in values:
        deck.description = values["description"]
        deck.save(update_fields=["description"])


class NoteTypeList(_Owned, generics.ListAPIView[NoteType]):
    serializer_class = serializers.NoteTypeSerializer

    def get_queryset(self) -> QuerySet[NoteType]:
        return self.learner.note_types


class _Notes(_Owned):
    serializer_class: type[BaseSerializer[Note]] = serializers.NoteSerializer
    lookup_url_kwarg = "note_id"

    def get_queryset(self) -> QuerySet[Note]:
        return serializers.with_cards_and_tags(self.learner.notes)


@extend_schema_view(
    get=extend_schema(parameters=[serializers.SearchSerializer]),
    post=extend_schema(
        request=serializers.NewNoteSerializer, responses={201: serializers.NoteSerializer}
    ),
)
class NoteList(_Notes, generics.ListCreateAPIView[Note]):
    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        matching = self.matching_cards()
        return queryset if matching is None else queryset.filter(pk__in=matching.values("note"))

    @transaction.atomic
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        values = validated(serializers.NewNoteSerializer, request)
        note = notes.add_note(
            learner=self.learner,
            note_type=values.get("note_type")
            or stock_note_type(learner=self.learner, stock=values["kind"]),
            deck=values["deck"],
            fields=values["fields"],
            tags=values["tags"],
            now=timezone.now(),
        )
        return Response(self.get_serializer(self.get_queryset().get(pk=note.pk)).data, status=201)


class NoteDetail(_Notes, generics.RetrieveUpdateDestroyAPIView[Note]):
    """Editing keeps the cards' progress. Deleting puts the note in the bin."""

    def perform_update(self, serializer: BaseSerializer[Note]) -> None:
        note, values = serializer.instance, serializer.validated_data
        assert note is not None
        notes.update_note(
            learner=self.learner,
            note=note,
            fields=values.get("fields", note.fields),
            tags=values.get("tag_names", note.tag_names),
            now=timezone.now(),
        )
        serializer.instance = self.get_queryset().get(pk=note.pk)

    def perform_destroy(self, instance: Note) -> None:
        bin.bin_notes(learner=self.learner, note_ids=[instance.pk], now=timezone.now())


class _Cards(_Owned):
    serializer_class: type[BaseSerializer[Card]] = serializers.CardSerializer
    lookup_url_kwarg = "card_id"

    def get_queryset(self) -> QuerySet[Card]:
        return self.learner.cards

    def get_serializer_context(self) -> dict[str, Any]:
        context = super().get_serializer_context()
        model = SimpleLazyObject(lambda: mind_of(self.learner).model)
        return {**context, "model": model, "now_ms": to_ms(timezone.now())}


@extend_schema_view(get=extend_schema(parameters=[serializers.SearchSerializer]))
class CardList(_Cards, generics.ListAPIView[Card]):
    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        matching = self.matching_cards()
        return queryset if matching is None else matching


class CardDetail(_Cards, generics.RetrieveUpdateAPIView[Card]):
    serializer_class = serializers.RenderedCardSerializer

    @transaction.atomic
    def perform_update(self, serializer: BaseSerializer[Card]) -> None:
        card, values, learner = serializer.instance, serializer.validated_data, self.learner
        assert card is not None
        ids = [card.pk]
        if "deck" in values:
            cards.move_cards(learner=learner, card_ids=ids, deck=values["deck"])
        if "flag" in values:
            cards.flag_cards(learner=learner, card_ids=ids, flag=values["flag"])
        if "suspended" in values:
            cards.suspend_cards(learner=learner, card_ids=ids, suspended=values["suspended"])
        if "buried" in values:
            now = timezone.now()
            cards.bury_cards(learner=learner, card_ids=ids, buried=values["buried"], now=now)
        card.refresh_from_db()


class Media(views.APIView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str) -> HttpResponseBase:
        return media_response(request._request, learner_of(request), name)


urlpatterns = [
    path("decks/", DeckList.as_view(), name="api-decks"),
    path("decks/<int:deck_id>/", DeckDetail.as_view(), name="api-deck"),
    path("note-types/", NoteTypeList.as_view(), name="api-note-types"),
    path("notes/", NoteList.as_view(), name="api-notes"),
    path("notes/<int:note_id>/", NoteDetail.as_view(), name="api-note"),
    path("cards/", CardList.as_view(), name="api-cards"),
    path("cards/<int:card_id>/", CardDetail.as_view(), name="api-card"),
    path("media/<path:name>", Media.as_view(), name="api-media"),
]
