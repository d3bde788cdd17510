import json
from io import StringIO

import fsrs_rs_python as reference
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from flashcards.leitner.simulation.baselines import Ladder, Sm2
from flashcards.leitner.simulation.experiments import Point, YearResult
from flashcards.leitner.simulation.fsrs import Fsrs
from flashcards.leitner.simulation.learners import KINDS, profiles
from flashcards.leitner.simulation.scheduler import Cairn
from flashcards.leitner.simulation.study import Course, study


def test_the_fsrs_formulas_agree_with_the_reference_library():
    random, weights = np.random.default_rng(0), profiles()[0].fsrs
    grades, gaps = random.integers(1, 5, (8, 200)), random.choice([0, 0, 1, 5, 40], (8, 200))
    gaps[0] = 0
    stability, difficulty = np.zeros((2, 200))
    for grade, gap in zip(grades, gaps, strict=True):
        stability, difficulty = Fsrs(weights).advance(stability, difficulty, gap, grade)

    histories = np.stack([grades, gaps]).T.tolist()
    items = [reference.FSRSItem([reference.FSRSReview(*row) for row in rows]) for rows in histories]
    states = reference.FSRS(weights).memory_state_batch(items)
    assert stability == pytest.approx([state.stability for state in states], rel=1e-4)
    assert difficulty == pytest.approx([state.difficulty for state in states], rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_schedulers_meet_the_same_answers_while_they_ask_the_same_questions(kind):
    course = Course(cards=50, days=2, minutes=99)
    schedulers = Sm2(course), Ladder(course)
    for scheduler in schedulers:
        study(KINDS[kind](profiles()[0], 50, seed=3), scheduler)

    assert schedulers[0].log().grade.tolist() == schedulers[1].log().grade.tolist()
    assert len(set(schedulers[0].log().grade)) > 1


def test_time_saved_is_against_the_quickest_setting_that_recalls_as_much():
    sweep = {0.8: Point(120, 0.9), 0.9: Point(100, 0.95), 0.95: Point(400, 0.9875)}
    year = YearResult(Point(0, 0), sweep, Point(0, 0), Point(0, 0), 0, 0)

    assert year.time_saved(Point(150, 0.975)) == pytest.approx(0.25)
    assert year.time_saved(Point(110, 0.9)) == pytest.approx(-0.1)


def test_a_simulated_learners_days_keep_to_the_budget():
    course = Course(cards=2000, days=20, minutes=20)
    record = study(KINDS["act_r"](profiles()[1], course.cards, seed=0), Cairn(course))

    assert record.seconds == pytest.approx(1200, rel=0.15)


def test_the_command_reports_each_kind_of_learner():
    out = StringIO()
    options = "--json", "--learners=1", "--scale=0.01", "--jobs=1"
    call_command("evaluate", "schedule", *options, stdout=out)
    summary = json.loads(out.getvalue())

    assert summary["time_saved"].keys() == KINDS.keys()
    assert summary["exam_forgotten_ratio"] > 0


def test_the_command_names_its_missing_dependency(monkeypatch):
    monkeypatch.setattr("cairn.evaluations.schedule.find_spec", lambda name: None)
    with pytest.raises(CommandError, match="fsrs-rs-python"):
        call_command("evaluate", "schedule")
