from functools import cache

import numpy as np

from flashcards.leitner import Cards, Costs, Deck, Settings, Situation
from flashcards.leitner.planner import make_plan
from flashcards.memory import RecallModel

MONDAY = 739_621
MODEL = RecallModel.prior()


def settings(minutes=20, **others):
    return Settings((minutes,) * 7, **others)


def collection(count, *, away=0, pinned=False, stretch=1.0, deck=1):
    """Cards spread through their intervals, last studied `away` days ago."""
    random = np.random.default_rng(0)
    strength = random.lognormal(3.5, 1, count).clip(2)
    interval = np.ceil(stretch * strength).astype(np.int64)
    last = MONDAY - away - 1 - (interval * random.random(count)).astype(np.int64)
    return Cards(
        id=np.arange(count),
        deck=np.full(count, deck),
        strength=strength,
        difficulty=random.random(count),
        last_review=last,
        due=last + interval,
        pinned=np.full(count, pinned),
    )


def situation(*, cards=None, new=0, decks=None, minutes=20, exams=(), limits=(), **others):
    cards = collection(0) if cards is None else cards
    decks = decks or [Deck(1, new)]
    return Situation(MONDAY, settings(minutes, **others), Costs(), cards, decks, exams, limits)


def planned(given):
    return make_plan(MODEL, given, targets=(0.85,))


@cache
def newcomer_plan():
    return make_plan(MODEL, situation(new=3000))


@cache
def regular_plan():
    return make_plan(MODEL, situation(cards=collection(1500), new=3000, minutes=30))
