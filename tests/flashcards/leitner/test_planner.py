import json
import subprocess
import sys
from dataclasses import replace

import cvxpy
import numpy as np
import pytest

from flashcards.leitner import (
    Deck,
    Limit,
    Plan,
    PlanningError,
    Settings,
    daily_curve,
    pass_rate_for,
    preview,
    target_for,
)
from flashcards.leitner.boxes import NODES, STATE_DIFFICULTY, STATE_STRENGTH
from tests.flashcards.leitner.cases import (
    MODEL,
    MONDAY,
    collection,
    newcomer_plan,
    planned,
    regular_plan,
    settings,
    situation,
)

ONE = frozenset({1})


def delays(plan, target=None):
    flat = plan.policies.delay(STATE_STRENGTH, STATE_DIFFICULTY, target or plan.target)
    return flat.reshape(len(NODES), -1)


def test_the_web_process_needs_no_solver():
    code = "import sys, flashcards.leitner; sys.exit(bool({'cvxpy', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_plan_holds_the_target_and_fills_the_minutes():
    plan = newcomer_plan()

    assert plan.mean_recall == pytest.approx(0.95, abs=1e-3)
    assert 0.7 < plan.pass_rate < plan.mean_recall
    assert not plan.gave_way
    assert plan.forecast_minutes[:60] == pytest.approx(20, abs=0.6)
    assert plan.forecast_new[0] > plan.new_per_day > plan.threshold > 0


def test_delays_rise_with_strength_and_shorten_with_the_target():
    plan = newcomer_plan()

    assert (np.diff(delays(plan), axis=0) >= -1e-6).all()
    assert np.log(delays(plan, 0.975) / delays(plan, 0.92)).mean() < -0.3


def test_with_no_new_cards_left_only_the_minutes_needed_are_used():
    plan = planned(situation(cards=collection(500), minutes=60))

    assert plan.mean_recall == pytest.approx(0.95, abs=1e-3)
    assert (plan.new_per_day, plan.decks[1].finish_day) == (0, None)
    assert plan.forecast_minutes[:90].mean() < 10


def test_a_binding_limit_sets_the_pace_and_the_finish():
    plan = planned(situation(new=100, limits=[Limit(ONE, most_new=4)]))

    assert plan.mean_recall == pytest.approx(0.95, abs=1e-3)
    assert (plan.new_per_day, plan.decks[1].finish_day) == (4, MONDAY + 24)


def test_a_cap_on_cards_being_learned_slows_intake():
    plan = preview(newcomer_plan(), settings(), [Deck(1, 3000)], [Limit(ONE, most_learning=30)])

    assert plan.forecast_new[:2].sum() <= 32
    assert 0 < plan.new_per_day < newcomer_plan().new_per_day / 2


def test_with_too_few_minutes_recall_gives_way_and_intake_stops():
    plan = regular_plan()
    short = preview(plan, settings(0.8 * plan.minutes_needed), [Deck(1, 3000)])

    assert short.gave_way
    assert 0.8 < short.mean_recall < 0.95
    assert short.minutes_needed == pytest.approx(plan.minutes_needed)
    assert short.threshold == short.forecast_new.sum() == 0
    assert delays(short).sum() > delays(plan).sum()


@pytest.mark.parametrize("minutes", [0, 0.1])
def test_next_to_no_minutes_still_gives_a_plan(minutes):
    plan = planned(situation(cards=collection(2000, away=3, pinned=True), new=10, minutes=minutes))

    assert plan.gave_way
    assert plan.behind
    assert plan.catch_up_day is None
    json.dumps(plan.to_dict(), allow_nan=False)


def test_after_a_break_intake_pauses_until_the_catch_up_date():
    plan = planned(situation(cards=collection(1000, away=30), new=500, minutes=30))
    days = plan.catch_up_day - MONDAY

    assert plan.behind
    assert 2 <= days < 40
    assert not plan.forecast_new[:days].any()
    assert plan.forecast_new[days : days + 14].any()
    assert plan.forecast_minutes.max() <= 30.6


def test_decks_share_new_cards_by_priority():
    decks = [Deck(1, 2000, priority=3), Deck(2, 2000), Deck(3, 2000, priority=0)]
    plans = preview(newcomer_plan(), settings(), decks).decks

    assert plans[1].new_per_day / plans[2].new_per_day == pytest.approx(3, rel=0.1)
    assert plans[1].finish_day < plans[2].finish_day
    assert (plans[3].new_per_day, plans[3].finish_day) == (0, None)


def test_a_preview_agrees_with_solving_again():
    slid = preview(regular_plan(), settings(45, target=0.93), [Deck(1, 3000)])
    solved = planned(situation(cards=collection(1500), new=3000, minutes=45, target=0.93))

    assert slid.new_per_day == pytest.approx(solved.new_per_day, rel=0.1)
    assert slid.new_per_day > regular_plan().new_per_day


def test_a_long_saturday_does_not_bury_the_week():
    week = Settings((5, 5, 5, 5, 5, 300, 5))
    plan = preview(newcomer_plan(), week, [Deck(1, 3000)])

    assert 0 < plan.forecast_new[5] < 300 * 60 / plan.costs.new_seconds


def test_boxes_account_for_every_card():
    boxes = regular_plan().boxes()
    filled = [box for box in boxes if box.cards]

    assert sum(box.cards for box in boxes) == 1500
    assert [box.delay_days for box in filled] == sorted(box.delay_days for box in filled)
    assert all(0.8 < box.recall <= 1 for box in filled)
    assert not any(box.cards for box in regular_plan().boxes(frozenset({2})))


def test_daily_throughput_follows_the_limit_until_the_minutes_run_out():
    curve = daily_curve(newcomer_plan(), points=4)

    assert curve.throughput[1] == pytest.approx(curve.arrival_rates[1], rel=0.05)
    assert curve.throughput[-1] < curve.arrival_rates[-1]
    assert curve.minutes[-1] > 20


def test_a_plan_survives_json():
    plan = replace(regular_plan(), settings=settings(days_off=frozenset({MONDAY})))
    loaded = Plan.from_dict(json.loads(json.dumps(plan.to_dict(), allow_nan=False)))

    assert (loaded.settings, loaded.decks, loaded.sprint) == (
        plan.settings,
        plan.decks,
        plan.sprint,
    )
    assert delays(loaded) == pytest.approx(delays(plan), rel=1e-5)


def test_a_failing_solver_raises_its_own_error(monkeypatch):
    def fail(*args, **options):
        raise cvxpy.SolverError("out of luck")

    monkeypatch.setattr(cvxpy.Problem, "solve", fail)
    with pytest.raises(PlanningError, match="out of luck"):
        planned(situation(new=5))


def test_ankis_retention_converts_to_a_higher_target_and_back():
    target = target_for(MODEL, 0.9)

    assert 0.92 < target < 0.96
    assert pass_rate_for(MODEL, target) == pytest.approx(0.9, abs=1e-3)
