from django.db import models
from django.utils import timezone

from flashcards.models.learners import Learner


class OpenBatch(models.Model):
    """Exists from an import's first hidden row until those rows are published or swept."""

    owner = models.OneToOneField(Learner, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Unpublished import of {self.owner}"


class Parcel(models.Model):
    """A file on its way in or out, kept in storage for a day."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="parcels")
    name = models.TextField()
    storage_path = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
