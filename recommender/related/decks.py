"""The learner's own decks that are about the same things as one of them."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from flashcards.models import LEVEL_SEPARATOR, Deck, Learner
from recommender.related.shelf import consult
from recommender.vectors import unit

MOST_DECKS = 5
_LEAST_BY_MEANING, _LEAST_BY_WORDS = 0.4, 0.2


@dataclass(frozen=True)
class RelatedDeck:
    deck: int
    name: str
    reason: str
    score: float


def related_decks(*, learner: Learner, deck: Deck) -> list[RelatedDeck]:
    """A deck stands for those below it too, so neither they nor those above it are listed."""
    index = consult(learner, lambda shelved: shelved.index)
    if index is None:
        return []
    decks, topics = index.directory.decks, index.directory.topics
    least = _LEAST_BY_MEANING if len(index.space.centre) else _LEAST_BY_WORDS
    rows = learner.decks.values_list("pk", "key", "name")
    named = {pk: (key + LEVEL_SEPARATOR, name) for pk, key, name in rows}
    own, ids = deck.key + LEVEL_SEPARATOR, decks.ids.tolist()
    inside = np.array([pk in named and named[pk][0].startswith(own) for pk in ids], bool)
    sizes, directions = decks.topic_counts.sum(axis=1), unit(decks.rows)
    scores = directions @ unit(sizes[inside] @ directions[inside])
    counts = decks.topic_counts[:, topics.numbers]
    own_shares = counts[inside].sum(axis=0) / max(1, sizes[inside].sum())

    found: list[RelatedDeck] = []
    for at in np.argsort(-scores).tolist():
        if len(found) == MOST_DECKS or scores[at] < least:
            break
        if inside[at] or not sizes[at] or ids[at] not in named or own.startswith(named[ids[at]][0]):
            continue
        shared = np.minimum(own_shares, counts[at] / sizes[at])
        words = topics.words[shared.argmax()][:3] if shared.max() >= 0.1 else []
        reason = _("Both cover %s") % ", ".join(words) if words else _("On a similar subject")
        found.append(RelatedDeck(ids[at], named[ids[at]][1], reason, round(float(scores[at]), 3)))
    return found
