from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from flashcards.models.learners import Learner
from flashcards.models.library import Binnable, Deck, Importable, Note, bin_index


class Phase(models.IntegerChoices):
    NEW = 0, _("New")
    LEARNING = 1, _("Learning")
    REVIEW = 2, _("Review")
    RELEARNING = 3, _("Relearning")


class Flag(models.IntegerChoices):
    NONE = 0, _("No flag")
    RED = 1, _("Red")
    ORANGE = 2, _("Orange")
    GREEN = 3, _("Green")
    BLUE = 4, _("Blue")
    PINK = 5, _("Pink")
    TURQUOISE = 6, _("Turquoise")
    PURPLE = 7, _("Purple")


# Carried in the queue's indexes, so that counting a day's work never has to visit the table.
_AVAILABILITY = ["suspended", "buried_until_ms", "deletion", "batch"]
_ACTIVE = Q(suspended=False, deletion=None)
OFTEN_LAPSED = Q(lapses__gte=4)
# True of every card. Only a query that says so can use the `card_browse` index, which SQLite
# would otherwise prefer even to a lookup by id.
BROWSING = Q(ordinal__gte=0)


class Card(Importable, Binnable):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_cards", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="cards", db_index=False)
    deck = models.ForeignKey(Deck, models.RESTRICT, related_name="cards")
    # The template's index, or the cloze number less one.
    ordinal = models.PositiveSmallIntegerField()
    # New cards are introduced from the lowest position up.
    position = models.BigIntegerField(default=0)
    suspended = models.BooleanField(default=False)
    buried_until_ms = models.BigIntegerField(default=0, db_default=0)
    flag = models.PositiveSmallIntegerField(choices=Flag, default=Flag.NONE)
    # On a shared card, what other people's answers add to the difficulty that it starts from.
    pooled_difficulty = models.FloatField(default=0, db_default=0)

    # From here to `lapses`, everything follows from the review log.
    phase = models.PositiveSmallIntegerField(choices=Phase, default=Phase.NEW)
    # Empty exactly while the card is new. A review card is due for the whole day that holds it.
    due_ms = models.BigIntegerField(null=True, blank=True)
    # The due date was imported or set by hand, so a new plan leaves it alone.
    pinned = models.BooleanField(default=False, db_default=False)
    memory = models.BinaryField(null=True)
    strength = models.FloatField(null=True, blank=True)
    difficulty = models.FloatField(null=True, blank=True)
    last_review_ms = models.BigIntegerField(null=True, blank=True)
    introduced_ms = models.BigIntegerField(null=True, blank=True)
    reps = models.PositiveIntegerField(default=0)
    lapses = models.PositiveIntegerField(default=0)

    source_id = models.BigIntegerField(null=True, blank=True)
    # What an imported card carried that Cairn only hands back on export.
    source = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "ordinal"], name="card_of_note")]
        indexes = [
            models.Index(
                fields=["owner", "due_ms", "position", "deck", "phase", *_AVAILABILITY],
                name="card_due",
            ),
            models.Index(
                fields=["deck", "phase", "due_ms", "position", *_AVAILABILITY],
                condition=_ACTIVE,
                name="card_queue",
            ),
            models.Index(
                fields=["deck", "strength", "difficulty", "last_review_ms", *_AVAILABILITY],
                condition=_ACTIVE & Q(strength__isnull=False),
                name="card_strength",
            ),
            models.Index(
                fields=["owner", "introduced_ms"],
                condition=Q(introduced_ms__isnull=False),
                name="card_introduced",
            ),
            models.Index(
                fields=["owner", "note", "ordinal", "deck", "deletion", "batch"],
                condition=BROWSING,
                name="card_browse",
            ),
            models.Index(
                fields=["deck", "introduced_ms"],
                condition=Q(introduced_ms__isnull=False),
                name="card_first_in_deck",
            ),
            models.Index(fields=["owner", "lapses"], condition=OFTEN_LAPSED, name="card_lapsing"),
            bin_index("card_bin"),
        ]

    def __str__(self) -> str:
        return f"Card {self.ordinal + 1} of note {self.note_id}"
