from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from flashcards.days import HOUR_MS, Calendar, to_ms

ZONES = ["UTC", "Europe/London", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Kiritimati"]
calendars = st.builds(Calendar, st.sampled_from(ZONES).map(ZoneInfo), st.integers(0, 23))


def test_the_small_hours_belong_to_the_day_before():
    tokyo = Calendar(ZoneInfo("Asia/Tokyo"), 4)
    days = [tokyo.today(datetime(2030, 5, 2, hour, tzinfo=tokyo.zone)) for hour in (3, 4)]
    assert [date.fromordinal(day).day for day in days] == [1, 2]


def test_a_day_is_an_hour_shorter_when_the_clocks_go_forward():
    london = Calendar(ZoneInfo("Europe/London"), 4)
    day = date(2030, 3, 30).toordinal()
    assert london.start_ms(day + 1) - london.start_ms(day) == 23 * HOUR_MS


@given(calendars, st.integers(to_ms(datetime(2010, 1, 1, tzinfo=ZoneInfo("UTC"))), 2 * 10**12))
def test_every_instant_lies_in_exactly_its_day(calendar, instant):
    day = calendar.day_of(instant)
    assert calendar.start_ms(day) <= instant < calendar.start_ms(day + 1)
    assert calendar.days_of(np.array([instant])).tolist() == [day]
    assert calendar.day_of(calendar.due_ms(day)) == day
