"""Offering near-duplicate tags for merging."""

from django.db.models import Count

from flashcards.library.decks import tidy_name
from flashcards.models import Learner, NoteTag
from flashcards.models.library import name_key
from recommender.tags.core.lookalikes import Lookalike, find_lookalikes


def lookalike_tags(learner: Learner) -> list[Lookalike]:
    names = dict(learner.tags.values_list("pk", "name"))
    links = NoteTag.objects.filter(
        tag__in=learner.tags, batch__lte=learner.published_batch, note__deletion=None
    )
    uses = links.values("tag").annotate(uses=Count("note")).values_list("tag", "uses")
    distinct = set(learner.distinct_tags.values_list("first", "second"))
    found = find_lookalikes({names[tag]: count for tag, count in uses if tag in names})
    return [pair for pair in found if _keys(pair.old, pair.new) not in distinct]


def keep_apart(*, learner: Learner, old: str, new: str) -> None:
    first, second = _keys(tidy_name(old), tidy_name(new))
    if not learner.distinct_tags.filter(first=first, second=second).exists():
        learner.distinct_tags.create(first=first, second=second)


def _keys(one: str, other: str) -> tuple[str, str]:
    first, second = sorted([name_key(one), name_key(other)])
    return first, second
