"""The terms that a search understands. Other apps add theirs when Django starts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.db.models import Q

from flashcards.days import to_ms
from flashcards.models import Learner, NoteType
from flashcards.search.patterns import Deadline

MOST_SECONDS = 5


@dataclass
class Scope:
    """Whose cards are searched, and when."""

    learner: Learner
    now: datetime
    deadline: Deadline = field(default_factory=lambda: Deadline(MOST_SECONDS))

    @property
    def now_ms(self) -> int:
        return to_ms(self.now)

    def day_start_ms(self, days_ahead: int) -> int:
        calendar = self.learner.calendar
        return calendar.start_ms(calendar.today(self.now) + days_ahead)

    @cached_property
    def note_types(self) -> list[NoteType]:
        return list(self.learner.note_types.defer("css", "options"))


type Meaning = Callable[[Scope, str], Q]


@dataclass(frozen=True)
class Keyword:
    meaning: Meaning
    example: str
    explanation: object


keywords: dict[str, Keyword] = {}


def keyword(name: str, example: str, explanation: object) -> Callable[[Meaning], Meaning]:
    """Make `name:value` a term, listed in the browser's help with its example.

    The function gets the value as typed (see `syntax.unescaped`), and returns a condition on
    cards that joins nothing to-many. A `SearchError` from it is shown at the term.
    """

    def register(meaning: Meaning) -> Meaning:
        keywords[name] = Keyword(meaning, example, explanation)
        return meaning

    return register
