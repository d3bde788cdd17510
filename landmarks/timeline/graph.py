"""Landmarks as nodes of the relatedness graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.dispatch import receiver

from flashcards.bulk import numeric_columns
from flashcards.library.watching import Connection, connections_changed, offers_connections
from flashcards.models import Learner
from flashcards.study.decks import DeckTree
from landmarks.signals import events_changed
from landmarks.timeline.places import anchors_of, cue_worth, landmarks_of
from landmarks.timeline.terms import AROUND_DAYS
from landmarks.timeline.writing import days_of

# More came from a file, and have nothing to do with what happened that week.
_MOST_WRITTEN_IN_A_DAY = 200


@offers_connections
def landmark_connections(learner: Learner) -> Iterator[Connection]:
    """A note joins the landmarks that its deck is pinned to, and the best near its writing."""
    events = {event.pk: event for event in landmarks_of(learner).order_by("pk")}
    if not events:
        return
    cues: dict[int, tuple[float, int]] = {}
    for event in events.values():
        if cue_worth(event, event.first_day):
            for day in range(event.first_day - AROUND_DAYS, event.last_day + AROUND_DAYS + 1):
                cues[day] = max(cues.get(day, (0, 0)), (cue_worth(event, day), event.pk))

    members: defaultdict[int, set[int]] = defaultdict(set)
    ids, created_ms = numeric_columns(learner.notes, "pk", "created_ms").astype(np.int64)
    days = days_of(learner, created_ms).tolist()
    written = Counter(days)
    for pk, day in zip(ids.tolist(), days, strict=True):
        if day in cues and written[day] <= _MOST_WRITTEN_IN_A_DAY:
            members[cues[day][1]].add(pk)
    tree = DeckTree.of(learner)
    for anchor in anchors_of(learner):
        cards = learner.cards.filter(deck__in=tree.under(anchor.deck_id))
        members[anchor.event_id].update(cards.values_list("note", flat=True))
    for pk, event in events.items():
        if notes := members.get(pk):
            yield Connection("event", f"landmark {pk}", str(event), sorted(notes))


@receiver(events_changed)
def tell_the_graph(learner: Learner, **kwargs: Any) -> None:
    connections_changed.send(Learner, learner=learner)
