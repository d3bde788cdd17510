"""Registers the jobs, search terms and panels of related cards."""

from flashcards.panels import add_panel
from recommender.related import jobs, terms

__all__ = ["jobs", "terms"]

add_panel("answer", "related-to-answer")
add_panel("card", "related-to-card")
add_panel("editor", "related-to-draft")
add_panel("deck", "related-decks")
add_panel("status", "embedding-status")
