"""Events and their labels."""

from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import OwnedField, learner_of, validated
from landmarks.calendars import own_events
from landmarks.calendars.labels import label_event, next_to_label
from landmarks.calendars.listing import stored_between
from landmarks.calendars.reasons import reasons_for
from landmarks.models import Event
from landmarks.reading.records import LONGEST_TEXT


class EventSerializer(serializers.ModelSerializer[Event]):
    kind = serializers.CharField(help_text=", ".join(Event.Kind.values))
    start = serializers.DateTimeField()
    end = serializers.DateTimeField(help_text="Excluded.")
    reasons = serializers.SerializerMethodField()

    class Meta:
        model = Event
        fields = [
            *("id", "calendar", "kind", "title", "location", "start", "end", "all_day"),
            *("recurring", "subject", "probability", "label", "memorability", "reasons"),
        ]

    def get_reasons(self, event: Event) -> list[str]:
        return reasons_for(event)


@extend_schema_field(OpenApiTypes.STR)
class DayOrTimeField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        text = super().to_internal_value(data)
        try:
            return (datetime if len(text) > len("2025-01-31") else date).fromisoformat(text)
        except ValueError:
            raise serializers.ValidationError(_("Use 2025-01-31 or 2025-01-31T09:00.")) from None


class OwnEventSerializer(serializers.Serializer[Any]):
    """Dates give whole days, with `end` the last of them. Times give an hour if there is no end."""

    title = serializers.CharField(max_length=LONGEST_TEXT)
    start = DayOrTimeField()
    end = DayOrTimeField(required=False, allow_null=True)
    location = serializers.CharField(max_length=LONGEST_TEXT, default="", allow_blank=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if type(attrs.get("end") or attrs["start"]) is not type(attrs["start"]):
            raise serializers.ValidationError(_("Give two dates or two times."))
        return attrs


class EventQuerySerializer(serializers.Serializer[Any]):
    to = serializers.DateField(default=None, help_text="The first day left out.")
    calendar = OwnedField("calendars", required=False)
    title = serializers.CharField(required=False, max_length=LONGEST_TEXT, help_text="Part of it.")
    least = serializers.FloatField(
        required=False, min_value=0, max_value=1, help_text="The least memorability."
    )
    labelled = serializers.BooleanField(default=None, allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        return {"from": serializers.DateField(default=None), **super().get_fields()}


class EventLabelSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        help_text = "Null leaves it to the model."
        return {"label": serializers.BooleanField(allow_null=True, help_text=help_text)}


class Events(generics.GenericAPIView[Event]):
    serializer_class = EventSerializer
    lookup_url_kwarg = "event_id"

    def get_queryset(self) -> QuerySet[Event]:
        return learner_of(self.request).events.all()


@extend_schema_view(get=extend_schema(parameters=[EventQuerySerializer]))
class EventList(Events, generics.ListAPIView[Event]):
    def filter_queryset(self, queryset: Any) -> Any:
        asked = validated(EventQuerySerializer, self.request)
        events = stored_between(learner_of(self.request), asked["from"], asked["to"])
        lookups = {
            "calendar": "calendar",
            "title": "title__icontains",
            "least": "memorability__gte",
        }
        if asked["labelled"] is not None:
            events = events.filter(label__isnull=not asked["labelled"])
        return events.filter(**{lookups[name]: asked[name] for name in lookups if name in asked})

    @extend_schema(request=OwnEventSerializer, responses={201: EventSerializer})
    def post(self, request: Request) -> Response:
        """Add an event by hand."""
        given = validated(OwnEventSerializer, request)
        event = own_events.save_event(learner=learner_of(request), **given)
        return Response(EventSerializer(event).data, status.HTTP_201_CREATED)


class EventDetail(Events, generics.RetrieveDestroyAPIView[Event]):
    """Only an event that was added by hand can be changed or removed."""

    @extend_schema(request=OwnEventSerializer)
    def put(self, request: Request, event_id: int) -> Response:
        given = validated(OwnEventSerializer, request)
        event = own_events.save_event(learner=learner_of(request), event_id=event_id, **given)
        return Response(EventSerializer(event).data)

    def perform_destroy(self, instance: Event) -> None:
        own_events.remove_event(learner=instance.owner, event_id=instance.pk)


class EventLabel(Events):
    @extend_schema(request=EventLabelSerializer)
    def put(self, request: Request, event_id: int) -> Response:
        """Say whether it is a landmark. The learner's model is then retrained."""
        given = validated(EventLabelSerializer, request)
        event = label_event(learner=learner_of(request), event_id=event_id, **given)
        return Response(EventSerializer(event).data)


class EventToLabel(Events):
    @extend_schema(responses={200: EventSerializer, 204: None})
    def get(self, request: Request) -> Response:
        """The event whose label would teach the model most."""
        event = next_to_label(learner=learner_of(request), now=timezone.now())
        if event is None:
            return Response(status=status.HTTP_204_NO_CONTENT)
        return Response(EventSerializer(event).data)


urlpatterns = [
    path("events/", EventList.as_view(), name="api-events"),
    path("events/to-label/", EventToLabel.as_view(), name="api-event-to-label"),
    path("events/<int:event_id>/", EventDetail.as_view(), name="api-event"),
    path("events/<int:event_id>/label/", EventLabel.as_view(), name="api-event-label"),
]
