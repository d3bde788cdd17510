from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection, models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from flashcards.bulk import fetch
from flashcards.days import Calendar

if TYPE_CHECKING:
    from flashcards.models import Card, Deck, MediaFile, Note, NoteType, Review, Tag

MOST_MINUTES = 720
RECALL_TARGET_RANGE = [MinValueValidator(0.8), MaxValueValidator(0.99)]


class Learner(models.Model):
    """One person's preferences, and the way in to everything that they own.

    `decks`, `notes`, `cards` and the like leave out what is in the bin and what an import has
    not yet published. The `all_` relations hold those too.
    """

    class Theme(models.TextChoices):
        AUTO = "auto", _("Same as the device")
        LIGHT = "light", _("Light")
        DARK = "dark", _("Dark")

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    # False until they have said how many minutes they have.
    welcomed = models.BooleanField(default=False)
    minutes_per_day = models.PositiveSmallIntegerField(
        default=15, validators=[MinValueValidator(1), MaxValueValidator(MOST_MINUTES)]
    )
    # Seven numbers from Monday on, or none when every day is the same.
    weekday_minutes = models.JSONField(default=list, blank=True)
    # Recall averaged over time, which is higher than the pass rate at review.
    recall_target = models.FloatField(default=0.95, validators=RECALL_TARGET_RANGE)
    max_interval_days = models.PositiveIntegerField(
        default=3650, validators=[MinValueValidator(7), MaxValueValidator(36500)]
    )
    time_zone = models.CharField(max_length=64, default="UTC")
    rollover_hour = models.PositiveSmallIntegerField(default=4, validators=[MaxValueValidator(23)])
    grade_buttons = models.PositiveSmallIntegerField(
        default=4, choices=[(4, _("Four: Again, Hard, Good, Easy")), (2, _("Two: Again, Good"))]
    )
    theme = models.CharField(max_length=8, choices=Theme, default=Theme.AUTO)
    text_size_percent = models.PositiveSmallIntegerField(
        default=100, validators=[MinValueValidator(70), MaxValueValidator(200)]
    )
    remembers_habits = models.BooleanField(default=True, db_default=True)
    # What they will probably do next, kept here so that the home page needs no query for it.
    likely_actions = models.TextField(blank=True, default="", db_default="", editable=False)
    # An import writes rows with the next number, and publishes them all by raising this one.
    published_batch = models.PositiveIntegerField(default=0, editable=False)

    def __str__(self) -> str:
        return self.user.get_username()

    @property
    def calendar(self) -> Calendar:
        return Calendar(ZoneInfo(self.time_zone), self.rollover_hour)

    @property
    def device_key(self) -> str:
        """Tells learners apart on a device, even those of two installs at one address."""
        return f"{self.pk}-{self.user.date_joined.timestamp():.0f}"

    @property
    def minutes_by_weekday(self) -> list[int]:
        return self.weekday_minutes or [self.minutes_per_day] * 7

    @property
    def decks(self) -> QuerySet[Deck]:
        return self.all_decks.filter(batch__lte=self.published_batch, deletion=None)

    @property
    def notes(self) -> QuerySet[Note]:
        return self.all_notes.filter(batch__lte=self.published_batch, deletion=None)

    @property
    def cards(self) -> QuerySet[Card]:
        return self.all_cards.filter(batch__lte=self.published_batch, deletion=None)

    @property
    def note_types(self) -> QuerySet[NoteType]:
        return self.all_note_types.filter(batch__lte=self.published_batch)

    @property
    def tags(self) -> QuerySet[Tag]:
        return self.all_tags.filter(batch__lte=self.published_batch)

    @property
    def media(self) -> QuerySet[MediaFile]:
        return self.all_media.filter(batch__lte=self.published_batch)

    @property
    def log(self) -> QuerySet[Review]:
        """Every entry of the review log, undos and what they undid included."""
        return self.all_reviews.filter(batch__lte=self.published_batch)

    @property
    def reviews(self) -> QuerySet[Review]:
        """The entries that stand."""
        return self.all_reviews.standing().filter(batch__lte=self.published_batch)

    def lock(self) -> None:
        """Make this transaction the only one changing this learner's study until it ends."""
        # SQLite's transactions hold its one write lock from the start.
        locking = "FOR NO KEY UPDATE" if connection.features.has_select_for_no_key_update else ""
        sql = f"SELECT published_batch FROM flashcards_learner WHERE user_id = %s {locking}"
        rows = fetch(sql, [self.pk])
        if not rows:
            raise Learner.DoesNotExist
        self.published_batch = rows[0][0]
