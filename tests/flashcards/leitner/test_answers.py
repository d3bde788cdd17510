from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flashcards.leitner import (
    NO_EXAM,
    Deck,
    Phase,
    Settings,
    after_each_grade,
    box_of,
    outcomes,
    preview,
    provisional_plan,
)
from tests.flashcards.leitner.cases import MODEL, MONDAY, collection, newcomer_plan, settings

CARDS = collection(400)
GOOD = 2


def answered(plan, *, phase=Phase.REVIEW, waited=CARDS.strength, deck=1, **others):
    after = after_each_grade(MODEL, MODEL.typical(CARDS.strength, CARDS.difficulty), waited)
    return outcomes(
        plan, MODEL, after, phase=phase, card=CARDS.id, deck=deck, today=MONDAY, **others
    )


@given(
    minutes=st.tuples(*[st.sampled_from([0, 5, 60])] * 7),
    days_off=st.frozensets(st.integers(MONDAY, MONDAY + 40), max_size=30),
    max_interval=st.sampled_from([1, 3, 30, 36500]),
    phase=st.sampled_from(Phase),
    waited=st.sampled_from([0.001, 1, 30, 3000]),
    exam_day=st.just(NO_EXAM) | st.integers(MONDAY - 1, MONDAY + 90),
)
def test_a_better_grade_never_comes_back_sooner(
    minutes, days_off, max_interval, phase, waited, exam_day
):
    plan = replace(newcomer_plan(), settings=Settings(minutes, 0.95, days_off, max_interval))
    result = answered(plan, phase=phase, waited=waited, exam_day=exam_day)

    assert (np.diff(result.seconds + 86_400 * result.days) >= 0).all()
    assert ((result.seconds > 0) != (result.days > 0)).all()
    assert ((result.phase == Phase.REVIEW) == (result.days > 0)).all()
    assert result.days.max() <= max_interval


@pytest.mark.parametrize(
    ("before", "after"),
    [(0, [1, 1, 1, 2]), (1, [1, 2, 2, 2]), (2, [3, 2, 2, 2]), (3, [3, 2, 2, 2])],
)
def test_new_and_forgotten_cards_come_back_within_the_sitting(before, after):
    result = answered(provisional_plan(MODEL, settings(), MONDAY), phase=before)

    assert result.phase[0].tolist() == after
    assert result.seconds.max() <= 600


def test_no_card_lands_on_a_day_off_and_light_days_get_fewer():
    days_off = frozenset(range(MONDAY + 10, MONDAY + 25))
    week = Settings((30, 30, 30, 30, 30, 5, 0), days_off=days_off)
    due = MONDAY + answered(replace(newcomer_plan(), settings=week)).days[:, GOOD]
    by_weekday = np.bincount((due - MONDAY) % 7, minlength=7)

    assert days_off.isdisjoint(due.tolist())
    assert by_weekday[6] == 0
    assert by_weekday[5] < by_weekday[:5].min() / 2


def test_jitter_spreads_like_cards_and_is_repeatable():
    after = after_each_grade(MODEL, MODEL.typical(np.full(200, 30.0), 0.3), 30)

    def days():
        asked = {"phase": Phase.REVIEW, "card": np.arange(200), "deck": 1, "today": MONDAY}
        return outcomes(newcomer_plan(), MODEL, after, **asked).days[:, GOOD]

    assert (days() == days()).all()
    assert 1.2 < days().max() / days().min() < 1.45


def test_no_card_is_planned_below_70_percent():
    plan = preview(newcomer_plan(), settings(target=0.8), [])
    after = after_each_grade(MODEL, MODEL.typical(CARDS.strength, CARDS.difficulty), CARDS.strength)
    recall = MODEL.recall(MODEL.strength(after)[GOOD::4], answered(plan).days[:, GOOD])

    assert 0.7 <= recall.min() < 0.75


def test_a_deck_with_a_higher_target_comes_back_sooner():
    plan = preview(newcomer_plan(), settings(), [Deck(1), Deck(2, target=0.98)])

    assert answered(plan, deck=2).days.sum() < 0.7 * answered(plan, deck=1).days.sum()


def test_a_card_that_would_fade_comes_back_before_its_exam_but_not_for_a_past_one():
    usual = answered(newcomer_plan()).days[:, GOOD]
    before = answered(newcomer_plan(), exam_day=MONDAY + 40).days[:, GOOD]

    assert (before >= 40).sum() < (usual >= 40).sum() / 2
    assert (answered(newcomer_plan(), exam_day=MONDAY).days[:, GOOD] == usual).all()


def test_boxes_double_in_strength():
    assert box_of([0.01, 1, 1.9, 2, 16, 1023, 1024, 36500]).tolist() == [1, 2, 2, 3, 6, 11, 12, 12]
