from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flashcards.api.base import LARGEST_ID, OwnedField, learner_of, validated
from recommender.models.related import LikelyDuplicate, NoteLink
from recommender.related import finding, links
from recommender.related.decks import related_decks
from recommender.related.progress import readiness
from recommender.related.topics import topic_map
from recommender.text import MOST_CHARACTERS


class HowManySerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(min_value=1, max_value=finding.MOST_FOUND, default=10)


class MeaningQuerySerializer(HowManySerializer):
    q = serializers.CharField(max_length=MOST_CHARACTERS, help_text="A question, or a draft.")


class RelatedNoteSerializer(serializers.Serializer[Any]):
    note = serializers.IntegerField()
    title = serializers.CharField()
    detail = serializers.CharField()
    reason = serializers.CharField()
    score = serializers.FloatField(allow_null=True, help_text="Null for a linked note.")
    related = serializers.BooleanField(allow_null=True, help_text="True for a linked note.")


class OwnRelatedDeckSerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField()
    name = serializers.CharField()
    reason = serializers.CharField()
    score = serializers.FloatField()


class MapTopicSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    words = serializers.ListField(child=serializers.CharField())
    cards = serializers.IntegerField()
    studied = serializers.IntegerField()
    recall = serializers.FloatField(allow_null=True, help_text="The mean over studied cards.")
    search = serializers.CharField(help_text="Finds its cards, to list them or to study them.")
    x = serializers.IntegerField(source="circle.x")
    y = serializers.IntegerField(source="circle.y")
    radius = serializers.IntegerField(source="circle.radius")


class ReadinessSerializer(serializers.Serializer[Any]):
    ready = serializers.BooleanField(help_text="Until then, only linked notes are related.")
    by_meaning = serializers.BooleanField(help_text="False while only words are compared.")
    progress = serializers.FloatField(allow_null=True)


class NoteLinkSerializer(serializers.ModelSerializer[NoteLink]):
    first = OwnedField("notes")
    second = OwnedField("notes")
    related = serializers.BooleanField(default=True, help_text='False says "not related".')

    class Meta:
        model = NoteLink
        fields = ["id", "first", "second", "related"]
        # Judging a pair again replaces what was said before.
        validators: list[Any] = []

    def create(self, validated_data: dict[str, Any]) -> NoteLink:
        link = links.judge(
            learner=learner_of(self.context["request"]),
            note_id=validated_data["first"].pk,
            other_id=validated_data["second"].pk,
            related=validated_data["related"],
        )
        assert link
        return link


class LikelyDuplicateSerializer(serializers.ModelSerializer[LikelyDuplicate]):
    class Meta:
        model = LikelyDuplicate
        fields = ["first", "second", "likeness"]


class RelatedNotes(APIView):
    @extend_schema(parameters=[HowManySerializer], responses=RelatedNoteSerializer(many=True))
    def get(self, request: Request, note_id: int) -> Response:
        """The notes linked to this one, and then the nearest others, each with its reason."""
        count = validated(HowManySerializer, request)["count"]
        found = finding.related_notes(
            learner=learner_of(request), note_id=min(note_id, LARGEST_ID), count=count
        )
        return Response(RelatedNoteSerializer(found, many=True).data)


class SearchByMeaning(APIView):
    @extend_schema(parameters=[MeaningQuerySerializer], responses=RelatedNoteSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The notes nearest in meaning to some text."""
        asked = validated(MeaningQuerySerializer, request)
        found = finding.search_by_meaning(
            learner=learner_of(request), text=asked["q"], count=asked["count"]
        )
        return Response(RelatedNoteSerializer(found, many=True).data)


class RelatedDecks(APIView):
    @extend_schema(responses=OwnRelatedDeckSerializer(many=True))
    def get(self, request: Request, deck_id: int) -> Response:
        """Your other decks on the same subjects."""
        learner = learner_of(request)
        found = related_decks(learner=learner, deck=learner.decks.get(pk=deck_id))
        return Response(OwnRelatedDeckSerializer(found, many=True).data)


class Topics(APIView):
    @extend_schema(responses=MapTopicSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The map of your topics, the least known first."""
        found = topic_map(learner=learner_of(request), now=timezone.now())
        return Response(MapTopicSerializer(found.topics, many=True).data)


class Ready(APIView):
    @extend_schema(responses=ReadinessSerializer)
    def get(self, request: Request) -> Response:
        """Whether the worker has read your notes yet."""
        return Response(ReadinessSerializer(readiness(learner_of(request))).data)


class Links(generics.GenericAPIView[NoteLink]):
    serializer_class = NoteLinkSerializer
    lookup_url_kwarg = "note_link_id"

    def get_queryset(self) -> QuerySet[NoteLink]:
        return links.standing_links(learner_of(self.request))


class LinkList(Links, generics.ListCreateAPIView[NoteLink]):
    pass


class LinkDetail(Links, generics.RetrieveDestroyAPIView[NoteLink]):
    def perform_destroy(self, instance: NoteLink) -> None:
        links.judge(
            learner=instance.owner,
            note_id=instance.first_id,
            other_id=instance.second_id,
            related=None,
        )


class Duplicates(generics.ListAPIView[LikelyDuplicate]):
    """Pairs of notes that say nearly the same. Judging a pair either way takes it off the list."""

    serializer_class = LikelyDuplicateSerializer

    def get_queryset(self) -> QuerySet[LikelyDuplicate]:
        return links.likely_duplicates(learner_of(self.request)).select_related(None)


urlpatterns = [
    path("notes/<int:note_id>/related/", RelatedNotes.as_view(), name="api-related-notes"),
    path("decks/<int:deck_id>/related/", RelatedDecks.as_view(), name="api-related-decks"),
    path("related/", Ready.as_view(), name="api-related"),
    path("related/search/", SearchByMeaning.as_view(), name="api-by-meaning"),
    path("related/topics/", Topics.as_view(), name="api-topic-map"),
    path("related/duplicates/", Duplicates.as_view(), name="api-duplicates"),
    path("related/links/", LinkList.as_view(), name="api-note-links"),
    path("related/links/<int:note_link_id>/", LinkDetail.as_view(), name="api-note-link"),
]
