"""Searching the library."""

from dataclasses import dataclass
from enum import StrEnum

from django.core.paginator import Page, Paginator
from django.db.models import Case, Count, Exists, Expression, F, OuterRef, Q, QuerySet, When

from flashcards.models import Learner, Publication, Topic
from flashcards.search.sql import like
from flashcards.sharing.access import for_listing, visible_publications
from flashcards.sharing.publishing import topic_name
from flashcards.sharing.words import pattern_for, words_in

PAGE_SIZE = 20
LONGEST_QUERY, MOST_WORDS = 200, 12
TOPICS_SHOWN = 12
# A rating is ranked as if this many middling ones came with it, so one five does not lead.
PRIOR_RATINGS, PRIOR_STARS = 3, 3.0


class Order(StrEnum):
    POPULAR = "popular"
    RATED = "rated"
    NEW = "new"


_ORDERS: dict[Order, F | Expression] = {
    Order.POPULAR: F("subscriber_count"),
    Order.RATED: (F("star_total") + PRIOR_RATINGS * PRIOR_STARS)
    / (F("rating_count") + PRIOR_RATINGS),
    Order.NEW: F("published_at"),
}


@dataclass
class Shelf:
    page: Page[int]
    publications: list[Publication]


def search_library(
    *, learner: Learner, q: str = "", tag: str = "", order: str = "", page: int = 1
) -> Shelf:
    """Every word must be in the title, tags, description or cards. Titles and tags come first."""
    found = visible_publications(learner).filter(card_count__gt=0)
    patterns = [pattern_for(word) for word in words_in(q)[:MOST_WORDS]]
    for pattern in patterns:
        found = found.filter(like("search_text", pattern) | like("edition__words", pattern))
    if q.strip() and not patterns:
        found = found.filter(title__contains=q.strip())
    if tag:
        found = found.filter(
            pk__in=Topic.objects.filter(name=topic_name(tag)).values("publication")
        )
    ranking = [_ORDERS[Order(order or Order.POPULAR)].desc(), F("pk").desc()]
    if patterns and not order:
        named = Q(*(like("search_text", f"{pattern}\n%") for pattern in patterns))
        described = Q(*(like("search_text", pattern) for pattern in patterns))
        ranking.insert(0, Case(When(named, then=0), When(described, then=1), default=2).asc())
    # Ids alone, so that one scan gives both the count and the page.
    ids = Paginator(list(found.order_by(*ranking).values_list("pk", flat=True)), PAGE_SIZE)
    shown = ids.get_page(page)
    entries = as_seen_by(learner, Publication.objects.all()).in_bulk(list(shown))
    return Shelf(shown, [entries[pk] for pk in shown if pk in entries])


def as_seen_by(learner: Learner, publications: QuerySet[Publication]) -> QuerySet[Publication]:
    taken = learner.subscriptions.filter(publication=OuterRef("pk"), active=True)
    return for_listing(publications).annotate(subscribed=Exists(taken))


def common_topics(learner: Learner) -> list[tuple[str, int]]:
    topics = Topic.objects.filter(publication__in=visible_publications(learner))
    counted = topics.values_list("name").annotate(decks=Count("pk")).order_by("-decks", "name")
    return list(counted[:TOPICS_SHOWN])
