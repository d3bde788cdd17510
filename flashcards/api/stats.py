from datetime import date
from typing import Any

from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import learner_of, validated
from flashcards.stats.progress import Period, Progress, progress_of
from flashcards.stats.scope import scope_of
from flashcards.stats.summaries import NotReady


class StatsQuery(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None, help_text="A deck's id; includes its subdecks.")
    tag = serializers.CharField(default="", help_text="A tag's name; includes the tags below it.")
    period = serializers.ChoiceField(Period.choices, default=Period.QUARTER)


class KnownOnDay(serializers.Serializer[Any]):
    date = serializers.DateField()
    seen = serializers.IntegerField()
    known = serializers.FloatField(help_text="The sum of the seen cards' estimated recall.")


class WorkOnDay(serializers.Serializer[Any]):
    date = serializers.DateField()
    answers = serializers.IntegerField()
    minutes = serializers.FloatField()


class PassesInSpan(serializers.Serializer[Any]):
    date = serializers.DateField(help_text="The span's last day.")
    reviews = serializers.IntegerField()
    passes = serializers.IntegerField()


class MinutesOnDay(serializers.Serializer[Any]):
    date = serializers.DateField()
    minutes = serializers.FloatField()
    budget = serializers.FloatField()


class BoxFlow(serializers.Serializer[Any]):
    box = serializers.IntegerField()
    cards = serializers.IntegerField()
    moved_up = serializers.IntegerField()
    fell_back = serializers.IntegerField()


class WeakTag(serializers.Serializer[Any]):
    name = serializers.CharField()
    cards = serializers.IntegerField()
    recall = serializers.FloatField()
    pass_rate = serializers.FloatField(allow_null=True)


class Stats(serializers.Serializer[Any]):
    first_day = serializers.DateField()
    today = serializers.DateField()
    answers = serializers.IntegerField()
    minutes = serializers.FloatField()
    new_cards = serializers.IntegerField()
    streak = serializers.IntegerField()
    longest_streak = serializers.IntegerField()
    recall = serializers.FloatField(allow_null=True)
    recall_target = serializers.FloatField()
    pass_rate = serializers.FloatField(allow_null=True)
    expected_pass_rate = serializers.FloatField()
    known = KnownOnDay(many=True)
    days = WorkOnDay(many=True, help_text="The days of the period with any study.")
    passes = PassesInSpan(many=True)
    forecast = MinutesOnDay(many=True)
    forecast_is_planned = serializers.BooleanField(
        help_text="False when the forecast covers only the reviews that already have a date."
    )
    boxes = BoxFlow(many=True)
    weakest_tags = WeakTag(many=True)


@extend_schema(
    parameters=[StatsQuery],
    responses={
        200: Stats,
        503: OpenApiResponse(description="A long history is being read; ask again shortly."),
    },
)
@api_view(["GET"])
def stats(request: Request) -> Response:
    """The numbers behind the progress page."""
    asked = validated(StatsQuery, request)
    scope = scope_of(learner=learner_of(request), deck_id=asked["deck"], tag=asked["tag"])
    try:
        progress = progress_of(scope=scope, period=Period(asked["period"]), now=timezone.now())
    except NotReady:
        detail = {"detail": _("Your history is being read. Try again shortly.")}
        return Response(detail, status.HTTP_503_SERVICE_UNAVAILABLE, headers={"Retry-After": "2"})
    return Response(Stats(_flattened(progress)).data)


def _flattened(progress: Progress) -> dict[str, Any]:
    knowledge, work, passes = progress.knowledge, progress.work, progress.passes
    outlook, flow, today = progress.outlook, progress.flow, progress.today
    days = _dated(range(work.first_day, today + 1), answers=work.answers, minutes=work.seconds / 60)
    ahead = range(today, today + len(outlook.minutes))
    boxes = range(1, len(flow.cards) + 1)
    return {
        "first_day": date.fromordinal(progress.first_day),
        "today": date.fromordinal(today),
        "answers": progress.answers,
        "minutes": progress.minutes,
        "new_cards": flow.arrived,
        "streak": work.streak,
        "longest_streak": work.longest_streak,
        "recall": knowledge.recall[-1] if knowledge.seen[-1] else None,
        "recall_target": outlook.target,
        "pass_rate": passes.rate,
        "expected_pass_rate": outlook.pass_rate,
        "known": _dated(knowledge.days, seen=knowledge.seen, known=knowledge.known),
        "days": [day for day in days[progress.first_day - work.first_day :] if day["answers"]],
        "passes": _dated(passes.days, reviews=passes.reviews, passes=passes.passes),
        "forecast": _dated(ahead, minutes=outlook.minutes, budget=outlook.budget),
        "forecast_is_planned": outlook.planned,
        "boxes": _records(box=boxes, cards=flow.cards, moved_up=flow.rose, fell_back=flow.fell),
        "weakest_tags": progress.weakest_tags,
    }


def _records(**columns: Any) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _dated(days: Any, **columns: Any) -> list[dict[str, Any]]:
    return _records(date=map(date.fromordinal, days), **columns)


urlpatterns = [path("stats/", stats, name="api-stats")]
