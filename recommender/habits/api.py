from typing import Any

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import learner_of, validated
from flashcards.models import Learner
from recommender.habits import commands, history


class HitRatesSerializer(serializers.Serializer[Any]):
    predictions = serializers.IntegerField()
    ipam_top_1 = serializers.FloatField(allow_null=True)
    ipam_top_5 = serializers.FloatField(allow_null=True)
    frequent_top_1 = serializers.FloatField(allow_null=True)
    frequent_top_5 = serializers.FloatField(allow_null=True)


class HabitsSerializer(serializers.Serializer[Any]):
    enabled = serializers.BooleanField(help_text="Switching off also clears the history.")
    hit_rates = HitRatesSerializer(read_only=True)


class CommandSerializer(serializers.Serializer[Any]):
    action = serializers.CharField()
    title = serializers.CharField(source="label")
    url = serializers.CharField()


class TypedSerializer(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, max_length=commands.LONGEST_QUERY)


class HabitActionSerializer(serializers.Serializer[Any]):
    action = serializers.CharField(help_text='Such as "add-note", "study:12" or "deck:12".')

    def validate_action(self, action: str) -> str:
        known = commands.all_commands(learner_of(self.context["request"]))
        if all(command.action != action for command in known):
            raise serializers.ValidationError("There is no such action.")
        return action


def _described(learner: Learner) -> Response:
    habits = {"enabled": learner.remembers_habits, "hit_rates": history.hit_rates(learner)}
    return Response(HabitsSerializer(habits).data)


class Habits(views.APIView):
    serializer_class = HabitsSerializer

    def get(self, request: Request) -> Response:
        return _described(learner_of(request))

    def put(self, request: Request) -> Response:
        on = validated(HabitsSerializer, request)["enabled"]
        history.switch_history(learner=learner_of(request), on=on)
        return _described(learner_of(request))

    def delete(self, request: Request) -> Response:
        """Clear the history."""
        history.clear_history(learner=learner_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Actions(views.APIView):
    @extend_schema(parameters=[TypedSerializer], responses=CommandSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The palette: what fits `q`, the likeliest next action first."""
        typed = validated(TypedSerializer, request)["q"]
        found = commands.completions(learner=learner_of(request), typed=typed)
        return Response(CommandSerializer(found, many=True).data)

    @extend_schema(request=HabitActionSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Add to the history. Pages opened in a browser add themselves."""
        action = validated(HabitActionSerializer, request)["action"]
        history.record_action(learner=learner_of(request), action=action, now=timezone.now())
        return Response(status=status.HTTP_204_NO_CONTENT)


class SiteHitRates(views.APIView):
    @extend_schema(responses=HitRatesSerializer)
    def get(self, request: Request) -> Response:
        """Over all learners, for those who may see the status page."""
        if not request.user.has_perm("flashcards.view_job"):
            raise exceptions.PermissionDenied
        return Response(HitRatesSerializer(history.hit_rates()).data)


urlpatterns = [
    path("habits/", Habits.as_view(), name="api-habits"),
    path("habits/actions/", Actions.as_view(), name="api-habit-actions"),
    path("habits/site/", SiteHitRates.as_view(), name="api-habits-site"),
]
