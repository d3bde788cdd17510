from collections.abc import Iterable
from typing import Self

from django.db import models
from django.db.models import Q

from flashcards.models.cards import Card, Phase
from flashcards.models.learners import Learner
from flashcards.models.library import Importable


class ReviewQuerySet(models.QuerySet["Review"]):
    def standing(self) -> Self:
        """Without undos and what they undid."""
        undone = Review.objects.filter(undoes__isnull=False).values("undoes")
        return self.filter(undoes=None).exclude(pk__in=undone)

    def of_cards(self, card_ids: Iterable[int]) -> Self:
        """For cards already scoped to their owner, whose index would be the slow way to them."""
        return self.filter(card__in=list(card_ids))


class Review(Importable):
    """One entry of the append-only log from which every card's state can be rebuilt."""

    class Kind(models.IntegerChoices):
        ANSWER = 0
        # An answer in a timed sprint; it counts towards memory like any other.
        SPRINT = 1
        # An answer that changes nothing.
        PRACTICE = 2
        # Back to new.
        RESET = 3
        # A due date set by hand.
        RESCHEDULE = 4
        # The state that a card arrived in.
        IMPORTED = 5
        UNDO = 6
        # A due date moved by the planner.
        REPLAN = 7

    ANSWERS = (Kind.ANSWER, Kind.SPRINT)

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_reviews", db_index=False)
    card = models.ForeignKey(
        Card, models.SET_NULL, null=True, blank=True, related_name="log", db_index=False
    )
    # Holds together the history of a card that no longer exists.
    former_card = models.BigIntegerField(null=True, blank=True)
    time_ms = models.BigIntegerField()
    kind = models.PositiveSmallIntegerField(choices=Kind, default=Kind.ANSWER)
    # 1 (Again) to 4 (Easy), or 0 when the entry is no answer.
    grade = models.PositiveSmallIntegerField(default=0)
    duration_ms = models.PositiveIntegerField(null=True, blank=True)
    # The card's phase when the entry was made.
    phase = models.PositiveSmallIntegerField(choices=Phase)
    # What the entry assigned; both are empty if it assigned nothing.
    next_phase = models.PositiveSmallIntegerField(choices=Phase, null=True, blank=True)
    due_ms = models.BigIntegerField(null=True, blank=True)
    # Made on the device, so that an answer which is sent twice counts once.
    answer_id = models.UUIDField(null=True, blank=True)
    undoes = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="+", db_index=False
    )
    # On an IMPORTED entry, the counts that the card's log may not show: {"reps", "lapses"}.
    state = models.JSONField(null=True, blank=True)
    # On an answer given here, the memory that undoing it puts back.
    memory_before = models.BinaryField(null=True)
    # On an answer given here, the chance of recall as it was estimated before the answer.
    predicted = models.FloatField(null=True, blank=True)

    # An Anki entry's own columns, kept for a lossless export. Intervals are days, or seconds when
    # negative. An IMPORTED entry has the card's interval in `source_interval`.
    source_type = models.SmallIntegerField(null=True, blank=True)
    source_interval = models.BigIntegerField(null=True, blank=True)
    source_last_interval = models.BigIntegerField(null=True, blank=True)
    source_factor = models.IntegerField(null=True, blank=True)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "answer_id"],
                condition=Q(answer_id__isnull=False),
                name="review_once",
            ),
            models.UniqueConstraint(
                fields=["undoes", "owner"], condition=Q(undoes__isnull=False), name="undo_once"
            ),
        ]
        indexes = [
            models.Index(fields=["card"], name="review_card"),
            models.Index(fields=["owner", "time_ms"], name="review_time"),
            # Today's answers are added up for every card shown, from this index alone.
            models.Index(
                fields=["owner", "time_ms", "kind", "duration_ms", "card", "batch", "answer_id"],
                condition=Q(answer_id__isnull=False),
                name="review_given_here",
            ),
            models.Index(fields=["owner", "id"], condition=Q(batch=0), name="review_made_here"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of card {self.card_id}"
