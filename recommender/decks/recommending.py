"""Decks for a learner or for their goal, each with its reason."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.bulk import numeric_columns
from flashcards.models import Learner, Publication
from flashcards.sharing.access import for_listing, visible_publications
from recommender.decks.core.bags import goal_words
from recommender.decks.core.evidence import LIKED
from recommender.decks.core.features import Person
from recommender.decks.core.reasons import Reason, Why, reason_for, reason_for_goal
from recommender.decks.own_decks import own_decks
from recommender.decks.tastes import GOAL_LASTS, evidence_of, in_days
from recommender.decks.training import current_model, request_training
from recommender.models.decks import Goal

MOST_RECOMMENDED = 50
_SENTENCES = {
    Why.KNOWN: gettext_lazy("You may know this already from %(deck)s"),
    Why.GOAL_WORDS: gettext_lazy("Matches your goal: %(words)s"),
    Why.GOAL_OF_OTHERS: gettext_lazy("Taken by people with a goal like yours"),
    Why.WISH: gettext_lazy("You asked for more like %(deck)s"),
    Why.RESEMBLES: gettext_lazy("Like %(deck)s: %(words)s"),
    Why.SAME_PEOPLE: gettext_lazy("People who like %(deck)s also like this"),
    Why.POPULAR: gettext_lazy("Popular on this site"),
    Why.UNTRIED: gettext_lazy("Few have tried this one yet"),
}


@dataclass(frozen=True)
class Recommendation:
    publication: Publication
    why: Why
    reason: str


@dataclass(frozen=True)
class Recommendations:
    results: list[Recommendation]
    # True while decks that they could be offered wait for the next training.
    learning: bool = False


def recommend(
    *, learner: Learner, now: datetime, count: int, goal: Goal | None = None
) -> Recommendations:
    """Who may see what is read afresh, as is the learner's own evidence; only the rest can lag."""
    visible, authors = numeric_columns(visible_publications(learner), "pk", "owner").astype(
        np.int64
    )
    offered = visible[authors != learner.pk]
    if not len(offered):
        return Recommendations([])
    model = current_model()
    learning = model is None or not np.isin(offered, model.ids).all()
    if learning:
        request_training()
    if model is None:
        return Recommendations([], learning)

    history, own = evidence_of(model.ids, learner), own_decks(learner=learner, now=now)
    # A deck that has been withdrawn from them may hold words by now that are not for them.
    history = history[np.isin(model.ids[history.decks], visible)]
    aim = goal or learner.goals.filter(set_at__gt=now - GOAL_LASTS).order_by("set_at").last()
    words = goal_words(aim.text) if aim else []
    texts = [model.catalogue.vector(deck.bag) for deck in own]
    allowed = np.isin(model.ids, offered)
    # A goal asks for the best there is, even if they have admired it before.
    passed = history[history.known | (history.likings < LIKED)] if goal else history
    allowed[passed.decks] = False
    pairs = model.pairs(Person(learner.pk, history, in_days(now), texts, words), allowed)
    match = model.match(words)
    if goal:
        places = model.for_goal(pairs, match, count).tolist()
        reasons = [reason_for_goal(pairs, match, place) for place in places]
    else:
        places, weights = model.recommend(pairs, count).tolist(), model.weights_for(pairs)
        reasons = [reason_for(pairs, weights, match, place) for place in places]

    ids, met = model.ids[places].tolist(), model.ids[history.decks]
    found = for_listing(Publication.objects.all()).in_bulk(ids)
    titles = dict(Publication.objects.filter(pk__in=met.tolist()).values_list("pk", "title"))
    sources = [*(deck.name for deck in own), *(titles.get(pk, "") for pk in met.tolist())]
    results = [
        Recommendation(found[pk], reason.why, _worded(reason, sources))
        for pk, reason in zip(ids, reasons, strict=True)
        if pk in found
    ]
    return Recommendations(results, learning)


def _worded(reason: Reason, sources: list[str]) -> str:
    name = "" if reason.text is None else sources[reason.text]
    return _SENTENCES[reason.why] % {"deck": _("“%s”") % name, "words": ", ".join(reason.words)}
