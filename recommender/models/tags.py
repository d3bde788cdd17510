from django.db import models

from flashcards.models import Deck, Job, Learner, Note


class TagModel(models.Model):
    """What the worker has worked out from a learner's tagged notes."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True, related_name="+")
    # Names the layout of `history` and the embedding model of its vectors.
    form = models.TextField()
    stored_at = models.DateTimeField()
    # The last `NoteEdit` that `history` reflects.
    cursor = models.BigIntegerField()
    # The learner's own weights, and how many tagged notes they had when those were fitted.
    ranker = models.JSONField(null=True, blank=True)
    fitted_on = models.PositiveIntegerField(default=0)
    # Last, so that SQLite reads the other columns without walking through it.
    history = models.BinaryField()

    def __str__(self) -> str:
        return f"Tag model of learner {self.pk}"


class TagDismissal(models.Model):
    """The learner said that a suggested tag does not suit a note, saved or not."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="tag_dismissals")
    name = models.TextField()
    kind = models.CharField(max_length=8)
    note = models.ForeignKey(Note, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField(blank=True)
    made_ms = models.BigIntegerField()

    def __str__(self) -> str:
        return self.name


class TagReview(models.Model):
    """One run of "Tag this deck"."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="tag_reviews")
    deck = models.OneToOneField(Deck, models.CASCADE, related_name="+")
    # Untagged notes when it began, how many have been read, and the id of the last.
    total = models.PositiveIntegerField()
    read = models.PositiveIntegerField(default=0)
    last_note = models.BigIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Tag review of deck {self.deck_id}"

    @property
    def working(self) -> bool:
        return self.job is not None and not self.job.finished

    @property
    def problem(self) -> str:
        return self.job.message if self.job and self.job.state == Job.State.FAILED else ""


class TagProposal(models.Model):
    review = models.ForeignKey(TagReview, models.CASCADE, related_name="proposals", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    # [{"name": ..., "kind": ..., "chance": ..., "likely": ...}, ...], the best first.
    tags = models.JSONField()
    any_likely = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "note"], name="tag_proposal")]

    def __str__(self) -> str:
        return f"Tags proposed for note {self.note_id}"


class DeckTag(models.Model):
    deck = models.ForeignKey(Deck, models.CASCADE, related_name="own_tags", db_index=False)
    name = models.TextField()
    key = models.TextField()
    # False for one that was dismissed or removed, so that it is not suggested again.
    wanted = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["deck", "key"], name="deck_tag")]

    def __str__(self) -> str:
        return self.name


class DistinctTags(models.Model):
    """The learner keeps two tags that look alike. The keys are in order."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="distinct_tags")
    first = models.TextField()
    second = models.TextField()

    def __str__(self) -> str:
        return f"{self.first} is not {self.second}"
