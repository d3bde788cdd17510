from django.db import models

from flashcards.models.jobs import Job
from flashcards.models.learners import Learner


class SavedSearch(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="saved_searches")
    name = models.CharField(max_length=100)
    query = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="saved_search_name")]

    def __str__(self) -> str:
        return self.name


class Change(models.Model):
    """One action on many cards or notes, carried out and undone a step at a time."""

    class State(models.TextChoices):
        APPLYING = "applying"
        DONE = "done"
        UNDOING = "undoing"
        UNDONE = "undone"

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="changes")
    action = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=8, choices=State, default=State.APPLYING)
    # How many cards or notes it has altered so far.
    count = models.PositiveIntegerField(default=0)
    made_at = models.DateTimeField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.action} {self.pk}"

    @property
    def problem(self) -> str:
        """Why it stopped part of the way, if it did."""
        return self.job.message if self.job and self.job.state == Job.State.FAILED else ""

    @property
    def working(self) -> bool:
        return self.state in (self.State.APPLYING, self.State.UNDOING) and not self.problem


class ChangeStep(models.Model):
    change = models.ForeignKey(Change, models.CASCADE, related_name="steps")
    items = models.JSONField()
    # What undoing this step needs; empty unless the step is applied.
    before = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Step {self.pk} of change {self.change_id}"
