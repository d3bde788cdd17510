import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flashcards.charts import Axis, Bars, Chart, DateAxis, Dots, Line, PercentAxis, Rule
from flashcards.charts.axes import MOST_TICKS, Scale

NAN = float("nan")


def draw(*series, **options):
    options = {"title": "Title", "summary": "Summary", "x": Axis(), "y": Axis(), **options}
    return str(Chart(series=series, **options))


def paths(html):
    return re.findall(r' d="([^"]*)"', html)


def test_a_line_breaks_where_a_value_is_missing():
    html = draw(Line("A", [0, 1, 2, 4], [0, 2, NAN, 4]))

    assert paths(html) == ["M0 1000L250 500h0M1000 0h0"]


def test_bars_stack_away_from_zero():
    html = draw(Bars("A", [0], [1]), Bars("B", [0], [-2]), Bars("C", [0], [1]))

    assert paths(html) == [
        "M100 500V250H900V500z",
        "M100 500V1000H900V500z",
        "M100 250V0H900V250z",
    ]


def test_a_rule_outside_the_data_is_still_in_the_picture():
    html = draw(Line("A", [0, 1], [0, 1]), rules=[Rule("Limit", x=4), Rule("Budget", y=4)])

    assert paths(html) == ["M0 1000L250 750h0"]


def test_the_table_has_the_numbers_and_labels_stay_text():
    day = date(2026, 5, 1).toordinal()

    html = draw(Dots("<b>", [day], [0.875]), x=DateAxis(), y=PercentAxis(), title="<b>")

    assert "1 May 2026<td>87.5%" in html
    assert "<b>" not in html


def test_no_data_draws_an_empty_chart():
    assert paths(draw(Line("A", [], []), Bars("B", [], []), x=DateAxis())) == ["", ""]


@given(st.integers(-(10**7), 10**7), st.integers(0, 10**7))
def test_an_axis_holds_its_data_with_few_ticks(least, spread):
    least, most = least / 100, (least + spread) / 100
    scale = Axis().upwards(least, most)

    assert scale.low <= least + 1e-6
    assert most <= scale.high + 1e-6
    ticks = [at for at, _label in Axis().ticks(scale)]
    assert 3 <= len(ticks) <= MOST_TICKS + 1
    assert [ticks[0], ticks[-1]] == pytest.approx([scale.low, scale.high])


@given(st.integers(700_000, 760_000), st.integers(1, 20_000))
def test_dates_have_few_enough_labels_for_a_phone(first, days):
    ticks = DateAxis().ticks(Scale(first, first + days))

    assert 2 <= len(ticks) <= MOST_TICKS
    assert all(first <= day <= first + days for day, _label in ticks)
