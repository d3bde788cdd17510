"""Simulated review logs."""

import numpy as np

from flashcards.memory import ReviewLog
from flashcards.memory.log import DAY_MS

START_MS = 1_700_000_000_000


def simulated_log(cards=150, reviews=7, hardiness=1.0, always=None, seed=0):
    """A learner whose memories last `hardiness` times as long as usual, on a doubling ladder."""
    random = np.random.default_rng(seed)
    day = random.uniform(0, 60, cards)
    lasts, interval = np.full(cards, 1.0 * hardiness), np.zeros(cards)
    days, grades = [], []
    for _ in range(reviews):
        delay = interval * random.uniform(0.7, 1.5, cards)
        day = day + delay
        passed = random.random(cards) < 0.9 ** ((delay / lasts) ** 0.7)
        grade = np.where(passed, random.choice([2, 3, 4], cards, p=[0.1, 0.8, 0.1]), 1)
        grade = np.full(cards, always) if always else grade
        lasts = np.where(grade > 1, lasts + 1.5 * delay * hardiness, lasts / 2)
        interval = np.where(grade > 1, np.maximum(2.2 * interval, 1), 0.007)
        days.append(day)
        grades.append(grade)
    time_ms = START_MS + (np.concatenate(days) * DAY_MS).astype(np.int64)
    card = np.tile(np.arange(cards), reviews)
    order = np.argsort(time_ms, kind="stable")
    return ReviewLog.of(
        card=START_MS + card[order] * 7,
        time_ms=time_ms[order],
        grade=np.concatenate(grades)[order],
        duration_ms=random.lognormal(8.5, 0.6, len(card)).round(),
        deck=card[order] % 3,
    )


def as_csv(log):
    rows = np.column_stack([log.card, log.time_ms, log.grade, log.duration_ms, log.deck])
    lines = [",".join(map(str, row)) for row in rows.astype(np.int64).tolist()]
    return "\n".join(["card_id,review_time,review_rating,review_duration,deck_id", *lines, ""])
