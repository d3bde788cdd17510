"""What learners tell the deck recommender, and what it has learned."""

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from flashcards.models import Learner, Publication
from recommender.decks.core.evidence import Verdict

VERDICT_LABELS = {
    Verdict.INTERESTING.value: _("Interesting"),
    Verdict.MORE.value: _("More like this"),
    Verdict.KNOWN.value: _("Already know it"),
    Verdict.NOT_INTERESTING.value: _("Not interesting"),
}
LONGEST_GOAL = 200


class DeckFeedback(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="deck_feedback", db_index=False)
    publication = models.ForeignKey(Publication, models.CASCADE, related_name="feedback")
    verdict = models.CharField(max_length=16, choices=VERDICT_LABELS)
    given_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "publication"], name="one_verdict")]

    def __str__(self) -> str:
        return f"{self.verdict} for publication {self.publication_id}"


class Goal(models.Model):
    """What a learner wants to learn, in their own words. Nobody else is ever shown it."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="goals")
    text = models.CharField(max_length=LONGEST_GOAL)
    first_set_at = models.DateTimeField()
    set_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Goal {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("goal", args=[self.pk])


class OwnWords(models.Model):
    """The telling words of a learner's own decks. They shape that learner's profile alone."""

    owner = models.OneToOneField(Learner, models.CASCADE, primary_key=True, related_name="+")
    # {deck id: {word: weight}}
    bags = models.JSONField()
    counted_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Words of learner {self.pk}"


class DeckModel(models.Model):
    """The site's one trained `decks.core.model.Model`."""

    arrays = models.BinaryField()
    trained_at = models.DateTimeField()
    cpu_seconds = models.FloatField()

    def __str__(self) -> str:
        return f"Deck model of {self.trained_at}"
