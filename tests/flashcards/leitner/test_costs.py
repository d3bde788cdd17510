import numpy as np
import pytest

from flashcards.leitner import Costs, measure_costs
from flashcards.memory import ReviewLog

DAY = 86_400


def log_of(history, cards=400):
    """Every card has the same `(seconds since the start, grade, seconds taken)` rows."""
    rows = np.array(
        [(card, at + card / 100, *rest) for at, *rest in history for card in range(cards)]
    )
    card, at, grade, taken = rows.T
    return ReviewLog.of(card, 1000 * at, grade, 1000 * taken)


def test_no_history_gives_the_defaults():
    assert measure_costs(ReviewLog.of([], [], [])) == Costs()


def test_a_sittings_repeats_are_charged_to_the_answer_that_caused_them():
    first_day = [(0, 1, 20), (60, 1, 5), (120, 3, 5)]
    costs = measure_costs(
        log_of([*first_day, (DAY, 4, 3), (5 * DAY, 1, 12), (5 * DAY + 600, 3, 5)])
    )

    measured = costs.new_seconds, costs.pass_seconds, costs.lapse_seconds, costs.step_seconds
    assert measured == pytest.approx((30, 3, 17, 5), rel=0.06)
    assert min(costs.first_grades[0], costs.pass_grades[2]) > 0.95
    assert costs.pace.budget == pytest.approx(1 / 5, rel=0.03)


def test_untimed_answers_and_a_walk_away_do_not_distort_costs():
    untimed = measure_costs(log_of([(0, 3, np.nan), (DAY, 3, 0)]))
    away = measure_costs(log_of([(0, 3, 10), (DAY, 3, 36_000)], cards=1))

    assert untimed.pass_seconds == pytest.approx(Costs().pass_seconds)
    assert away.pass_seconds < 30


def test_a_card_imported_without_history_is_not_taken_for_new():
    log = ReviewLog.of([1, 1], [0, 1000], [0, 1], [np.nan, 9000], seed_days=[30, np.nan])

    assert measure_costs(log).first_grades == pytest.approx(Costs().first_grades)


def test_short_term_forgetting_is_recovered_from_repeats():
    cards = np.arange(2000)
    recalled = np.random.default_rng(0).random(2000) < np.exp(-0.002 * 200)
    times = np.append(cards, 200_000 + cards)
    log = ReviewLog.of(np.tile(cards, 2), times, np.append(np.ones(2000), 1 + 2 * recalled))

    assert measure_costs(log).pace.difficulty == pytest.approx(0.002, rel=0.1)
