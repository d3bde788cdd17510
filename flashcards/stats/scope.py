"""The cards that statistics are about: everything, a deck or a tag, each with all below it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Aggregate, Case, F, Q, QuerySet, TextField, When
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.memory.log import Ints
from flashcards.models import Card, Deck, Learner, NoteTag, Tag
from flashcards.models.library import name_key, subtree


class _Joined(Aggregate):
    """Integers as one string, which is read six times faster than a row for each."""

    function = "GROUP_CONCAT"

    def __init__(self, expression: Any, **options: Any) -> None:
        super().__init__(expression, output_field=TextField(), **options)

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "STRING_AGG((%(expressions)s)::text, ',')"
        return self.as_sql(compiler, connection, template=template, **context)


def integers(rows: QuerySet[Any], *columns: Any) -> list[Ints]:
    """Each column's values, without its NULLs."""
    joined = rows.aggregate(**{f"c{n}": _Joined(column) for n, column in enumerate(columns)})
    return [np.fromstring(text or "", np.int64, sep=",") for text in joined.values()]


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
        published = self.learner.published_batch
        studied = Q(suspended=False, deletion=None, batch__lte=published, due_ms__isnull=False)
        soon = Q(due_ms__lt=due_before_ms)
        if self.tag:
            links = NoteTag.objects.filter(tag__in=list(self.tag_keys))
            cards = Card.objects.filter(note__in=links.values("note"))
            signed, due_ms = integers(
                cards,
                Case(When(studied, then="pk"), default=-F("pk")),
                Case(When(soon & studied, then="due_ms")),
            )
            return Members(np.abs(signed), signed[signed > 0], due_ms)
        decks = self.learner.decks
        decks = decks.filter(subtree(self.deck.name)) if self.deck else decks
        cards = Card.objects.filter(deck__in=decks.values("pk"))
        ids, due_ms = integers(cards.filter(studied), "pk", Case(When(soon, then="due_ms")))
        return Members(integers(cards, "pk")[0] if self.deck else None, ids, due_ms)


def scope_of(*, learner: Learner, deck_id: int | None = None, tag: str = "") -> Scope:
    """Raises `DoesNotExist` for a deck or tag that the learner does not have."""
    if deck_id is not None and tag:
        raise Refused(_("Choose a deck or a tag, not both."))
    scope = Scope(learner, None if deck_id is None else learner.decks.get(pk=deck_id), tag)
    if tag and not scope.tag_keys:
        raise Tag.DoesNotExist
    return scope
