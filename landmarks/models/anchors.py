from django.db import models

from flashcards.models import DaysOff, Deck, Exam, Learner, MediaFile, Note
from landmarks.models.calendars import Event


class Anchor(models.Model):
    """A deck that the learner has pinned to a landmark."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="anchors")
    deck = models.ForeignKey(Deck, models.CASCADE, related_name="anchors", db_index=False)
    event = models.ForeignKey(Event, models.CASCADE, related_name="anchors")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["deck", "event"], name="anchor_once")]

    def __str__(self) -> str:
        return f"{self.deck} at {self.event}"


class Decision(models.Model):
    """The answer to an offer: the exam or days off that follow the event, or neither for "no"."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="decisions")
    # Empty once the plan can no longer follow the event, until the learner says what to do.
    event = models.OneToOneField(Event, models.SET_NULL, null=True, related_name="decision")
    exam = models.ForeignKey(Exam, models.SET_NULL, null=True, related_name="+")
    days_off = models.ForeignKey(DaysOff, models.SET_NULL, null=True, related_name="+")
    # The event when it was last followed, so that a change made by hand stands until it moves.
    title = models.CharField(max_length=300, blank=True)
    first_day = models.IntegerField()
    last_day = models.IntegerField()

    def __str__(self) -> str:
        return f"Decision on {self.title}"


class Burst(models.Model):
    """The notes written on one day, and the picture that is most like all of theirs."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="bursts", db_index=False)
    day = models.IntegerField()
    notes = models.PositiveIntegerField()
    # Changes when any of the notes does.
    signature = models.BigIntegerField()
    # The rest is empty on a day without pictures.
    note = models.ForeignKey(Note, models.CASCADE, null=True, related_name="+")
    media = models.ForeignKey(MediaFile, models.CASCADE, null=True, related_name="+")
    pictures = models.PositiveIntegerField(default=0)
    # The colour histogram of the chosen picture, then the mean of the day's.
    histograms = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "day"], name="burst_of_day")]

    def __str__(self) -> str:
        return f"Burst of {self.notes} notes"
