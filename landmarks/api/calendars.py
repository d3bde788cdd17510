"""Calendars. A file is uploaded to `imports`, like any other."""

from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import learner_of
from landmarks.calendars import sources
from landmarks.models import Calendar


class CalendarSerializer(serializers.ModelSerializer[Calendar]):
    """Give an `address` to subscribe, or a `region` for public holidays."""

    kind = serializers.CharField(read_only=True, help_text=", ".join(Calendar.Kind.values))
    name = serializers.CharField(max_length=200, required=False)
    address = serializers.CharField(write_only=True, required=False, help_text="https or webcal")
    region = serializers.CharField(
        write_only=True, required=False, max_length=32, help_text="Such as PT or DE-BY."
    )
    event_count = serializers.IntegerField(read_only=True, default=0)
    refreshing = serializers.SerializerMethodField()

    class Meta:
        model = Calendar
        read_only_fields = ["refreshed_at", "problem"]
        fields = [
            *("id", "kind", "name", "address", "region", "event_count", "refreshing"),
            *read_only_fields,
        ]

    @cached_property
    def _refreshing(self) -> set[int]:
        return sources.being_refreshed(learner_of(self.context["request"]))

    def get_refreshing(self, calendar: Calendar) -> bool:
        return calendar.pk in self._refreshing

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if self.instance is None and ("address" in attrs) == ("region" in attrs):
            raise serializers.ValidationError(_("Give either an address or a region."))
        if self.instance is not None and "region" in attrs:
            raise serializers.ValidationError(_("Add another calendar for another region."))
        return attrs

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> Calendar:
        learner = learner_of(self.context["request"])
        if address := validated_data.pop("address", None):
            calendar = sources.subscribe(learner=learner, address=address, now=timezone.now())
        else:
            calendar = sources.add_holidays(learner=learner, region=validated_data["region"])
        return self.update(sources.calendars_of(learner).get(pk=calendar.pk), validated_data)

    @transaction.atomic
    def update(self, instance: Calendar, validated_data: dict[str, Any]) -> Calendar:
        if address := validated_data.get("address"):
            sources.change_address(calendar=instance, address=address, now=timezone.now())
        sources.rename_calendar(calendar=instance, name=validated_data.get("name", ""))
        return instance


class Calendars(generics.GenericAPIView[Calendar]):
    serializer_class = CalendarSerializer
    lookup_url_kwarg = "calendar_id"

    def get_queryset(self) -> QuerySet[Calendar]:
        return sources.calendars_of(learner_of(self.request))


class CalendarList(Calendars, generics.ListCreateAPIView[Calendar]):
    pass


class CalendarDetail(Calendars, generics.RetrieveUpdateDestroyAPIView[Calendar]):
    def perform_destroy(self, instance: Calendar) -> None:
        sources.remove_calendar(learner=instance.owner, calendar_id=instance.pk)


class CalendarRefresh(Calendars):
    @extend_schema(request=None, responses={202: CalendarSerializer})
    def post(self, request: Request, calendar_id: int) -> Response:
        """Fetch it now. It is done when `refreshing` is false."""
        calendar = self.get_object()
        sources.request_refresh(calendar)
        return Response(self.get_serializer(calendar).data, status.HTTP_202_ACCEPTED)


urlpatterns = [
    path("calendars/", CalendarList.as_view(), name="api-calendars"),
    path("calendars/<int:calendar_id>/", CalendarDetail.as_view(), name="api-calendar"),
    path(
        "calendars/<int:calendar_id>/refresh/",
        CalendarRefresh.as_view(),
        name="api-calendar-refresh",
    ),
]
