from django.db import models

from flashcards.models.learners import Learner
from flashcards.models.library import Note


class LookAlikes(models.Model):
    """The notes whose cards are kept apart from this one's, as its own are from each other."""

    note = models.OneToOneField(Note, models.CASCADE, primary_key=True, related_name="look_alikes")
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="look_alikes")
    # Ids with spaces between, so that a query for cards gets them as one more column.
    others = models.TextField()

    class Meta:
        verbose_name_plural = "look-alikes"

    def __str__(self) -> str:
        return f"Look-alikes of note {self.pk}"


def listed_ids(others: str | None) -> list[int]:
    return [int(pk) for pk in (others or "").split()]
