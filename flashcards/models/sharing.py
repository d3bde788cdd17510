"""Published decks, the copies that follow them, and groups."""

import secrets
from collections.abc import Iterable

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from flashcards.models.learners import Learner
from flashcards.models.library import Deck, MediaFile
from flashcards.models.planning import Exam

MOST_STARS = 5


def new_code() -> str:
    return secrets.token_urlsafe(16)


class Group(models.Model):
    """A family or a class. Its owner is a member too."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="owned_groups")
    name = models.CharField(max_length=100)
    # Whoever has it may join.
    code = models.CharField(max_length=32, unique=True, default=new_code)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("group", args=[self.pk])

    @property
    def link_path(self) -> str:
        return reverse("join-group", args=[self.code])


class Membership(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="memberships", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "group"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.owner} in {self.group}"


class Publication(models.Model):
    """A deck's entry in the library. Reach it through `sharing.access.visible_publications`."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="publications")
    deck = models.OneToOneField(Deck, models.CASCADE, related_name="publication")
    title = models.CharField(max_length=120)
    description = models.TextField(blank=True)
    with_tags = models.BooleanField(default=False)

    on_site = models.BooleanField(default=False)
    groups = models.ManyToManyField(Group, blank=True, related_name="publications")
    link = models.CharField(max_length=32, blank=True)

    # Counts the editions. It is 0 until the first has been made.
    version = models.PositiveIntegerField(default=0)
    published_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    # Kept here so that the library can list and sort without counting.
    card_count = models.PositiveIntegerField(default=0)
    subscriber_count = models.PositiveIntegerField(default=0)
    rating_count = models.PositiveIntegerField(default=0)
    star_total = models.PositiveIntegerField(default=0)
    # The title and topics, then on a second line the description, folded for searching.
    search_text = models.TextField(blank=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["link"], condition=~Q(link=""), name="one_deck_a_link")
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("publication", args=[self.pk])

    @property
    def link_path(self) -> str:
        return reverse("publication-link", args=[self.link])

    @property
    def origin(self) -> str:
        """Marks its copies. An id alone would be another deck's on a site that a backup goes to."""
        return f"{self.pk}-{self.published_at.timestamp():.6f}"

    @property
    def stars(self) -> float | None:
        return self.star_total / self.rating_count if self.rating_count else None


class Topic(models.Model):
    """One of the library's tags on a publication, as opposed to a tag on a note."""

    publication = models.ForeignKey(
        Publication, models.CASCADE, related_name="topics", db_index=False
    )
    name = models.CharField(max_length=40)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["publication", "name"], name="topic_once")]
        indexes = [models.Index(fields=["name", "publication"], name="topic_publications")]

    def __str__(self) -> str:
        return self.name


class Edition(models.Model):
    """With its `SharedNote`s, all that others can read of a deck, as it was last published."""

    publication = models.OneToOneField(Publication, models.CASCADE, primary_key=True)
    # The commonest words on its cards, folded for searching. First, so that a search reads no more.
    words = models.TextField(blank=True)
    # The plain text of notes from all through the deck, a line each.
    sample = models.TextField(blank=True)
    # The fields of `NoteTypeRecord`s and of `DeckRecord`s, whose names leave out the deck's own.
    note_types = models.JSONField(default=list)
    decks = models.JSONField(default=list)
    # {name: [sha1, size]}. The bytes are the author's.
    media = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Edition of {self.publication_id}"

    def files(self, names: Iterable[str] | None = None) -> dict[str, MediaFile]:
        """Unsaved rows for those of the names that it lists, or for all."""
        author, listed = self.publication.owner_id, self.media
        return {
            name: MediaFile(owner_id=author, name=name, sha1=listed[name][0], size=listed[name][1])
            for name in (listed if names is None else names)
            if name in listed
        }


class SharedNote(models.Model):
    publication = models.ForeignKey(
        Publication, models.CASCADE, related_name="notes", db_index=False
    )
    # The guid of the author's note, and the one that every copy of it has.
    source_guid = models.TextField()
    guid = models.TextField(unique=True)
    note_type = models.BigIntegerField()
    content = models.TextField()
    tags = models.TextField(blank=True)
    # Each card's deck, by `sharing.parts.card_key`.
    cards = models.JSONField()
    position = models.BigIntegerField()
    added_in = models.PositiveIntegerField()
    changed_in = models.PositiveIntegerField()
    removed = models.BooleanField(default=False, db_default=False)
    # What it was in editions that a copy may still be at: see `sharing.parts.Wording`.
    earlier = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["publication", "source_guid"], name="shared_once")
        ]
        indexes = [models.Index(fields=["publication", "position"], name="shared_order")]

    def __str__(self) -> str:
        return self.guid


class Subscription(models.Model):
    """Ties a learner's own copy to its origin. The copy outlives both this and the origin."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="subscriptions", db_index=False)
    publication = models.ForeignKey(Publication, models.CASCADE, related_name="subscriptions")
    deck = models.ForeignKey(Deck, models.SET_NULL, null=True, related_name="subscriptions")
    # False once they have unsubscribed.
    active = models.BooleanField(default=True)
    share_tags = models.BooleanField(default=False)
    # The link by which they came, which admits them for as long as it stands.
    link = models.CharField(max_length=32, blank=True)
    subscribed_at = models.DateTimeField(default=timezone.now)
    # How many of its cards they have answered, counted every few hours.
    cards_studied = models.PositiveIntegerField(default=0)

    # The edition that the copy has been brought up to.
    version = models.PositiveIntegerField(default=0)
    # The next delivery also brings back what they have deleted.
    wants_all = models.BooleanField(default=True)
    # The note types and decks as they were given, renamed files, and what the last changes were.
    places = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "publication"], name="subscribed_once")
        ]

    def __str__(self) -> str:
        return f"{self.owner} takes {self.publication}"


class Rating(models.Model):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="ratings", db_index=False)
    publication = models.ForeignKey(Publication, models.CASCADE, related_name="ratings")
    stars = models.PositiveSmallIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(MOST_STARS)]
    )
    rated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "publication"], name="rated_once")]

    def __str__(self) -> str:
        return f"{self.stars} for {self.publication}"


class Assignment(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, related_name="assignments", db_index=False)
    publication = models.ForeignKey(Publication, models.CASCADE, related_name="assignments")
    deadline = models.DateField()
    assigned_at = models.DateTimeField(default=timezone.now)
    # The deadline as it stands in each member's plan.
    exams = models.ManyToManyField(Exam, related_name="assignments")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["group", "publication"], name="assigned_once")
        ]

    def __str__(self) -> str:
        return f"{self.publication} for {self.group}"

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])
