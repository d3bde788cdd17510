from django.db import models

from flashcards.models.learners import Learner


class StoredSummary(models.Model):
    """A long log, digested for the progress page. It follows from the log and can be made again."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True)
    # New with each summary; it names the file that holds the arrays.
    version = models.UUIDField()
    layout = models.PositiveSmallIntegerField()
    made_at = models.DateTimeField()
    # How far it reaches: the learner's `published_batch`, and the id of the log's last entry.
    batch = models.PositiveIntegerField()
    last_entry = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Summary of {self.owner}"


class PastCalendar(models.Model):
    """Where a learner's days began until they travelled, or chose another hour."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="past_calendars")
    until_ms = models.BigIntegerField()
    time_zone = models.CharField(max_length=64)
    rollover_hour = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return self.time_zone
