import json
from collections import Counter
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from flashcards.leitner import Pace, Sprint, throughput_curve
from flashcards.leitner.geometric_program import solve_sprint

RATES = solve_sprint(Pace())


def cairn_plan(*arguments):
    out = StringIO()
    call_command("plan", *map(str, arguments), stdout=out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("boxes", "budget", "difficulty", "best"),
    [(5, 0.1902074, 0.00769, 0.01504865), (5, 1, 0.01, 0.1169615), (20, 1, 0.01, 0.02942783)],
)
def test_the_command_finds_the_known_optimum(boxes, budget, difficulty, best):
    arguments = "--boxes", boxes, "--budget", budget, "--difficulty", difficulty, "--json"
    plan = json.loads(cairn_plan(*arguments))

    assert plan["arrival_rate"] == pytest.approx(best, rel=1e-4)
    assert len(plan["review_rates"]) == boxes
    assert plan["arrival_rate"] + sum(plan["review_rates"]) == pytest.approx(budget, rel=1e-5)


@pytest.mark.parametrize(
    "arguments", [("--boxes", 0), ("--boxes", 10**6), ("--budget", 0), ("--difficulty", "nan")]
)
def test_the_command_refuses_nonsense(arguments):
    with pytest.raises(CommandError):
        cairn_plan(*arguments)


def test_the_rates_satisfy_the_papers_own_flow_balance():
    flow, slack = np.array(RATES.flows), np.array(RATES.review_rates) - RATES.flows
    recall = slack / (slack + RATES.pace.difficulty / np.arange(1, 6))
    passed, failed = recall * flow, (1 - recall) * flow

    from_below = np.append(RATES.arrival_rate + failed[0], passed[:-1])
    assert from_below + np.append(failed[1:], 0) == pytest.approx(flow)


def test_throughput_collapses_past_the_threshold_unless_cards_in_play_are_capped():
    free = throughput_curve(RATES, points=8, turns=20_000, runs=1)
    capped = throughput_curve(RATES, most_in_play=12, points=8, turns=20_000, runs=1)

    assert free.throughput[0] == pytest.approx(free.arrival_rates[0], rel=0.15)
    assert 0.5 <= free.arrival_rates[free.throughput.argmax()] / free.threshold <= 1
    assert free.throughput[-1] < 0.2 * free.throughput.max()
    assert capped.throughput[-1] > 0.7 * free.throughput.max()


@given(st.lists(st.booleans(), max_size=120), st.integers(1, 8))
def test_a_sprint_loses_no_card_and_keeps_its_cap(answers, cap):
    sprint = Sprint.start(RATES, range(10), most_in_play=cap)
    for passed in answers:
        if (card := sprint.next_card()) is None:
            break
        sprint = sprint.answer(card, passed=passed)
        assert sprint.in_play <= cap

    assert sorted(sum(sprint.queues, sprint.mastered)) == list(range(10))
    assert Sprint.from_dict(json.loads(json.dumps(sprint.to_dict()))) == sprint


def test_a_card_is_mastered_by_its_first_sight_and_five_passes():
    sprint, shown = Sprint.start(RATES, range(20)), []
    while (card := sprint.next_card()) is not None:
        shown.append(card)
        sprint = sprint.answer(card, passed=True)

    assert Counter(shown) == dict.fromkeys(range(20), 6)
    assert all(np.diff(shown[:100]) != 0)


def test_full_boxes_are_served_at_the_programs_rates():
    queues = tuple(tuple(range(300 * box, 300 * (box + 1))) for box in range(6))
    rates = (RATES.arrival_rate, *RATES.review_rates)
    sprint, served = Sprint(rates, queues, (0.0,) * 6, most_in_play=10**6), []
    for _ in range(300):
        served.append(sprint.next_card())
        sprint = sprint.answer(served[-1], passed=True)

    shares = np.bincount(np.array(served) // 300) / 300
    assert shares == pytest.approx(np.array(rates) / sum(rates), abs=0.01)
