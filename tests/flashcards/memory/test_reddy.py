import numpy as np
import pytest

from flashcards.memory import ReviewLog, reddy
from flashcards.memory.evaluation import auc, scored_runs
from flashcards.memory.fitting import log_loss
from flashcards.memory.log import DAY_MS
from tests.flashcards.memory.logs import START_MS


@pytest.mark.parametrize("truth", [5, 6, 7, 8, 9, 13])
def test_the_model_that_made_a_log_predicts_it_best(truth):
    setting, random, cards = reddy.MODELS[truth], np.random.default_rng(0), 400
    difficulty = np.full(cards, 0.25 if setting.delay else 0.8)
    difficulty *= random.lognormal(0, 1, cards) ** setting.per_card
    day, box = np.zeros(cards, int), np.ones(cards)
    days, grades = [], []
    for reviews in range(14):
        delay = random.integers(1, 9, cards)
        strength = {"1": 1, "n": max(reviews, 1), "q": box}[setting.strength]
        passed = random.random(cards) < np.exp(-difficulty * delay**setting.delay / strength)
        day, box = day + delay, np.maximum(box + np.where(passed, 1, -1), 1)
        days.append(day)
        grades.append(np.where(passed, 3, 1))
    order = np.argsort(np.concatenate(days), kind="stable")
    log = ReviewLog.of(
        order % cards,
        START_MS + np.concatenate(days)[order] * DAY_MS,
        np.concatenate(grades)[order],
    )

    passed = log.grade[np.concatenate(scored_runs(log)[1:])] > 1
    losses = {number: log_loss(passed, recall) for number, recall in reddy.predict(log).items()}

    assert min(losses, key=losses.get) == truth


def test_auc_counts_ties_as_half():
    assert auc(np.array([1, 1, 0, 0]), np.array([0.9, 0.5, 0.5, 0.1])) == 0.875
    assert np.isnan(auc(np.ones(2), np.ones(2)))
