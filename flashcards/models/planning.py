from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from flashcards.models.learners import Learner
from flashcards.models.library import Deck, Tag


class MemoryFit(models.Model):
    """A learner's recall model. It follows from their log, and can be made again."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True)
    # Empty while the shipped prior serves.
    parameters = models.JSONField(null=True, blank=True)
    # The part that every answer updates.
    context = models.JSONField(null=True, blank=True)
    fitted_at = models.DateTimeField(null=True, blank=True)
    answers_fitted = models.PositiveIntegerField(default=0)
    answers_since = models.PositiveIntegerField(default=0)
    # An undo or a late answer has left `context` slightly off, until the log is next replayed.
    needs_replay = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Memory of {self.owner}"


class StoredPlan(models.Model):
    """The planner's last good result, which answers read instead of waiting for a solver."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True)
    # New with each plan, so that a process can keep the one that it has already read.
    version = models.UUIDField(null=True, blank=True)
    made_at = models.DateTimeField(null=True, blank=True)
    # The day of the latest attempt, and why it gave no plan if it did not.
    tried_day = models.IntegerField(default=0)
    problem = models.TextField(blank=True)
    # "Study more" lets the learner go on until this much of that day is spent.
    more_day = models.IntegerField(default=0)
    more_until_seconds = models.FloatField(default=0)
    plan = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Plan of {self.owner}"


class Exam(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="exams")
    title = models.CharField(max_length=200, blank=True)
    date = models.DateField()
    deck = models.ForeignKey(Deck, models.CASCADE, null=True, blank=True, related_name="exams")
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, blank=True, related_name="exams")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(deck=None, tag__isnull=False) | Q(tag=None, deck__isnull=False),
                name="exam_on_deck_or_tag",
            )
        ]

    def __str__(self) -> str:
        return self.title or str(self.deck or self.tag)


class DaysOff(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="days_off")
    title = models.CharField(max_length=200, blank=True)
    first = models.DateField()
    last = models.DateField()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(last__gte=F("first")), name="days_off_in_order")
        ]

    def __str__(self) -> str:
        return self.title or f"{self.first} – {self.last}"


class ArrivalLimit(models.Model):
    """An admin's limits for a deck, for a learner or, with neither, for every learner."""

    DEFAULT_NEW_PER_DAY = 200

    learner = models.OneToOneField(Learner, models.CASCADE, null=True, blank=True)
    deck = models.OneToOneField(Deck, models.CASCADE, null=True, blank=True)
    new_per_day = models.PositiveIntegerField(
        _("arrival rate λ"),
        null=True,
        blank=True,
        help_text=_("Most new cards a day. Leave empty to inherit."),
    )
    being_learned = models.PositiveIntegerField(
        _("cards being learned at once"),
        null=True,
        blank=True,
        help_text=_("No new card arrives while this many are still weak. Leave empty to inherit."),
    )

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(learner=None) | Q(deck=None), name="limit_scope"),
            models.UniqueConstraint(
                Coalesce("learner", "deck", 0, output_field=models.BigIntegerField()),
                condition=Q(learner=None, deck=None),
                name="one_site_limit",
                violation_error_message=_("There is a site default already; change that one."),
            ),
        ]

    def __str__(self) -> str:
        if self.deck:
            return f"{self.deck.owner}: {self.deck}"
        return str(self.learner or _("Site default"))

    def clean(self) -> None:
        if self.learner_id and self.deck_id:
            raise ValidationError(_("Choose a learner or a deck, not both."))


class SprintClock(models.Model):
    """The learner's latest sprint. Its boxes follow from the answers given since it began."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True)
    # Empty for a sprint over every deck.
    deck = models.ForeignKey(Deck, models.CASCADE, null=True, blank=True, related_name="+")
    minutes = models.PositiveSmallIntegerField()
    began_at = models.DateTimeField()
    # The id of the last log entry before it.
    after_entry = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Sprint of {self.owner}"


class BacklogSample(models.Model):
    """How many of a learner's reviews were overdue early on one day."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="backlogs", db_index=False)
    day = models.IntegerField()
    overdue = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "day"], name="backlog_of_day")]

    def __str__(self) -> str:
        return f"Backlog of {self.owner}"
