from hypothesis import given
from hypothesis import strategies as st

from flashcards.days import DAY_MS, HOUR_MS
from flashcards.study.device_clock import Stamp, true_times

NOW = 1_800_000_000_000
errors = st.integers(-20_000 * DAY_MS, 20_000 * DAY_MS)
ages = st.lists(st.integers(0, DAY_MS - 1), unique=True, max_size=10)


def stamps_at(moments, *, error, known_error):
    return [Stamp(moment + error, -known_error, NOW - DAY_MS) for moment in moments]


@given(errors, ages)
def test_a_steadily_wrong_clock_gives_exact_times(error, ages):
    moments = sorted(NOW - age for age in ages)
    stamps = stamps_at(moments, error=error, known_error=error)

    assert list(true_times(stamps, device_now_ms=NOW + error, now_ms=NOW)) == moments


@given(errors.filter(lambda jump: abs(jump) > 2 * DAY_MS), ages, st.integers(0, 10))
def test_a_clock_reset_between_two_answers_gives_exact_times(jump, ages, split):
    moments = sorted(NOW - age for age in ages)
    stamps = stamps_at(moments[:split], error=HOUR_MS, known_error=HOUR_MS)
    stamps += stamps_at(moments[split:], error=HOUR_MS + jump, known_error=HOUR_MS)

    assert list(true_times(stamps, device_now_ms=NOW + HOUR_MS + jump, now_ms=NOW)) == moments


@given(st.lists(st.builds(Stamp, errors, errors, errors)), errors)
def test_any_clock_keeps_the_order_and_stays_out_of_the_future(stamps, device_now_ms):
    times = list(true_times(stamps, device_now_ms=device_now_ms, now_ms=NOW))

    assert times == sorted(times)
    assert all(0 < time <= NOW for time in times)
