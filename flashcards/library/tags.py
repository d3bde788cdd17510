from collections.abc import Iterable

from django.db import transaction

from flashcards.library.decks import name_levels
from flashcards.models import LEVEL_SEPARATOR, Learner, Tag
from flashcards.models.library import name_key


@transaction.atomic
def ensure_tags(*, learner: Learner, names: Iterable[str]) -> list[Tag]:
    """Tags hold no spaces, so a name with one is two tags. The first spelling used is kept."""
    tags = {}
    for word in " ".join(names).split():
        name = LEVEL_SEPARATOR.join(name_levels(word))
        tag, _made = learner.all_tags.get_or_create(key=name_key(name), defaults={"name": name})
        if tag.batch > learner.published_batch:
            tag.batch = 0
            tag.save(update_fields=["batch"])
        tags[tag.pk] = tag
    return list(tags.values())
