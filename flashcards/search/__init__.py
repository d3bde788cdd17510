"""Finding cards with Anki's search syntax; docs/finding.md describes it."""

from flashcards.search.errors import SearchError
from flashcards.search.query import find_cards
from flashcards.search.registry import Scope, keyword
from flashcards.search.syntax import term_for, unescaped

__all__ = ["Scope", "SearchError", "find_cards", "keyword", "term_for", "unescaped"]
