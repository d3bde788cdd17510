from typing import Any

from django import template

from flashcards.models import Deck, Learner
from flashcards.sharing.status import sharing_of

register = template.Library()


@register.inclusion_tag("sharing/deck_status.html")
def sharing_status(learner: Learner, deck: Deck) -> dict[str, Any]:
    return {"deck": deck, "sharing": sharing_of(learner, deck)}
