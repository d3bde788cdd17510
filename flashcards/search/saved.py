from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import Learner, SavedSearch
from flashcards.search.query import find_cards

MOST_SAVED = 200


def save_search(*, learner: Learner, name: str, query: str, now: datetime) -> SavedSearch:
    """Replaces a search of the same name. One with a mistake in it is refused."""
    find_cards(learner=learner, query=query, now=now)
    with transaction.atomic():
        saved, _made = learner.saved_searches.update_or_create(name=name, defaults={"query": query})
        if learner.saved_searches.count() > MOST_SAVED:
            raise Refused(_("You can keep at most %d searches.") % MOST_SAVED)
    return saved
