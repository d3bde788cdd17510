"""What an import did, in a form that a job can store and a page or a command can show."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from django.utils.translation import gettext_noop

from flashcards.exchange.problems import Notices

NOTES_ADDED = gettext_noop("Notes added")
NOTES_UPDATED = gettext_noop("Notes updated")
NOTES_UNCHANGED = gettext_noop("Notes already here")
CARDS_ADDED = gettext_noop("Cards added")
CARDS_UPDATED = gettext_noop("Cards with newer progress")
REVIEWS_ADDED = gettext_noop("Reviews added")
MEDIA_ADDED = gettext_noop("Media files added")


@dataclass
class Report:
    """Labels and reasons are marked with `gettext_noop`, and translated when they are shown."""

    counts: Counter[str] = field(default_factory=Counter)
    notices: Notices = field(default_factory=Notices)
    deck_id: int | None = None
    """The deck that holds all the new cards, if one does."""
    proposed_minutes: int | None = None
    onward: tuple[str, str] | None = None
    """The URL name and the label of a link to what came in, when that is not cards."""

    def as_json(self) -> dict[str, Any]:
        return {
            "counts": [{"label": label, "count": n} for label, n in self.counts.items() if n],
            "notices": [{"reason": why, **asdict(notice)} for why, notice in self.notices.items()],
            "deck_id": self.deck_id,
            "onward": self.onward,
            "proposed_minutes": self.proposed_minutes,
        }
