"""Exams and days off."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from rest_framework import generics, serializers

from flashcards.api.base import OwnedField, learner_of
from flashcards.models import DaysOff, Exam
from flashcards.study import dates


class ExamSerializer(serializers.ModelSerializer[Exam]):
    """On a deck or a tag, and all below it. Giving one replaces the other."""

    deck = OwnedField("decks", allow_null=True, required=False)
    tag = serializers.CharField(allow_null=True, required=False, help_text="Its whole name.")

    class Meta:
        model = Exam
        fields = ["id", "title", "date", "deck", "tag"]

    def create(self, validated_data: dict[str, Any]) -> Exam:
        return self.update(Exam(), validated_data)

    def update(self, instance: Exam, validated_data: dict[str, Any]) -> Exam:
        subject: dict[str, Any] = {"deck": instance.deck, "tag": instance.tag and instance.tag.name}
        values = validated_data if subject.keys() & validated_data else subject | validated_data
        return dates.save_exam(
            learner=learner_of(self.context["request"]),
            exam_id=instance.pk,
            day=values.get("date", instance.date),
            title=values.get("title", instance.title),
            deck=values.get("deck"),
            tag=values.get("tag") or "",
            now=timezone.now(),
        )


class DaysOffSerializer(serializers.ModelSerializer[DaysOff]):
    """Both `first` and `last` are days off."""

    class Meta:
        model = DaysOff
        fields = ["id", "title", "first", "last"]

    def create(self, validated_data: dict[str, Any]) -> DaysOff:
        return self.update(DaysOff(), validated_data)

    def update(self, instance: DaysOff, validated_data: dict[str, Any]) -> DaysOff:
        saved = {name: getattr(instance, name) for name in ("title", "first", "last")}
        return dates.save_days_off(
            learner=learner_of(self.context["request"]),
            days_off_id=instance.pk,
            now=timezone.now(),
            **(saved | validated_data),
        )


class Exams(generics.GenericAPIView[Exam]):
    serializer_class = ExamSerializer
    lookup_url_kwarg = "exam_id"

    def get_queryset(self) -> QuerySet[Exam]:
        return learner_of(self.request).exams.filter(deck__deletion=None).select_related("tag")


class ExamList(Exams, generics.ListCreateAPIView[Exam]):
    pass


class ExamDetail(Exams, generics.RetrieveUpdateDestroyAPIView[Exam]):
    def perform_destroy(self, instance: Exam) -> None:
        dates.remove_exam(learner=instance.owner, exam_id=instance.pk)


class Breaks(generics.GenericAPIView[DaysOff]):
    serializer_class = DaysOffSerializer
    lookup_url_kwarg = "days_off_id"

    def get_queryset(self) -> QuerySet[DaysOff]:
        return learner_of(self.request).days_off.all()


class DaysOffList(Breaks, generics.ListCreateAPIView[DaysOff]):
    pass


class DaysOffDetail(Breaks, generics.RetrieveUpdateDestroyAPIView[DaysOff]):
    def perform_destroy(self, instance: DaysOff) -> None:
        dates.remove_days_off(learner=instance.owner, days_off_id=instance.pk)


urlpatterns = [
    path("exams/", ExamList.as_view(), name="api-exams"),
    path("exams/<int:exam_id>/", ExamDetail.as_view(), name="api-exam"),
    path("days-off/", DaysOffList.as_view(), name="api-days-off-list"),
    path("days-off/<int:days_off_id>/", DaysOffDetail.as_view(), name="api-days-off"),
]
