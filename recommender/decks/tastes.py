"""Subscriptions, study, ratings, feedback and goals, read as the core's evidence."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q

from flashcards.models import Learner, Rating, Subscription
from recommender.decks.core.bags import goal_words
from recommender.decks.core.evidence import Evidence, Verdict, liking
from recommender.decks.core.sparse import Ints
from recommender.models.decks import DeckFeedback, Goal

# A deck taken this soon after a goal was set was taken for it.
GOAL_LASTS = timedelta(days=30)
_EVERYONE = Q(owner__user__is_active=True)


def in_days(moment: datetime) -> float:
    return moment.timestamp() / 86400


def _places(ids: Ints) -> dict[int, int]:
    return {pk: place for place, pk in enumerate(ids.tolist())}


def evidence_of(ids: Ints, learner: Learner | None = None) -> Evidence:
    """About the publications with these ids; from one learner, or from everyone."""
    whose = Q(owner=learner) if learner else _EVERYONE
    facts: defaultdict[tuple[int, int], dict[str, Any]] = defaultdict(lambda: {"taken": False})
    moments: defaultdict[tuple[int, int], list[datetime]] = defaultdict(list)
    sources: list[tuple[Any, str, dict[str, str]]] = [
        (Subscription, "subscribed_at", {"taken": "active", "cards_studied": "cards_studied"}),
        (Rating, "rated_at", {"stars": "stars"}),
        (DeckFeedback, "given_at", {"verdict": "verdict"}),
    ]
    for table, when, columns in sources:
        rows = table.objects.filter(whose)
        for who, pk, at, *values in rows.values_list(
            "owner", "publication", when, *columns.values()
        ):
            facts[who, pk].update(zip(columns, values, strict=True))
            moments[who, pk].append(at)
    places = _places(ids)
    return Evidence.of(
        [
            (who, places[pk], in_days(max(moments[who, pk])), liking(**said), _knows(said))
            for (who, pk), said in facts.items()
            if pk in places
        ]
    )


def _knows(said: dict[str, Any]) -> bool:
    """Someone who unsubscribes keeps the cards."""
    return bool("cards_studied" in said or said.get("verdict") == Verdict.KNOWN)


def goal_takings(ids: Ints) -> Iterator[tuple[int, int, list[str]]]:
    """Who took which place of the catalogue, and the words of the goal that they had then."""
    goals: defaultdict[int, list[tuple[datetime, str]]] = defaultdict(list)
    for goal in Goal.objects.filter(_EVERYONE):
        goals[goal.owner_id] += [(goal.first_set_at, goal.text), (goal.set_at, goal.text)]
    places = _places(ids)
    taken = Subscription.objects.filter(active=True, owner__in=Goal.objects.values("owner"))
    for who, pk, at in taken.values_list("owner", "publication", "subscribed_at"):
        standing = [(since, text) for since, text in goals[who] if at - GOAL_LASTS <= since <= at]
        if standing and pk in places:
            yield who, places[pk], goal_words(max(standing)[1])
