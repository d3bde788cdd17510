import pytest

from flashcards.models import Review
from tests.factories import make_cards


@pytest.fixture
def card(learner):
    return make_cards(learner, 1)[0]


@pytest.fixture
def move(learner, clock):
    def move_to(zone, when="2026-01-01T12:00", hour=4):
        clock(when)
        learner.time_zone, learner.rollover_hour = zone, hour
        learner.save(update_fields=["time_zone", "rollover_hour"])

    return move_to


def days(result):
    return {day["date"][5:]: day["answers"] for day in result["days"]}


def test_an_answer_before_the_rollover_hour_belongs_to_the_evening_before(card, answer, stats):
    answer(card, "2026-05-11T03:59:59")
    answer(card, "2026-05-11T04:00:00")

    assert days(stats()) == {"05-10": 1, "05-11": 1}


@pytest.mark.parametrize(
    ("instants", "expected"),
    [
        (
            ["03-28T04:00+01:00", "03-29T03:59+02:00", "03-29T04:00+02:00"],
            {"03-28": 2, "03-29": 1},
        ),
        (
            ["10-24T04:00+02:00", "10-25T03:59+01:00", "10-25T04:00+01:00"],
            {"10-24": 2, "10-25": 1},
        ),
    ],
    ids=["23 hours", "25 hours"],
)
def test_days_follow_the_clock_across_daylight_saving(
    card, move, answer, stats, instants, expected
):
    move("Europe/Berlin")
    for instant in instants:
        answer(card, f"2026-{instant}")

    assert days(stats()) == expected
    assert stats()["streak"] == 2


@pytest.mark.parametrize("stored", [False, True])
def test_travel_leaves_past_answers_on_their_days(card, move, answer, stats, request, stored):
    move("America/New_York")
    for instant in ["06-01T08:00", "06-02T22:00", "06-03T22:00"]:
        answer(card, f"2026-{instant}-04:00")
    if stored:
        request.getfixturevalue("summarise")()

    move("Asia/Tokyo", "2026-06-04T20:00+09:00")
    answer(card, "2026-06-04T21:00+09:00")

    assert days(stats()) == {"06-01": 1, "06-02": 1, "06-03": 1, "06-04": 1}
    assert stats()["streak"] == 4


def test_a_day_lost_over_the_date_line_breaks_no_streak(card, move, answer, stats):
    move("America/Los_Angeles")
    answer(card, "2026-06-01T20:00-07:00")
    move("Pacific/Auckland", "2026-06-03T06:00+12:00")
    answer(card, "2026-06-03T09:00+12:00")

    assert days(stats()) == {"06-01": 1, "06-03": 1}
    assert stats()["streak"] == 2


def test_flying_back_into_yesterday_loses_no_answer(card, move, answer, stats):
    move("Pacific/Auckland")
    answer(card, "2026-06-03T08:00+12:00")
    move("Pacific/Honolulu", "2026-06-02T20:00-10:00")

    assert days(stats()) == {"06-02": 1}


def test_a_new_rollover_hour_leaves_the_past_alone(card, move, answer, stats):
    answer(card, "2026-05-11T02:00")
    move("UTC", "2026-05-11T12:00", hour=0)
    answer(card, "2026-05-12T02:00")

    assert days(stats()) == {"05-10": 1, "05-12": 1}


def test_setting_the_zone_after_an_import_dates_that_history(card, move, answer, stats, summarise):
    answer(card, "2026-05-10T23:00")
    answer(card, "2026-05-10T23:30")
    Review.objects.update(answer_id=None)
    summarise()

    move("Asia/Tokyo", "2026-05-12T12:00")

    assert days(stats()) == {"05-11": 2}


def test_a_streak_lasts_until_a_whole_day_is_missed(card, answer, clock, stats):
    for day in (1, 2, 3, 6, 7):
        answer(card, f"2026-05-0{day}T12:00")

    clock("2026-05-09T03:00")
    assert (stats()["streak"], stats()["longest_streak"]) == (2, 3)
    clock("2026-05-09T05:00")
    assert (stats()["streak"], stats()["longest_streak"]) == (0, 3)
