from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flashcards.leitner import (
    Candidate,
    Deck,
    DeckCounts,
    Limit,
    Phase,
    Settings,
    allowance,
    pick,
    preview,
    provisional_plan,
)
from tests.flashcards.leitner.cases import MODEL, MONDAY, newcomer_plan, regular_plan, settings

MANY = {deck: DeckCounts(new=50) for deck in range(1, 24)}


def left(counts, *, plan=None, spent=0, today=MONDAY, **others):
    return allowance(plan or newcomer_plan(), counts, today=today, spent_seconds=spent, **others)


@pytest.mark.parametrize("plan", [None, provisional_plan(MODEL, settings(), MONDAY)])
def test_a_newcomer_fills_their_minutes_even_in_decks_added_since_the_plan(plan):
    today = left(MANY, plan=plan)

    assert today.minutes == pytest.approx(20, abs=0.5)
    assert len(today.new) == 23


def test_every_deck_gets_a_turn_when_there_are_more_decks_than_cards():
    plan, dealt = provisional_plan(MODEL, settings(2), MONDAY), Counter()
    for day in range(MONDAY, MONDAY + 21):
        dealt.update(left(MANY, plan=plan, today=day).new)

    assert len(dealt) == 23
    assert max(dealt.values()) <= 2 * min(dealt.values())


def test_an_opened_deck_has_new_cards_but_leaves_some_for_the_others():
    everything = sum(left(MANY).new.values())

    assert 10 <= left(MANY, opened=frozenset({7})).new[7] <= everything / 2


def test_after_a_break_the_day_keeps_to_its_budget_and_intake_pauses():
    today = left({1: DeckCounts(due=900, new=50), 2: DeckCounts(due=300)}, spent=300)

    assert today.minutes == pytest.approx(15, abs=0.2)
    assert today.new == {}
    assert today.held_back == 1200 - sum(today.reviews.values())


def test_a_day_off_asks_for_nothing():
    plan = replace(newcomer_plan(), settings=settings(days_off=frozenset({MONDAY})))

    assert left({1: DeckCounts(due=9, new=9)}, plan=plan).minutes == 0


def test_study_more_goes_to_reviews_then_new_cards_then_reviews_ahead():
    def more(**counts):
        return left({1: DeckCounts(**counts)}, spent=1200, more_until_seconds=1500)

    reviews, new, ahead = more(due=500, new=50), more(due=2, new=50), more(due=2, new=1)

    assert (reviews.new, reviews.ahead) == ({}, 0)
    assert (new.reviews, new.ahead) == ({1: 2}, 0)
    assert ahead.ahead > 0
    assert [one.minutes for one in (reviews, new, ahead)] == pytest.approx([5] * 3, abs=0.3)


CAP = st.none() | st.integers(0, 30)
COUNT = st.integers(0, 25)
DECKS = st.frozensets(st.integers(1, 5))


@given(
    counts=st.dictionaries(st.integers(1, 5), st.builds(DeckCounts, *[COUNT] * 5)),
    limits=st.lists(st.builds(Limit, DECKS, CAP, CAP), max_size=4),
    opened=st.none() | DECKS,
    more=st.sampled_from([0, 9000]),
)
def test_limits_always_hold(counts, limits, opened, more):
    today = left(counts, limits=limits, opened=opened, more_until_seconds=more)

    for limit in limits:
        new = sum(today.new.get(deck, 0) for deck in limit.decks)
        under = [counts[deck] for deck in limit.decks & counts.keys()]
        if new and limit.most_new is not None:
            assert new + sum(c.introduced for c in under) <= limit.most_new
        if new and limit.most_learning is not None:
            assert new + sum(c.learning for c in under) <= limit.most_learning
    assert all(0 < n <= counts[deck].new for deck, n in today.new.items())
    assert all(0 < n <= counts[deck].due for deck, n in today.reviews.items())


def test_what_one_decks_limit_holds_back_goes_to_the_others():
    counts = {1: DeckCounts(new=99), 2: DeckCounts(new=99)}
    limits = [Limit(frozenset({1}), most_new=2)]

    assert left(counts, limits=limits).new == {1: 2, 2: 38}
    assert left(counts, limits=limits, opened=frozenset({1})).limited


def ids(candidates, **others):
    counts = Counter(card.phase for card in candidates)
    asked = {"reviews_left": counts[Phase.REVIEW], "new_left": counts[Phase.NEW], **others}
    return [card.id for card in pick(candidates, now=100, **asked)]


def test_steps_come_when_due_and_new_cards_are_spread_among_the_oldest_reviews():
    candidates = [
        *(Candidate(card, Phase.REVIEW, order=-card) for card in (1, 2, 3, 4)),
        *(Candidate(card, Phase.NEW, order=card) for card in (11, 10)),
        Candidate(20, Phase.RELEARNING, order=90),
        Candidate(21, Phase.LEARNING, order=500),
    ]

    order = ids(candidates)

    assert [card for card in order if card not in (10, 11)] == [20, 4, 3, 2, 1, 21]
    assert order.index(10) + 1 < order.index(11)
    assert ids(candidates, reviews_left=1, new_left=0) == [20, 4, 21]


def test_siblings_stay_apart_as_far_as_the_cards_allow():
    candidates = [Candidate(n, Phase.NEW, n, frozenset({n // 2})) for n in range(6)]

    assert ids(candidates) == [0, 2, 4, 1, 3, 5]
    assert ids(candidates[1:], recent=[frozenset({0})]) == [2, 4, 1, 3, 5]


def test_exam_cards_go_first():
    candidates = [Candidate(1, Phase.REVIEW, 0), Candidate(2, Phase.REVIEW, 9, for_exam=True)]

    assert ids(candidates) == [2, 1]


def test_spare_minutes_go_ahead_only_when_the_coming_days_would_overflow():
    def ahead_on_friday(week):
        plan = preview(regular_plan(), Settings(week), [Deck(1)])
        return left({1: DeckCounts(due=5)}, plan=plan, today=MONDAY + 4).ahead

    assert ahead_on_friday((90, 90, 90, 90, 90, 0, 0)) == 0
    assert ahead_on_friday((90, 90, 90, 90, 90, 1, 1)) > 0
