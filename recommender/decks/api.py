from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import OwnedField, learner_of, validated
from flashcards.api.sharing import PublicationSerializer
from recommender.decks import telling
from recommender.decks.core.reasons import Why
from recommender.decks.recommending import MOST_RECOMMENDED, recommend
from recommender.models.decks import DeckFeedback, Goal


class RecommendationSerializer(serializers.Serializer[Any]):
    publication = PublicationSerializer()
    why = serializers.ChoiceField([why.value for why in Why])
    reason = serializers.CharField()


class RecommendationsSerializer(serializers.Serializer[Any]):
    results = RecommendationSerializer(many=True)
    learning = serializers.BooleanField(help_text="Some new decks are not yet taken into account.")


class RecommendationQuery(serializers.Serializer[Any]):
    count = serializers.IntegerField(default=10, min_value=1, max_value=MOST_RECOMMENDED)
    goal = OwnedField("goals", required=False, help_text="Rank for this goal of yours.")


class DeckFeedbackSerializer(serializers.ModelSerializer[DeckFeedback]):
    class Meta:
        model = DeckFeedback
        fields = ["publication", "verdict", "given_at"]
        read_only_fields = ["publication", "given_at"]


class GoalSerializer(serializers.ModelSerializer[Goal]):
    class Meta:
        model = Goal
        fields = ["id", "text", "set_at"]
        read_only_fields = ["set_at"]

    def create(self, validated_data: dict[str, Any]) -> Goal:
        learner = learner_of(self.context["request"])
        return telling.set_goal(learner=learner, text=validated_data["text"], now=timezone.now())


class Recommended(views.APIView):
    @extend_schema(parameters=[RecommendationQuery], responses=RecommendationsSerializer)
    def get(self, request: Request) -> Response:
        asked = validated(RecommendationQuery, request)
        found = recommend(learner=learner_of(request), now=timezone.now(), **asked)
        return Response(RecommendationsSerializer(found, context={"request": request}).data)


class FeedbackList(generics.ListAPIView[DeckFeedback]):
    serializer_class = DeckFeedbackSerializer

    def get_queryset(self) -> QuerySet[DeckFeedback]:
        return telling.feedback_of(learner_of(self.request))


class Feedback(views.APIView):
    serializer_class = DeckFeedbackSerializer

    def put(self, request: Request, publication_id: int) -> Response:
        self._give(publication_id, validated(DeckFeedbackSerializer, request)["verdict"])
        given = learner_of(request).deck_feedback.get(publication=publication_id)
        return Response(DeckFeedbackSerializer(given).data)

    def delete(self, request: Request, publication_id: int) -> Response:
        self._give(publication_id, None)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _give(self, publication_id: int, verdict: str | None) -> None:
        learner, now = learner_of(self.request), timezone.now()
        telling.give_feedback(
            learner=learner, publication_id=publication_id, verdict=verdict, now=now
        )


class Goals(generics.GenericAPIView[Goal]):
    serializer_class = GoalSerializer
    lookup_url_kwarg = "goal_id"

    def get_queryset(self) -> QuerySet[Goal]:
        return learner_of(self.request).goals.all()


class GoalList(Goals, generics.ListCreateAPIView[Goal]):
    pass


class GoalDetail(Goals, generics.RetrieveDestroyAPIView[Goal]):
    def perform_destroy(self, instance: Goal) -> None:
        telling.forget_goal(learner=instance.owner, goal_id=instance.pk)


urlpatterns = [
    path("recommendations/", Recommended.as_view(), name="api-recommendations"),
    path("recommendations/feedback/", FeedbackList.as_view(), name="api-deck-feedback-list"),
    path(
        "recommendations/feedback/<int:publication_id>/",
        Feedback.as_view(),
        name="api-deck-feedback",
    ),
    path("goals/", GoalList.as_view(), name="api-goals"),
    path("goals/<int:goal_id>/", GoalDetail.as_view(), name="api-goal"),
]
