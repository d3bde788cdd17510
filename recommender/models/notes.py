"""What tag suggestions and related cards both keep about notes."""

from django.db import models

from flashcards.models import Learner, Note


class NoteEdit(models.Model):
    """A short log by which anything built from a learner's notes catches up with them."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="note_edits", db_index=False)
    # Not a foreign key, since the note may be gone. Empty when too many changed to list.
    note_id = models.BigIntegerField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["owner", "id"], name="note_edits_in_order")]

    def __str__(self) -> str:
        return f"Edit {self.pk}"


class NoteEmbedding(models.Model):
    note = models.OneToOneField(Note, models.CASCADE, primary_key=True, related_name="+")
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="+", db_index=False)
    # Of the model's name and the text, so that a vector is never taken for another's.
    digest = models.BigIntegerField()
    # A signed byte for each dimension.
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="embeddings_of_learner")]

    def __str__(self) -> str:
        return f"Embedding of note {self.pk}"
