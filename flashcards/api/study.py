"""Next cards, answers and undo."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import LARGEST_ID, InstantField, OwnedField, Paging, learner_of, validated
from flashcards.library.display import CardPayload, card_payloads
from flashcards.memory import Grade
from flashcards.models import Phase, Review
from flashcards.search import find_cards
from flashcards.study.answering import answer_card, undo_answer
from flashcards.study.queue import next_cards
from flashcards.study.turns import in_turn
from flashcards.study.workload import Scope, workload

_GRADES = [(grade.value, grade.name.title()) for grade in Grade]


class NextQuery(serializers.Serializer[Any]):
    deck = OwnedField("decks", required=False)
    search = serializers.CharField(required=False)
    count = serializers.IntegerField(min_value=1, max_value=200, default=1)


class OutcomeSerializer(serializers.Serializer[Any]):
    grade = serializers.ChoiceField(_GRADES)
    phase = serializers.ChoiceField(Phase.choices)
    seconds = serializers.IntegerField(help_text="Until it returns within the sitting, or 0.")
    days = serializers.IntegerField(help_text="Until it returns on a later day, or 0.")
    box = serializers.IntegerField()
    recall = serializers.FloatField(help_text="When it returns.")


class NextCardSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    note = serializers.IntegerField()
    phase = serializers.ChoiceField(Phase.choices)
    recall = serializers.FloatField(allow_null=True)
    box = serializers.IntegerField(allow_null=True)
    outcomes = OutcomeSerializer(many=True)
    display = serializers.SerializerMethodField()

    def get_display(self, card: dict[str, CardPayload]) -> CardPayload:
        return card["display"]


class NextSerializer(serializers.Serializer[Any]):
    cards = NextCardSerializer(many=True)
    cards_left = serializers.IntegerField()
    minutes_left = serializers.FloatField()


class Next(views.APIView):
    @extend_schema(parameters=[NextQuery], responses=NextSerializer)
    @in_turn()
    def get(self, request: Request) -> Response:
        """Today's next cards, in order. The list is empty once the day's work is done."""
        learner, now, query = learner_of(request), timezone.now(), validated(NextQuery, request)
        deck, search = query.get("deck"), query.get("search")
        matching = find_cards(learner=learner, query=search, now=now) if search else None
        work = workload(learner=learner, now=now, scope=Scope(deck and deck.pk, matching))
        coming = next_cards(work=work, now=now, count=query["count"])
        displays = card_payloads(learner=learner, cards=[item.card for item in coming])
        cards = [
            {
                "id": item.card.pk,
                "note": item.card.note_id,
                "phase": item.card.phase,
                "recall": item.recall,
                "box": item.box,
                "outcomes": item.outcomes,
                "display": display,
            }
            for item, display in zip(coming, displays, strict=True)
        ]
        return Response({"cards": cards, "cards_left": work.cards, "minutes_left": work.minutes})


class AnswerSerializer(serializers.Serializer[Review]):
    answer_id = serializers.UUIDField(help_text="Make it yourself; sent twice, it counts once.")
    card = serializers.IntegerField(source="card_id", min_value=0, max_value=LARGEST_ID)
    grade = serializers.ChoiceField(_GRADES)
    duration_ms = serializers.IntegerField(min_value=0, required=False, allow_null=True)
    answered_at = serializers.DateTimeField(required=False, write_only=True)
    time = InstantField(source="time_ms")
    due = InstantField(source="due_ms", allow_null=True)


class ByTime(Paging):
    # The log's index is in this order. By id, each page would sort all of a learner's answers.
    ordering = ("time_ms", "pk")


class Answers(generics.ListCreateAPIView[Review]):
    """Every answer that stands, imported ones included, oldest first."""

    serializer_class = AnswerSerializer
    pagination_class = ByTime

    def get_queryset(self) -> QuerySet[Review]:
        return learner_of(self.request).reviews.filter(kind__in=Review.ANSWERS)

    @in_turn()
    def perform_create(self, serializer: serializers.BaseSerializer[Review]) -> None:
        serializer.instance = answer_card(
            learner=learner_of(self.request), now=timezone.now(), **serializer.validated_data
        )


class Undo(views.APIView):
    @extend_schema(request=None, responses=AnswerSerializer)
    def post(self, request: Request, answer_id: UUID) -> Response:
        """Take an answer back. Repeating this changes nothing more."""
        answer = undo_answer(learner=learner_of(request), answer_id=answer_id, now=timezone.now())
        return Response(AnswerSerializer(answer).data)


urlpatterns = [
    path("next/", Next.as_view(), name="api-next"),
    path("answers/", Answers.as_view(), name="api-answers"),
    path("answers/<uuid:answer_id>/undo/", Undo.as_view(), name="api-undo"),
]
