"""The cards that statistics are about: everything, a deck or a tag, each with all below it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db import connection
from django.utils.translation import gettext as _

from flashcards.bulk import fetch
from flashcards.errors import Refused
from flashcards.memory.log import Ints
from flashcards.models import Deck, Learner, Tag
from flashcards.models.library import name_key, subtree
from flashcards.query_plans import IN_ROTATION
from flashcards.study.decks import DeckTree

# A page of a small deck or tag would spend longer building these queries than running them.
_STUDIED = IN_ROTATION + " AND card.batch <= {batch} AND due_ms IS NOT NULL"
_IN_DECKS = "flashcards_card AS card WHERE deck_id IN ({ids})"
_WITH_TAGS = """
    flashcards_notetag AS link JOIN flashcards_card AS card ON card.note_id = link.note_id
    WHERE tag_id IN ({ids})
"""


def integers(source: str, *columns: str, parameters: Sequence[object] = ()) -> list[Ints]:
    """Each column without its NULLs, fetched as one string: several times faster than as rows."""
    join = (
        "STRING_AGG(({})::text, ',')" if connection.vendor == "postgresql" else "GROUP_CONCAT({})"
    )
    [joined] = fetch(f"SELECT {', '.join(map(join.format, columns))} FROM {source}", parameters)
    return [np.fromstring(text or "", np.int64, sep=",") for text in joined]


def listed(ids: Iterable[int]) -> str:
    """For an `IN` clause."""
    return ",".join(f"{pk:d}" for pk in ids) or "NULL"


@dataclass(frozen=True)
class Members:
    # Whose answers count as work done. None stands for all, those since deleted too.
    worked: Ints | None
    # Those still being studied: neither new, suspended nor in the bin.
    studied: Ints
    # When each of them is due, if that is soon.
    due_ms: Ints


@dataclass(frozen=True)
class Scope:
    learner: Learner
    deck: Deck | None = None
    tag: str = ""

    @property
    def everything(self) -> bool:
        return not (self.deck or self.tag)

    @property
    def name(self) -> str:
        return self.deck.name if self.deck else self.tag

    @cached_property
    def tag_keys(self) -> dict[int, str]:
        """The tag and those below it, by id."""
        if not self.tag:
            return {}
        return dict(self.learner.tags.filter(subtree(self.tag)).values_list("pk", "key"))

    @property
    def own_tag_ids(self) -> list[int]:
        return [pk for pk, key in self.tag_keys.items() if key == name_key(self.tag)]

    def members(self, *, due_before_ms: int = 0) -> Members:
        # Scoped by the learner's own decks or tags, whose indexes are the short way to the cards.
        studied = _STUDIED.format(batch=self.learner.published_batch)
        soon = f"CASE WHEN due_ms < {due_before_ms:d} THEN due_ms END"
        if self.tag:
            signed, due_ms = integers(
                _WITH_TAGS.format(ids=listed(self.tag_keys)),
                f"CASE WHEN {studied} THEN card.id ELSE -card.id END",
                "COALESCE(due_ms, 0)",
            )
            # A note can have several of the tags.
            signed, first = np.unique(signed, return_index=True)
            due_ms = due_ms[first][signed > 0]
            return Members(np.abs(signed), signed[signed > 0], due_ms[due_ms < due_before_ms])
        decks = self.decks.under(self.deck.pk) if self.deck else self.decks.rows
        cards = _IN_DECKS.format(ids=listed(decks))
        ids, due_ms = integers(f"{cards} AND {studied}", "id", soon)
        return Members(integers(cards, "id")[0] if self.deck else None, ids, due_ms)

    @cached_property
    def decks(self) -> DeckTree:
        return DeckTree.of(self.learner)

    @property
    def recall_target(self) -> float:
        if self.deck is None:
            return self.learner.recall_target
        own = {pk: row.recall_target for pk, row in self.decks.rows.items() if row.recall_target}
        return self.decks.nearest(self.deck.pk, own, self.learner.recall_target)


def scope_of(*, learner: Learner, deck_id: int | None = None, tag: str = "") -> Scope:
    """Raises `DoesNotExist` for a deck or tag that the learner does not have."""
    if deck_id is not None and tag:
        raise Refused(_("Choose a deck or a tag, not both."))
    scope = Scope(learner, None if deck_id is None else learner.decks.get(pk=deck_id), tag)
    if tag and not scope.tag_keys:
        raise Tag.DoesNotExist
    return scope
