"""Conditions that Django's own lookups cannot state."""

import json
from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import F, Lookup, Q, QuerySet
from django.db.models.expressions import RawSQL

from flashcards.models import Card, Learner


class _Like(Lookup):
    prepare_rhs = False
    operator = "LIKE"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} {self.operator} %s ESCAPE '\\'", [*parameters, self.rhs]


class _LikeAnyCase(_Like):
    @property
    def operator(self) -> str:  # type: ignore[override]
        return "ILIKE" if connection.vendor == "postgresql" else "LIKE"


def like(column: str, pattern: str, *, folded: bool = True) -> Q:
    """Unless the column is `folded` already, at least the case of Latin letters is ignored."""
    return Q((_Like if folded else _LikeAnyCase)(F(column), pattern))


def among(column: str, ids: Iterable[int]) -> Q:
    """Like `__in`, but as one parameter, so that no number of ids is too many."""
    listed = list(ids)
    if not listed:
        return Q(**{f"{column}__in": []})
    if connection.vendor == "postgresql":
        rows = RawSQL("SELECT unnest(%s::bigint[])", [listed])
    else:
        rows = RawSQL("SELECT value FROM json_each(%s)", [json.dumps(listed)])
    return Q(**{f"{column}__in": rows})


def own_cards(learner: Learner, ids: Iterable[int], *, by: str = "pk") -> QuerySet[Card]:
    """Those of `learner.cards` with these ids or, `by` "note", with these notes."""
    # The sum keeps SQLite from walking the owner's whole index instead of looking up the ids.
    cards = Card.objects.filter(among(by, ids), batch__lte=learner.published_batch, deletion=None)
    return cards.alias(whose=F("owner") + 0).filter(whose=learner.pk)
