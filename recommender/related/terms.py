"""Search terms. Their names have hyphens, since "topic" and "meaning" are common field names."""

import re

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.models import Note
from flashcards.search import Scope, SearchError, keyword, unescaped
from flashcards.search.sql import among
from recommender.related.finding import related_notes, search_by_meaning
from recommender.related.topics import SEARCH_KEY, notes_in_topic

FOUND = 30


@keyword("by-meaning", 'by-meaning:"heart valves"', gettext_lazy("About this, in any words"))
def by_meaning(scope: Scope, value: str) -> Q:
    found = search_by_meaning(learner=scope.learner, text=unescaped(value), count=FOUND)
    return among("note", [each.note for each in found])


@keyword("related-to", "related-to:123", gettext_lazy("A note, by id, with those related to it"))
def related_to(scope: Scope, value: str) -> Q:
    if not re.fullmatch(r"[0-9]{1,18}", value):
        raise SearchError(_("Give the id of a note, as in related-to:123."))
    try:
        found = related_notes(learner=scope.learner, note_id=int(value), count=FOUND // 3)
    except Note.DoesNotExist:
        return among("note", [])
    return among("note", [int(value), *(each.note for each in found)])


@keyword(SEARCH_KEY, f"{SEARCH_KEY}:3", gettext_lazy("In a topic of your map"))
def on_map(scope: Scope, value: str) -> Q:
    number = re.fullmatch(r"([0-9]{1,4})(-.*)?", value)
    if not number:
        raise SearchError(_("Give the number of a topic, or choose one on the map."))
    return among("note", notes_in_topic(scope.learner, int(number[1])))
