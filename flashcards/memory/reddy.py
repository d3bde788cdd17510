"""The memory models that Reddy et al. compare, under their numbers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from flashcards.memory.evaluation import previous_rows, scored_runs
from flashcards.memory.log import DAY_MS, Floats, Grade, Ints, ReviewLog
from flashcards.memory.newton import sigmoid

ROUNDS = 40
# Gaussian penalties on log difficulty. Without the card's, one that never failed could never fail.
LEARNER_PENALTY, CARD_PENALTY = 0.01, 1.0


@dataclass(frozen=True)
class Setting:
    """Recall is `exp(-difficulty × delay / strength)`, or logistic in item response theory."""

    per_card: bool
    delay: bool
    strength: Literal["1", "n", "q"]  # Constant, the number of reviews, or the Leitner box.
    logistic: bool = False

    def __str__(self) -> str:
        if self.logistic:
            return "logistic(ability - θi)"
        divisor = "" if self.strength == "1" else f"/{self.strength}"
        return f"exp(-θ{'i' * self.per_card}{'·d' * self.delay}{divisor})"


MODELS = {
    3: Setting(per_card=True, delay=False, strength="1", logistic=True),
    5: Setting(per_card=False, delay=True, strength="n"),
    6: Setting(per_card=False, delay=True, strength="1"),
    7: Setting(per_card=False, delay=False, strength="n"),
    8: Setting(per_card=False, delay=True, strength="q"),
    9: Setting(per_card=False, delay=False, strength="q"),
    10: Setting(per_card=True, delay=True, strength="n"),
    11: Setting(per_card=True, delay=True, strength="1"),
    12: Setting(per_card=True, delay=False, strength="n"),
    13: Setting(per_card=True, delay=True, strength="q"),
    14: Setting(per_card=True, delay=False, strength="q"),
}


def predict(log: ReviewLog) -> dict[int, Floats]:
    """Each model's recall for the rows that count, fitted anew before each run on those before."""
    runs = scored_runs(log)
    rows = np.concatenate(runs)
    previous = previous_rows(log)
    reviews, boxes = _reviews_and_boxes(log, previous)
    strengths = {"1": np.ones(len(rows)), "n": reviews[rows], "q": boxes[rows]}
    delay_days = np.maximum(log.time_ms - log.time_ms[previous], 1)[rows] / DAY_MS
    card = np.unique(log.card[rows], return_inverse=True)[1]
    passed = log.grade[rows] > Grade.AGAIN
    ends = np.cumsum([len(run) for run in runs])

    predictions = {}
    for number, setting in MODELS.items():
        exposure = np.log(delay_days**setting.delay / strengths[setting.strength])
        recall = []
        for start, end in pairwise(ends):
            difficulty = _fit(setting, card, exposure[:start], np.where(passed[:start], 1.0, 0.0))
            recall.append(_recall(setting, difficulty[card[start:end]] + exposure[start:end]))
        predictions[number] = np.concatenate(recall)
    return predictions


def _reviews_and_boxes(log: ReviewLog, previous: Ints) -> tuple[Floats, Floats]:
    """Before each row: the card's reviews so far, and its box, up one for a pass and down one."""
    reviews, boxes = [0] * len(log), [1] * len(log)
    moves = np.where(log.grade > Grade.AGAIN, 1, -1).tolist()
    for row, before in enumerate(previous.tolist()):
        if before >= 0:
            reviews[row], boxes[row] = reviews[before] + 1, max(boxes[before] + moves[before], 1)
    return np.array(reviews, float), np.array(boxes, float)


def _recall(setting: Setting, log_rate: Floats) -> Floats:
    log_rate = np.clip(log_rate, -20, 5)
    return sigmoid(-log_rate) if setting.logistic else np.exp(-np.exp(log_rate))


def _fit(setting: Setting, card: Ints, exposure: Floats, passed: Floats) -> Floats:
    """Every card's log difficulty, by Newton steps on the learner's part and the cards' at once."""
    cards, seen = card.max(initial=0) + 1, card[: len(passed)]
    shared, own = -2.0, np.zeros(cards)
    for _ in range(ROUNDS):
        log_rate = np.clip(shared + own[seen] + exposure, -20, 5)
        recall = _recall(setting, log_rate)
        if setting.logistic:
            slope, bend = passed - recall, recall * (1 - recall)
        else:
            rate = np.exp(log_rate)
            pull = rate / np.expm1(rate)
            slope = np.where(passed, rate, -pull)
            bend = np.where(passed, rate, pull * (rate + pull - 1))
        card_slope = np.bincount(seen, slope, cards) + CARD_PENALTY * own
        card_bend = np.bincount(seen, bend, cards)
        give = setting.per_card / (card_bend + CARD_PENALTY)
        step = (slope.sum() + LEARNER_PENALTY * shared - (give * card_bend) @ card_slope) / (
            bend.sum() + LEARNER_PENALTY - give @ card_bend**2
        )
        card_step = give * (card_slope - card_bend * step)
        shared, own = shared - np.clip(step, -1, 1), own - np.clip(card_step, -1, 1)
        if max(abs(step), np.abs(card_step).max()) < 1e-3:
            break
    return shared + own
