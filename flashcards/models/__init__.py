from flashcards.models.browsing import Change, ChangeStep, SavedSearch
from flashcards.models.cards import Card, Flag, Phase
from flashcards.models.jobs import Job
from flashcards.models.learners import Learner
from flashcards.models.library import (
    FIELD_SEPARATOR,
    LEVEL_SEPARATOR,
    BinnedTag,
    Deck,
    Deletion,
    MediaFile,
    Note,
    NoteTag,
    NoteType,
    Tag,
)
from flashcards.models.look_alikes import LookAlikes
from flashcards.models.planning import (
    ArrivalLimit,
    BacklogSample,
    DaysOff,
    Exam,
    MemoryFit,
    SprintClock,
    StoredPlan,
)
from flashcards.models.reviews import Review
from flashcards.models.sharing import (
    Assignment,
    Edition,
    Group,
    Membership,
    Publication,
    Rating,
    SharedNote,
    Subscription,
    Topic,
)
from flashcards.models.stats import PastCalendar, StoredSummary
from flashcards.models.transfers import OpenBatch, Parcel

__all__ = [
    "FIELD_SEPARATOR",
    "LEVEL_SEPARATOR",
    "ArrivalLimit",
    "Assignment",
    "BacklogSample",
    "BinnedTag",
    "Card",
    "Change",
    "ChangeStep",
    "DaysOff",
    "Deck",
    "Deletion",
    "Edition",
    "Exam",
    "Flag",
    "Group",
    "Job",
    "Learner",
    "LookAlikes",
    "MediaFile",
    "Membership",
    "MemoryFit",
    "Note",
    "NoteTag",
    "NoteType",
    "OpenBatch",
    "Parcel",
    "PastCalendar",
    "Phase",
    "Publication",
    "Rating",
    "Review",
    "SavedSearch",
    "SharedNote",
    "SprintClock",
    "StoredPlan",
    "StoredSummary",
    "Subscription",
    "Tag",
    "Topic",
]
