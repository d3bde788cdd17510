from dataclasses import replace

import numpy as np
import pytest

from flashcards.leitner import preview, retime
from tests.flashcards.leitner.cases import MODEL, MONDAY, collection, regular_plan, situation


def retimed(given):
    plan = preview(regular_plan(), given.settings, given.decks)
    moves, due = retime(plan, MODEL, given), given.cards.due.copy()
    due[moves.card] = moves.due
    return due


def test_imported_cards_keep_their_dates():
    cards = collection(1500, pinned=True, stretch=5)

    assert (retimed(situation(cards=cards, minutes=30)) == cards.due).all()


def test_cards_wanted_sooner_fill_free_minutes_and_never_today():
    cards = collection(1500, stretch=8)
    due = retimed(situation(cards=cards, minutes=30))
    by_day = np.bincount(due - MONDAY)

    assert (due < cards.due).mean() > 0.5
    assert by_day[0] <= (cards.due == MONDAY).sum()
    assert by_day.max() * regular_plan().review_seconds <= 30 * 60


def test_a_lower_target_postpones_cards_once():
    given = situation(cards=collection(1500), minutes=30, target=0.88)
    due = retimed(given)

    assert (due > given.cards.due).mean() > 0.5
    assert (retimed(replace(given, cards=replace(given.cards, due=due))) == due).all()


def test_overdue_cards_stay_oldest_first():
    cards = collection(500, away=2000)

    assert (retimed(situation(cards=cards, minutes=30)) == cards.due).all()


@pytest.mark.parametrize("pinned", [True, False])
def test_work_moves_to_both_sides_of_days_off(pinned):
    days_off = range(MONDAY + 10, MONDAY + 17)
    cards = collection(1500, pinned=pinned)
    due = retimed(situation(cards=cards, minutes=30, days_off=frozenset(days_off)))
    stranded = np.isin(cards.due, days_off)

    assert not np.isin(due, days_off).any()
    assert (due[stranded] < days_off.start).any()
    assert (due[stranded] >= days_off.stop).any()
    assert np.bincount(due - MONDAY)[1:].max() * regular_plan().review_seconds <= 30 * 60


def test_a_card_in_mid_sitting_is_left_alone():
    today = np.full(50, MONDAY)
    cards = replace(collection(50), last_review=today, due=today)

    assert (retimed(situation(cards=cards)) == MONDAY).all()
