import unicodedata

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from flashcards.models.learners import RECALL_TARGET_RANGE, Learner

FIELD_SEPARATOR = "\x1f"
LEVEL_SEPARATOR = "::"


def name_key(name: str) -> str:
    """Names that differ only in case or in how an accent is encoded are the same name."""
    return unicodedata.normalize("NFC", name).casefold()


def subtree(name: str, *, through: str = "") -> Q:
    """Matches the deck or tag called `name` and all below it; `through` is like "deck__"."""
    key = name_key(name)
    return Q(**{f"{through}key": key}) | Q(**{f"{through}key__startswith": key + LEVEL_SEPARATOR})


class Importable(models.Model):
    # Hidden while it is above the owner's `published_batch`.
    batch = models.PositiveIntegerField(default=0, db_default=0, editable=False)

    class Meta:
        abstract = True


class Nested(Importable):
    """Named by its whole path, as in "Spanish::Verbs"."""

    name = models.TextField()
    key = models.TextField(editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def levels(self) -> list[str]:
        return self.name.split(LEVEL_SEPARATOR)

    @property
    def lineage_keys(self) -> list[str]:
        """The keys of those above it, and its own."""
        levels = self.key.split(LEVEL_SEPARATOR)
        return [LEVEL_SEPARATOR.join(levels[: depth + 1]) for depth in range(len(levels))]

    @property
    def leaf_name(self) -> str:
        return self.levels[-1]


class Deletion(models.Model):
    """One trip to the bin. What points here is hidden, and can be restored together."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="deletions")
    label = models.TextField()
    deleted_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.label


class Binnable(models.Model):
    deletion = models.ForeignKey(
        Deletion, models.RESTRICT, null=True, blank=True, editable=False, db_index=False
    )

    class Meta:
        abstract = True


def bin_index(name: str) -> models.Index:
    return models.Index(fields=["deletion"], condition=Q(deletion__isnull=False), name=name)


class Deck(Nested, Binnable):
    """Every ancestor of a deck is a deck too. Empty settings are inherited from above."""

    class Priority(models.IntegerChoices):
        PAUSED = 0, _("No new cards")
        LOW = 1, _("Low")
        NORMAL = 2, _("Normal")
        HIGH = 4, _("High")

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_decks", db_index=False)
    description = models.TextField(blank=True)
    priority = models.PositiveSmallIntegerField(choices=Priority, null=True, blank=True)
    recall_target = models.FloatField(null=True, blank=True, validators=RECALL_TARGET_RANGE)
    most_new_per_day = models.PositiveIntegerField(null=True, blank=True)
    allow_remote_images = models.BooleanField(default=False)
    # What an imported deck carried that Cairn only hands back on export.
    options = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="deck_name")]

    def get_absolute_url(self) -> str:
        return reverse("deck", args=[self.pk])


class Tag(Nested):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_tags", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="tag_name")]


class NoteType(Importable):
    class Kind(models.TextChoices):
        STANDARD = "standard"
        CLOZE = "cloze"
        OCCLUSION = "occlusion"

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_note_types")
    name = models.TextField()
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.STANDARD)
    # [{"name": ..., "rtl": ...}, ...]
    fields = models.JSONField()
    # [{"name": ..., "front": ..., "back": ..., "deck": ...}, ...]
    templates = models.JSONField()
    css = models.TextField(blank=True)
    sort_field = models.PositiveSmallIntegerField(default=0)
    options = models.JSONField(default=dict, blank=True)
    modified_ms = models.BigIntegerField(default=0)
    source_id = models.BigIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def field_names(self) -> list[str]:
        return [field["name"] for field in self.fields]


class Note(Importable, Binnable):
    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_notes", db_index=False)
    guid = models.TextField()
    note_type = models.ForeignKey(NoteType, models.RESTRICT, related_name="notes")
    # HTML fields, joined by FIELD_SEPARATOR.
    content = models.TextField()
    # These two follow from `content`; see `library.text.note_texts`.
    search_text = models.TextField(editable=False)
    sort_text = models.TextField(editable=False)
    tags: models.ManyToManyField[Tag, NoteTag] = models.ManyToManyField(
        Tag, through="NoteTag", related_name="notes"
    )
    created_ms = models.BigIntegerField()
    modified_ms = models.BigIntegerField()
    source_id = models.BigIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "guid"], name="note_guid")]
        indexes = [
            bin_index("note_bin"),
            models.Index(fields=["owner", "created_ms", "deletion", "batch"], name="note_written"),
        ]

    def __str__(self) -> str:
        return self.sort_text

    @property
    def fields(self) -> list[str]:
        return self.content.split(FIELD_SEPARATOR)

    @property
    def tag_names(self) -> list[str]:
        return sorted((tag.name for tag in self.tags.all()), key=name_key)


class NoteTag(Importable):
    note = models.ForeignKey(Note, models.CASCADE, db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "tag"], name="note_tag")]
        indexes = [models.Index(fields=["tag", "note"], name="tag_notes")]

    def __str__(self) -> str:
        return f"Tag {self.tag_id} on note {self.note_id}"


class BinnedTag(models.Model):
    """A note had this tag until the tag went to the bin."""

    deletion = models.ForeignKey(Deletion, models.CASCADE, related_name="tags")
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="binned")

    def __str__(self) -> str:
        return f"Tag {self.tag_id} once on note {self.note_id}"


class MediaFile(Importable):
    """Cards refer to a file by `name`; its bytes are stored under their digest, never that name."""

    owner = models.ForeignKey(Learner, models.CASCADE, related_name="all_media", db_index=False)
    name = models.TextField()
    sha1 = models.CharField(max_length=40)
    size = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="media_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def storage_path(self) -> str:
        return f"{self.owner_id}/{self.sha1[:2]}/{self.sha1}"
