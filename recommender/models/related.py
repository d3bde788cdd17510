from django.db import models
from django.db.models import F, Q

from flashcards.models import Learner, Note


class NoteLink(models.Model):
    """The learner has said that two notes are related, or are not. It has no direction."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="note_links")
    first = models.ForeignKey(Note, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Note, models.CASCADE, related_name="+")
    related = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["first", "second"], name="note_link"),
            models.CheckConstraint(condition=~Q(first=F("second")), name="link_joins_two_notes"),
        ]

    def __str__(self) -> str:
        return f"Link of notes {self.first_id} and {self.second_id}"


class LikelyDuplicate(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="likely_duplicates")
    first = models.ForeignKey(Note, models.CASCADE, related_name="+")
    second = models.ForeignKey(Note, models.CASCADE, related_name="+")
    likeness = models.FloatField()

    def __str__(self) -> str:
        return f"Notes {self.first_id} and {self.second_id}"


class GraphPiece(models.Model):
    """Arrays of a stored graph. A piece never changes, so any process may keep it by its stamp."""

    stamp = models.UUIDField(primary_key=True)
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="graph_pieces")
    content = models.BinaryField()

    def __str__(self) -> str:
        return str(self.stamp)


class StoredGraph(models.Model):
    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True, related_name="+")
    # The stamp of the piece that lists all the others.
    contents = models.UUIDField()
    # The last `NoteEdit` that it holds, and how many it has taken online since it was built.
    through = models.BigIntegerField()
    edits = models.PositiveIntegerField(default=0)
    # Whose embeddings it holds, if any.
    model = models.TextField(blank=True)
    notes = models.PositiveIntegerField()
    embedded = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Graph of {self.owner_id}"
