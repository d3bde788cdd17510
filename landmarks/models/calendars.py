from datetime import date, datetime

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from flashcards.days import from_ms
from flashcards.models import Learner
from landmarks.reading.records import FIRST_DATE, LAST_DATE

LANDMARK_FROM = 0.5
"""The memorability from which an event counts as a landmark."""
_DAY_RANGE = [
    MinValueValidator(FIRST_DATE.toordinal() - 1),
    MaxValueValidator(LAST_DATE.toordinal() + 1),
]


class Calendar(models.Model):
    """One source of a learner's events."""

    class Kind(models.TextChoices):
        FILE = "file", _("Uploaded file")
        SUBSCRIPTION = "subscription", _("Subscription")
        HOLIDAYS = "holidays", _("Public holidays")
        OWN = "own", _("Added by hand")

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="calendars", db_index=False)
    kind = models.CharField(max_length=12, choices=Kind)
    # Tells it from others of its kind: a region's code, or a digest of a file or an address.
    key = models.CharField(max_length=32, blank=True)
    name = models.CharField(max_length=200)
    # The learner's time zone when its days were laid out, and the last day that repeats reach.
    time_zone = models.CharField(max_length=64, blank=True)
    horizon_day = models.IntegerField(default=0)
    refreshed_at = models.DateTimeField(null=True, blank=True)
    # Why the latest refresh left the events as they were.
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "kind", "key"], name="calendar_identity")
        ]

    def __str__(self) -> str:
        return self.name


class CalendarText(models.Model):
    """A calendar as it was last read, so that its endless rules can be followed further."""

    calendar = models.OneToOneField(Calendar, models.CASCADE, related_name="text")
    compressed = models.BinaryField()

    def __str__(self) -> str:
        return f"Text of {self.calendar}"


class Subscription(models.Model):
    """Whoever has the address can read the calendar, so it has a table that nothing exports."""

    calendar = models.OneToOneField(Calendar, models.CASCADE, related_name="subscription")
    address = models.TextField()
    tried_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Subscription to {self.calendar}"


class Event(models.Model):
    """One uncancelled occurrence. It keeps its row when a refresh moves or renames it."""

    class Kind(models.TextChoices):
        EVENT = "event", _("Event")
        HOLIDAY = "holiday", _("Holiday")

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="events", db_index=False)
    calendar = models.ForeignKey(Calendar, models.CASCADE, related_name="events", db_index=False)
    # Digests of its UID, and of that with its place in the series.
    series = models.CharField(max_length=32)
    key = models.CharField(max_length=32)
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.EVENT)
    title = models.CharField(max_length=300, blank=True)
    location = models.CharField(max_length=300, blank=True)
    # The end is excluded. Whole days run from midnight to midnight in the learner's time zone.
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()
    all_day = models.BooleanField(default=False)
    # The ordinals of the learner's dates that it touches, both included.
    first_day = models.IntegerField(validators=_DAY_RANGE)
    last_day = models.IntegerField(validators=_DAY_RANGE)
    recurring = models.BooleanField(default=False)
    # The rest of what the model reads, as a `reading.records.Details` in JSON.
    details = models.TextField(default="{}")
    # What the title is about: one of `memorability.subjects.SUBJECTS`.
    subject = models.CharField(max_length=16, blank=True)
    # The model's P(landmark), and the properties that raised it most.
    probability = models.FloatField(default=0)
    reasons = models.CharField(max_length=200, blank=True)
    label = models.BooleanField(null=True, blank=True)
    # 1 or 0 by the learner's label, or else the probability.
    memorability = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["calendar", "key"], name="event_identity"),
            models.CheckConstraint(condition=Q(end_ms__gte=F("start_ms")), name="event_in_order"),
        ]
        indexes = [
            models.Index(
                fields=["owner", "first_day", "last_day", "memorability"], name="event_by_day"
            ),
            models.Index(fields=["owner", "-memorability"], name="event_by_memorability"),
        ]

    def __str__(self) -> str:
        return self.title or str(_("Untitled event"))

    def get_absolute_url(self) -> str:
        return reverse("event", args=[self.pk])

    @property
    def start(self) -> datetime:
        return from_ms(self.start_ms)

    @property
    def end(self) -> datetime:
        return from_ms(self.end_ms)

    @property
    def dates(self) -> tuple[date, date]:
        return date.fromordinal(self.first_day), date.fromordinal(self.last_day)

    @property
    def is_landmark(self) -> bool:
        return self.memorability >= LANDMARK_FROM
