"""What scheduling relies on, for the prior, odd learners, wild weights and real learners."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flashcards.memory import Context, Grade, RecallModel, refit
from flashcards.memory.fitting import HIGHEST, LOWEST
from flashcards.memory.log_file import read_log
from tests.flashcards.memory.logs import simulated_log

SECOND = 1 / 86_400
DELAYS = np.geomspace(SECOND, 3650, 24)
CARDS = 300
TIMED = Context(pace=(160.0, 100.0))
ODD_LEARNERS = {"never fails": Grade.GOOD, "always Hard": Grade.HARD, "always fails": Grade.AGAIN}
REAL_LEARNERS = [f"learner-{number:02}" for number in range(1, 14)]


def fitted(log):
    return refit(log, RecallModel.prior()).model


@pytest.fixture(scope="module", params=["prior", *ODD_LEARNERS, "wild", *REAL_LEARNERS])
def model(request):
    if request.param in ODD_LEARNERS:
        return fitted(simulated_log(always=ODD_LEARNERS[request.param]))
    if request.param in REAL_LEARNERS:
        folder = request.getfixturevalue("shared") / "data" / "reviews"
        return fitted(read_log(folder / f"{request.param}.csv.gz")[0])
    prior = RecallModel.prior()
    if request.param == "wild":
        weights = np.random.default_rng(1).normal(0, 1, len(LOWEST)).clip(LOWEST, HIGHEST)
        return replace(prior, weights=tuple(weights))
    return prior


@pytest.fixture(scope="module")
def memories(model):
    """New and imported cards, and cards with up to twelve answers of any kind at any delay."""
    random = np.random.default_rng(0)
    cards = model.new(CARDS)
    cards[::5] = model.seeded(np.geomspace(0.01, 5000, CARDS // 5))
    for answered in range(20, CARDS, 24):
        count = CARDS - answered
        cards[answered:] = model.advance(
            cards[answered:],
            random.choice(DELAYS, count),
            random.integers(1, 5, count),
            random.lognormal(1.6, 1, count),
            TIMED,
        )
    return cards


def strengths_by_grade_and_delay(model, memories, seconds):
    def after(delay, grade):
        return model.strength(model.advance(memories, delay, grade, seconds, TIMED))

    return np.array([[after(delay, grade) for delay in DELAYS] for grade in Grade])


def test_recall_falls_with_delay_from_seconds_to_years(model, memories):
    strength = model.strength(memories)
    recall = model.recall(strength[strength > 0, None], np.append(0, DELAYS))

    assert recall[:, 0] == pytest.approx(1)
    assert (np.diff(recall) < 0).all()
    assert (recall >= 0).all()


@pytest.mark.parametrize("seconds", [0.5, 60])
def test_better_grades_and_longer_delays_never_strengthen_less(model, memories, seconds):
    after = strengths_by_grade_and_delay(model, memories, seconds)

    assert np.isfinite(after).all()
    assert (after[1:] >= after[:-1] * (1 - 1e-6)).all()
    assert (after[1:, 1:] >= after[1:, :-1] * (1 - 1e-6)).all()


def test_a_lapse_never_lengthens_the_interval(model, memories):
    seen = memories[model.strength(memories) > 0]
    for delay in DELAYS:
        after = model.advance(seen, delay, Grade.AGAIN)
        assert (model.strength(after) <= model.strength(seen)).all()


@pytest.mark.parametrize("grade", [Grade.HARD, Grade.GOOD, Grade.EASY])
def test_cramming_does_not_send_a_card_away_for_weeks(model, memories, grade):
    cards = memories
    for _ in range(10):
        cards = model.advance(cards, 6 * SECOND, grade, 1.0, TIMED)

    after, before = model.strength(cards), model.strength(memories)
    assert (after[before == 0] < 14).all()
    # A card may also have the credit for first passes that this learner's log has earned.
    assert (after < np.maximum(before + 1, 14 + model.first_sight_days)).all()


@pytest.mark.parametrize("grade", [Grade.HARD, Grade.GOOD])
def test_intervals_of_a_card_that_is_always_passed_grow_but_never_leap(model, grade):
    intervals, card = [0.0], model.new(1)
    for _ in range(6):
        card = model.advance(card, intervals[-1], grade)
        intervals.append(max(model.strength(card)[0], 1))

    assert (np.diff(intervals) >= 0).all()
    for before, after in pairwise(intervals):
        assert after <= 6 + max(11 * before, model.first_sight_days)


@pytest.mark.parametrize(
    ("always", "grade", "first", "sixth"),
    [(None, 3, (1, 5), (20, 500)), (3, 3, (1, 30), (100, 36_500)), (2, 2, (1, 30), (20, 36_500))],
    ids=["no history", "never fails", "always Hard"],
)
def test_intervals_are_sane_for_unusual_learners(always, grade, first, sixth):
    model = fitted(simulated_log(always=always)) if always else RecallModel.prior()
    card = model.advance(model.new(1), 0, grade)
    assert first[0] <= model.strength(card)[0] <= first[1]
    for _ in range(5):
        card = model.advance(card, model.strength(card), grade)
    assert sixth[0] <= model.strength(card)[0] <= sixth[1]


def test_a_newcomers_failed_card_fades_within_hours():
    model = RecallModel.prior()
    strength = model.strength(model.advance(model.new(1), 0, Grade.AGAIN))

    assert model.recall(strength, 2 * SECOND) > 0.9
    assert model.recall(strength, 1 / 24) < 0.9
    assert model.recall(strength, 1) < 0.8


def test_spacing_beats_massing_under_the_prior():
    model = RecallModel.prior()
    cards = model.new(2)
    for _ in range(4):
        cards = model.advance(cards, [60 * SECOND, 4], Grade.GOOD)

    massed, spaced = model.strength(cards)
    assert spaced > 3 * massed


@given(strength=st.floats(0.001, 36_500), recall=st.floats(0.3, 0.999))
def test_the_delay_for_a_recall_gives_that_recall(strength, recall):
    model = RecallModel.prior()
    assert model.recall(strength, model.delay_for(strength, recall)) == pytest.approx(recall)


@given(strength=st.floats(0.1, 3000), delay=st.floats(0.01, 3000))
def test_mean_recall_is_the_average_of_the_curve(strength, delay):
    model = RecallModel.prior()
    average = model.recall(strength, (np.arange(4000) + 0.5) / 4000 * delay).mean()
    assert model.mean_recall(strength, delay) == pytest.approx(average, abs=1e-3)
