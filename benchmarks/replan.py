"""The scheduler alone, on a large synthetic collection in 60 decks."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.harness import Bench, Row, median_ms
from flashcards import leitner
from flashcards.leitner.planner import make_plan
from flashcards.memory import RecallModel

DECKS, TODAY = 60, 740_000


def situation(count: int) -> leitner.Situation:
    random = np.random.default_rng(0)
    strength = random.lognormal(5, 1.5, count).clip(1, 36_500)
    last_review = TODAY - (strength * random.random(count)).astype(np.int64)
    cards = leitner.Cards(
        id=np.arange(count),
        deck=random.integers(DECKS, size=count),
        strength=strength,
        difficulty=random.random(count),
        last_review=last_review,
        due=last_review + strength.astype(np.int64),
        pinned=np.zeros(count, dtype=bool),
    )
    settings = leitner.Settings((count / 300,) * 7, days_off=frozenset({TODAY + 5, TODAY + 6}))
    decks = [leitner.Deck(deck, new_cards=300, priority=1 + deck % 3) for deck in range(DECKS)]
    limits = [leitner.Limit(frozenset(range(DECKS)), most_new=100)]
    return leitner.Situation(TODAY, settings, leitner.Costs(), cards, decks, limits=limits)


def run(bench: Bench) -> Iterator[Row]:
    model, usual = RecallModel.prior(), situation(bench.notes)
    exam = leitner.Exam(1, TODAY + 60, usual.cards.id[usual.cards.deck < 3], {0: 300})

    def replan(given: leitner.Situation) -> leitner.Plan:
        plan = make_plan(model, given)
        json.dumps(plan.to_dict())
        leitner.retime(plan, model, given)
        return plan

    plan = replan(usual)
    name = f"Plan and re-time {bench.notes:,} cards in {DECKS} decks, once loaded"
    yield Row(name, median_ms(lambda: replan(usual), 3), "ms", "≤ 2000 ms")
    with_exam = replace(usual, exams=[exam])
    yield Row("The same with an exam", median_ms(lambda: replan(with_exam), 3), "ms", "≤ 2000 ms")
    slide = median_ms(lambda: leitner.preview(plan, usual.settings, usual.decks, usual.limits), 5)
    yield Row("Preview a plan for a slider", slide, "ms")
