"""Recommends from each person's earlier ratings, and scores that on their later ones."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from flashcards.steps import finish
from recommender.decks.core.content import Bag, Catalogue
from recommender.decks.core.evidence import LIKED, Evidence
from recommender.decks.core.features import CONTENT_PRIOR, FEATURES, PRIOR, Person
from recommender.decks.core.goals import goal_catalogue
from recommender.decks.core.model import Model, best
from recommender.decks.core.sparse import Ints
from recommender.decks.core.training import train

KNOWN_SHARE = 0.8
LIST_LENGTH = 10
HYBRID = "Hybrid"

type Lists = dict[int, Ints]


def trained(ids: Ints, bags: Sequence[Bag], evidence: Evidence) -> Model:
    steps = train(ids, Catalogue.of(bags), goal_catalogue([], len(ids)), evidence, float)
    return Model.from_bytes(finish(steps).to_bytes())


def recommendations(model: Model, known: Evidence, people: Sequence[int]) -> dict[str, Lists]:
    """By method, then by person. Each is asked on the day of their last known rating."""
    lists: defaultdict[str, Lists] = defaultdict(dict)
    histories = known.by_learner()
    for learner in people:
        history, allowed = histories.get(learner, known[:0]), np.ones(len(model.ids), bool)
        allowed[history.decks] = False
        pairs = model.pairs(Person(learner, history, float(history.days.max(initial=0))), allowed)
        parts = {
            "Most popular": model.crowd.fans,
            "Content": pairs.features @ (PRIOR * np.isin(FEATURES, list(CONTENT_PRIOR))),
            "Collaborative": pairs.collaborative["like_minded"],
        }
        for name, scores in parts.items():
            lists[name][learner] = best(scores, allowed, LIST_LENGTH)
        lists[HYBRID][learner] = model.recommend(pairs, LIST_LENGTH)
    return lists


def ndcg(lists: Lists, later: Evidence) -> list[float]:
    """For each person who liked something later."""
    gains = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    return [
        gains[np.flatnonzero(np.isin(lists[learner], liked.decks))].sum()
        / gains[: len(liked)].sum()
        for learner, liked in later[later.likings >= LIKED].by_learner().items()
    ]
