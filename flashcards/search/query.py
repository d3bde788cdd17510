"""From a search to the cards that it finds."""

from datetime import datetime
from importlib import import_module

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from flashcards.models import Card, Learner
from flashcards.models.cards import BROWSING
from flashcards.search import words
from flashcards.search.errors import SearchError
from flashcards.search.registry import Scope, keywords
from flashcards.search.sql import among
from flashcards.search.syntax import All, Node, Not, Term, parse, terms_of

# Importing these registers their keywords.
import_module("flashcards.search.names")
import_module("flashcards.search.states")

# SQLite's parser has a small stack, so groups deeper than this are run as queries of their own.
DEEPEST_SQL = 6


def find_cards(*, learner: Learner, query: str, now: datetime) -> QuerySet[Card]:
    """The learner's cards that match, once each and in no order. An empty search finds all."""
    return learner.cards.filter(BROWSING, _condition(Scope(learner, now), parse(query)))


def likely_slip(*, learner: Learner, query: str, now: datetime) -> SearchError | None:
    """Why a valid search may have found nothing: it names a field that no note type has."""
    scope = Scope(learner, now)
    for term in terms_of(parse(query)):
        if (
            term.key
            and term.key.lower() not in keywords
            and not words.fields_called(scope, term.key)
        ):
            message = _("No field is called “%s”. To look for a colon, type \\: instead.")
            return SearchError(message % term.key, term.start, term.start + len(term.key) + 1)
    return None


def _condition(scope: Scope, node: Node, depth: int = 0) -> Q:
    if isinstance(node, Term):
        return _meaning(scope, node)
    if depth == DEEPEST_SQL:
        inner = scope.learner.cards.filter(BROWSING, _condition(scope, node))
        return among("pk", inner.values_list("pk", flat=True))
    if isinstance(node, Not):
        return ~_condition(scope, node.part, depth + 1)
    parts = [_condition(scope, part, depth + 1) for part in node.parts]
    return Q(*parts, _connector=Q.AND if isinstance(node, All) else Q.OR)


def _meaning(scope: Scope, term: Term) -> Q:
    try:
        scope.deadline.left()
        if not term.key:
            return words.plain_word(scope, term.value)
        if known := keywords.get(term.key.lower()):
            return known.meaning(scope, term.value)
        return words.in_field(scope, term.key, term.value)
    except SearchError as error:
        raise SearchError(str(error), term.start, term.end) from None
    except TimeoutError:
        message = _("This takes too long to match. Try a simpler pattern.")
        raise SearchError(message, term.start, term.end) from None
