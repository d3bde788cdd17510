"""The plan, and the settings that it is made from."""

from dataclasses import asdict, replace
from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flashcards import leitner
from flashcards.api.base import learner_of, validated
from flashcards.models import Deck
from flashcards.models.learners import MOST_MINUTES
from flashcards.study import outlook
from flashcards.study.goals import (
    MOST_NEW_PER_DAY,
    DeckGoals,
    Goals,
    check_minutes,
    set_deck_goals,
    set_goals,
)
from flashcards.study.memories import mind_of
from flashcards.study.notices import notices
from flashcards.study.workload import workload

Serializer = serializers.Serializer[Any]


class GoalsSerializer(Serializer):
    minutes = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=MOST_MINUTES),
        min_length=7,
        max_length=7,
        required=False,
        help_text="For each day of the week, from Monday on.",
    )
    recall_target = serializers.FloatField(
        min_value=0.8, max_value=0.99, required=False, help_text="Recall averaged over time."
    )
    max_interval_days = serializers.IntegerField(min_value=7, max_value=36500, required=False)


class DeckGoalsSerializer(Serializer):
    priority = serializers.ChoiceField(Deck.Priority.choices, allow_null=True, required=False)
    recall_target = serializers.FloatField(
        min_value=0.8, max_value=0.99, allow_null=True, required=False
    )
    most_new_per_day = serializers.IntegerField(
        min_value=0, max_value=MOST_NEW_PER_DAY, allow_null=True, required=False
    )


class ProgressSerializer(Serializer):
    new_cards = serializers.IntegerField(help_text="Not yet introduced.")
    new_per_day = serializers.FloatField(help_text="On the study days of the next four weeks.")
    finish = serializers.DateField(allow_null=True, help_text="When the last new card comes.")


class DeckOutlookSerializer(ProgressSerializer):
    """Of a deck together with those below it."""

    id = serializers.IntegerField()
    name = serializers.CharField()


class ExamOutlookSerializer(Serializer):
    id = serializers.IntegerField(source="exam.pk")
    date = serializers.DateField(source="exam.date")
    recall = serializers.FloatField(source="plan.recall", allow_null=True)
    fits = serializers.BooleanField(source="plan.fits", allow_null=True)
    minutes_needed = serializers.FloatField(source="plan.minutes_needed", allow_null=True)


class NoticeSerializer(Serializer):
    kind = serializers.CharField(help_text="problem, day_off, behind, gave_way or exam.")
    text = serializers.CharField()
    minutes = serializers.IntegerField(allow_null=True, help_text="A day, to put it right.")


class ForecastDaySerializer(Serializer):
    date = serializers.DateField()
    minutes = serializers.FloatField()
    new_cards = serializers.IntegerField()


class PlanSerializer(ProgressSerializer):
    pending = serializers.BooleanField(help_text="A newer plan is being worked out.")
    recall = serializers.FloatField(help_text="The target, or less if it cannot be held.")
    pass_rate = serializers.FloatField(help_text="The target as Anki's desired retention.")
    threshold = serializers.FloatField(help_text="Steady new cards a day that the minutes carry.")
    catch_up = serializers.DateField(allow_null=True)
    notices = NoticeSerializer(many=True)
    decks = DeckOutlookSerializer(many=True)
    exams = ExamOutlookSerializer(many=True)
    forecast = ForecastDaySerializer(many=True)


def _plan(request: Request, goals: Goals) -> Response:
    learner = learner_of(request)
    work = outlook.projected(workload(learner=learner, now=timezone.now()), goals=goals)
    plan = work.plan
    days = enumerate(zip(plan.forecast_minutes, plan.forecast_new, strict=True), start=plan.day)
    summary = asdict(outlook.progress(work, work.waiting)) | {
        "pending": outlook.replan_pending(learner),
        "recall": outlook.recall_in_force(work, goals.recall_target),
        "pass_rate": leitner.pass_rate_for(mind_of(learner).model, goals.recall_target),
        "threshold": plan.threshold,
        "catch_up": plan.catch_up_day and date.fromordinal(plan.catch_up_day),
        "notices": notices(work),
        "decks": outlook.deck_outlooks(work, outlook.decks_in_order(work.tree)),
        "exams": outlook.exam_outlooks(work),
        "forecast": [
            {"date": date.fromordinal(day), "minutes": round(minutes, 2), "new_cards": new}
            for day, (minutes, new) in days
            if day >= work.day
        ],
    }
    return Response(PlanSerializer(summary).data)


def _goals_asked_for(request: Request) -> Goals:
    goals = replace(Goals.of(learner_of(request)), **validated(GoalsSerializer, request))
    check_minutes(goals.minutes)
    return goals


class PlanView(APIView):
    @extend_schema(responses=PlanSerializer)
    def get(self, request: Request) -> Response:
        return _plan(request, Goals.of(learner_of(request)))


class PreviewView(APIView):
    @extend_schema(request=GoalsSerializer, responses=PlanSerializer)
    def post(self, request: Request) -> Response:
        """The plan as it would be with these settings. Nothing is saved."""
        return _plan(request, _goals_asked_for(request))


class GoalsView(APIView):
    serializer_class = GoalsSerializer

    def get(self, request: Request) -> Response:
        return Response(GoalsSerializer(Goals.of(learner_of(request))).data)

    def patch(self, request: Request) -> Response:
        set_goals(learner=learner_of(request), goals=_goals_asked_for(request))
        return self.get(request)


class DeckGoalsView(generics.RetrieveAPIView[Deck]):
    """An empty priority or target follows the deck above."""

    serializer_class = DeckGoalsSerializer
    lookup_url_kwarg = "deck_id"

    def get_queryset(self) -> QuerySet[Deck]:
        return learner_of(self.request).decks

    def patch(self, request: Request, deck_id: int) -> Response:
        goals = replace(DeckGoals.of(self.get_object()), **validated(DeckGoalsSerializer, request))
        deck = set_deck_goals(learner=learner_of(request), deck_id=deck_id, goals=goals)
        return Response(DeckGoalsSerializer(deck).data)


urlpatterns = [
    path("plan/", PlanView.as_view(), name="api-plan"),
    path("plan/preview/", PreviewView.as_view(), name="api-plan-preview"),
    path("plan/settings/", GoalsView.as_view(), name="api-plan-settings"),
    path("decks/<int:deck_id>/plan/", DeckGoalsView.as_view(), name="api-deck-plan"),
]
