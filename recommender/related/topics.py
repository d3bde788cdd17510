"""The map of a collection's topics, with how well each is known now."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils.translation import gettext as _

from flashcards.bulk import numeric_columns
from flashcards.days import DAY_MS, to_ms
from flashcards.models import Learner
from flashcards.study.memories import mind_of
from recommender.related.core.layout import Circle, lay_out
from recommender.related.shelf import consult
from recommender.text import words

SEARCH_KEY = "on-map"


@dataclass(frozen=True)
class Topic:
    number: int
    words: list[str]
    cards: int
    studied: int
    # The mean over its studied cards.
    recall: float | None
    circle: Circle

    @property
    def name(self) -> str:
        return ", ".join(self.words[:3]) or _("Pictures and sounds")

    @property
    def search(self) -> str:
        """The number finds it; the words are for the learner to read."""
        return "-".join([f"{SEARCH_KEY}:{self.number}", *words(" ".join(self.words[:2]))[:2]])


@dataclass(frozen=True)
class TopicMap:
    # The least known first, and those not started last.
    topics: list[Topic]
    height: int


def topic_map(*, learner: Learner, now: datetime) -> TopicMap:
    directory = consult(learner, lambda shelved: shelved.index.directory)
    if directory is None:
        return TopicMap([], 0)
    notes, strengths, last_ms = numeric_columns(learner.cards, "note", "strength", "last_review_ms")
    mapped = np.isin(notes, directory.ids)
    numbers = directory.topic_of[np.searchsorted(directory.ids, notes[mapped])]
    strengths, last_ms = strengths[mapped], last_ms[mapped]
    started = ~np.isnan(strengths)
    delays = np.maximum(to_ms(now) - last_ms[started], 0) / DAY_MS
    recalls = mind_of(learner).model.recall(strengths[started], delays)

    found, size = directory.topics, directory.topics.numbers.max() + 1
    cards = np.bincount(numbers, minlength=size)
    studied = np.bincount(numbers[started], minlength=size).tolist()
    known = np.bincount(numbers[started], recalls, size).tolist()
    shown = np.flatnonzero(cards[found.numbers])
    if not len(shown):
        return TopicMap([], 0)
    circles, height = lay_out(found.centres[shown], cards[found.numbers[shown]])
    topics = []
    for at, n, circle in zip(shown, found.numbers[shown].tolist(), circles, strict=True):
        recall = known[n] / studied[n] if studied[n] else None
        topics.append(Topic(n, found.words[at], int(cards[n]), studied[n], recall, circle))
    topics.sort(key=lambda topic: (topic.recall is None, topic.recall, -topic.cards))
    return TopicMap(topics, height)


def notes_in_topic(learner: Learner, number: int) -> list[int]:
    directory = consult(learner, lambda shelved: shelved.index.directory)
    ids: list[int] = directory.ids[directory.topic_of == number].tolist() if directory else []
    return ids
