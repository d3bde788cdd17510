from django.db import models

from flashcards.models import Learner


class Habits(models.Model):
    """What a learner tends to do next, and how often that was foreseen."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True, related_name="+")
    # The fields of `habits.ipam.Ipam`.
    state = models.JSONField(default=dict)
    acted_at = models.DateTimeField(null=True)

    predictions = models.PositiveIntegerField(default=0)
    ipam_top_1 = models.PositiveIntegerField(default=0)
    ipam_top_5 = models.PositiveIntegerField(default=0)
    frequent_top_1 = models.PositiveIntegerField(default=0)
    frequent_top_5 = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "habits"

    def __str__(self) -> str:
        return f"Habits of learner {self.pk}"
