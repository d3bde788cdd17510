"""Charts drawn on the server, with no script, that stay readable at any width.

    chart = Chart(
        title=_("Minutes ahead"),
        summary=_("About 14 minutes a day."),       # what the picture says, in a sentence
        x=DateAxis(),                               # or Axis, PercentAxis, NamedAxis
        y=Axis(_("Minutes")),
        series=[Bars(_("Planned"), days, minutes), Line(_("Budget"), days, budget, steps=True)],
        rules=[Rule(_("Exam"), x=exam_day)],
    )

A page links `flashcards/charts.css` and writes `{{ chart }}`, which gives the title, the summary,
the picture, its key, and the numbers as a table. Bars stack; NaN leaves a gap in a line.
"""

from flashcards.charts.axes import Axis, DateAxis, NamedAxis, PercentAxis
from flashcards.charts.chart import Chart, Table
from flashcards.charts.marks import Bars, Dots, Line, Rule, Tone

__all__ = [
    "Axis",
    "Bars",
    "Chart",
    "DateAxis",
    "Dots",
    "Line",
    "NamedAxis",
    "PercentAxis",
    "Rule",
    "Table",
    "Tone",
]
