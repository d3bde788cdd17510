import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from flashcards.leitner import Deck, DeckCounts, Exam, Limit, Plan, allowance, preview, retime
from tests.flashcards.leitner.cases import MODEL, MONDAY, collection, planned, settings, situation


def unseen_exam(cards, days, *, minutes=20, limits=()):
    exam = Exam(1, MONDAY + days, np.arange(0), {1: cards})
    decks = [Deck(1, cards), Deck(2, 5000, priority=50)]
    return planned(situation(decks=decks, exams=[exam], minutes=minutes, limits=limits))


@cache
def roomy():
    return unseen_exam(300, 30)


def test_an_exams_cards_are_introduced_in_time_whatever_the_priorities():
    plan = Plan.from_dict(json.loads(json.dumps(roomy().to_dict(), allow_nan=False)))

    assert plan.exams[1].fits
    assert plan.exams[1].recall > 0.95
    assert plan.decks[1].finish_day < MONDAY + 30


def test_an_exams_new_cards_come_even_with_a_backlog():
    counts = {1: DeckCounts(new=300), 2: DeckCounts(due=900, new=5000)}
    today = allowance(roomy(), counts, today=MONDAY, spent_seconds=0)

    assert today.new.keys() == {1}
    assert today.minutes == pytest.approx(20, abs=0.5)


def test_an_exam_that_does_not_fit_says_how_many_minutes_would():
    exam = unseen_exam(600, 10).exams[1]
    enough = unseen_exam(600, 10, minutes=1.05 * exam.minutes_needed).exams[1]

    assert not exam.fits
    assert exam.recall < 0.7
    assert enough.fits
    assert enough.minutes_needed == pytest.approx(exam.minutes_needed, rel=0.25)


def test_a_slider_moves_the_expected_recall():
    less, more = (preview(roomy(), settings(m), [Deck(1, 300)]).exams[1] for m in (2, 60))

    assert less.recall < roomy().exams[1].recall <= more.recall
    assert not less.fits


def test_no_minutes_help_when_a_limit_is_the_obstacle():
    exam = unseen_exam(100, 10, limits=[Limit(frozenset({1}), most_new=3)]).exams[1]

    assert (exam.fits, exam.minutes_needed) == (False, None)
    assert exam.recall <= 0.3


@pytest.mark.parametrize("days", [1, 2])
def test_the_last_days_go_to_the_cards_most_at_risk_and_then_all_is_as_usual(days):
    cards = collection(800, pinned=True)
    given = situation(cards=cards, minutes=10, exams=[Exam(1, MONDAY + days, cards.id)])
    plan = planned(given)
    moves, due = retime(plan, MODEL, given), cards.due.copy()
    due[moves.card] = moves.due
    today = due <= MONDAY
    at_exam = MODEL.recall(cards.strength, MONDAY + days - cards.last_review)

    assert today.sum() * plan.review_seconds == pytest.approx(600, rel=0.15)
    assert at_exam[today].mean() < at_exam[~today].mean() - 0.01
    assert not len(retime(plan, MODEL, replace(given, today=MONDAY + days)).card)


def test_an_exam_with_no_study_day_left_or_no_cards_still_gives_a_plan():
    cards = collection(20)
    exams = [Exam(1, MONDAY + 2, cards.id, {1: 5}), Exam(2, MONDAY + 9, np.arange(0))]
    given = situation(cards=cards, new=5, exams=exams, days_off=frozenset({MONDAY, MONDAY + 1}))
    plan = planned(given)

    assert plan.exams.keys() == {1}
    assert 0.6 < plan.exams[1].recall < 0.8
    assert (retime(plan, MODEL, given).due > MONDAY).all()
    json.dumps(plan.to_dict(), allow_nan=False)


def test_with_no_minutes_the_exam_gets_what_is_still_remembered():
    cards = collection(200)
    stored = planned(situation(cards=cards, minutes=0, exams=[Exam(1, MONDAY + 5, cards.id)]))
    plan = Plan.from_dict(json.loads(json.dumps(stored.to_dict())))

    unstudied = MODEL.recall(cards.strength, MONDAY + 5 - cards.last_review).mean()
    assert plan.exams[1].recall == pytest.approx(unstudied, abs=0.002)
