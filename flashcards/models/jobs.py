from django.db import models
from django.db.models import Q
from django.utils import timezone

from flashcards.models.learners import Learner


class Job(models.Model):
    """Work for Celery. The row, not the broker's message, is what survives a crash."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    owner = models.ForeignKey(Learner, models.CASCADE, null=True, blank=True, related_name="jobs")
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    progress = models.FloatField(default=0)
    # The present step or, once failed, the reason; both in the learner's words.
    message = models.TextField(blank=True)
    result = models.JSONField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    run_after = models.DateTimeField(default=timezone.now)
    # Until then a task is trusted to be on its way, or at work.
    leased_until = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "kind"], condition=Q(state="running"), name="one_job_at_a_time"
            ),
            # A null owner equals no other.
            models.UniqueConstraint(
                fields=["kind"],
                condition=Q(state="running", owner=None),
                name="one_chore_at_a_time",
            ),
        ]
        indexes = [models.Index(fields=["state", "run_after"], name="job_ready")]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)

    @property
    def learner(self) -> Learner:
        """The owner, for the kinds of job that always have one."""
        assert self.owner is not None
        return self.owner
