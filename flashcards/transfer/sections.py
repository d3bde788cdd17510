"""What a backup holds. An app calls `include` or `leave_out` for each table that learners own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Field, Model, QuerySet

from flashcards import models
from flashcards.models import Learner
from flashcards.models.library import Importable


@dataclass
class Restored:
    """By table: each row's id here by its id in the backup, and the ids of the rows added."""

    ids: dict[type[Model], dict[Any, Any]] = field(default_factory=dict)
    added: dict[type[Model], list[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    model: type[Model]
    owner: str = "owner"
    """The lookup that leads from a row to its learner."""
    key: tuple[str, ...] = ()
    """The fields by which a row is known to be here already; by default all of them."""
    settle: Callable[[Learner, Restored], None] | None = None
    """Runs as a restore is published: to mend ids held in JSON, or to ask for derived data."""

    @property
    def label(self) -> str:
        return self.model._meta.label_lower

    @property
    def can_hide(self) -> bool:
        return issubclass(self.model, Importable)

    @property
    def fields(self) -> list[Field[Any, Any]]:
        """Without those that a restore fills in by itself."""
        meta = self.model._meta
        own = {
            self.owner,
            "batch" if self.can_hide else "",
            meta.auto_field and meta.auto_field.name,
        }
        return [f for f in meta.concrete_fields if f.name not in own and not f.generated]

    def rows_of(self, learner: Learner) -> QuerySet[Any]:
        rows = self.model._base_manager.filter(**{self.owner: learner})
        return rows.filter(batch__lte=learner.published_batch) if self.can_hide else rows


included: list[Section] = []
left_out: dict[type[Model], str] = {}


def include(section: Section) -> None:
    """Call after including the tables that it refers to. Foreign keys are then mended on restore.

    One to a table outside the backup becomes empty or, if it cannot, its row is skipped.
    """
    included.append(section)


def leave_out(model: type[Model], *, because: str) -> None:
    left_out[model] = because


include(Section(models.Deletion))
include(Section(models.Deck, key=("key",)))
include(Section(models.Tag, key=("key",)))
include(Section(models.NoteType, key=("name", "kind", "fields", "templates")))
include(Section(models.MediaFile, key=("name",)))
include(Section(models.Note, key=("guid",)))
include(Section(models.NoteTag, owner="note__owner"))
include(Section(models.BinnedTag, owner="deletion__owner"))
include(Section(models.Card, key=("note", "ordinal")))
include(Section(models.Review, key=("card", "time_ms", "kind")))
include(Section(models.Exam))
include(Section(models.DaysOff))
include(Section(models.PastCalendar))
include(Section(models.SavedSearch, key=("name",)))

leave_out(models.MemoryFit, because="it follows from the log")
leave_out(models.StoredPlan, because="it follows from the cards and the settings")
leave_out(models.StoredSummary, because="it follows from the log")
leave_out(models.LookAlikes, because="it follows from the notes")
leave_out(models.SprintClock, because="a sprint is over in minutes")
leave_out(models.ArrivalLimit, because="it is the admin's")
leave_out(models.BacklogSample, because="it only watches the last few days")
for _shared in (
    *(models.Publication, models.Topic, models.Edition, models.SharedNote, models.Subscription),
    *(models.Rating, models.Group, models.Membership, models.Assignment),
    *(models.Publication.groups.through, models.Assignment.exams.through),
):
    leave_out(_shared, because="it is between people on this site; the cards are in the backup")
for _passing in (models.Job, models.Change, models.ChangeStep, models.OpenBatch, models.Parcel):
    leave_out(_passing, because="it is work in passing")
