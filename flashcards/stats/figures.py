"""The charts of the progress and memory pages, each with a sentence that says what it shows."""

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flashcards.charts import (
    Axis,
    Bars,
    Chart,
    DateAxis,
    Dots,
    Line,
    NamedAxis,
    PercentAxis,
    Rule,
    Table,
)
from flashcards.charts.axes import written_days
from flashcards.leitner import BOX_FLOORS
from flashcards.stats.calibration import Calibration
from flashcards.stats.progress import Progress
from flashcards.templatetags.cairn import minutes, percent, span

# With fewer reviews, a point on the chart of pass rates would be mostly luck.
FEWEST_REVIEWS = 5
_COUNTS = Axis(whole=True)


def day_text(day: int) -> str:
    return written_days([day])[0]


def count_text(amount: float) -> str:
    return _COUNTS.text(amount)


def known_chart(progress: Progress) -> Chart:
    knowledge = progress.knowledge
    summary = _("You would remember about %(known)s of the %(seen)s you have seen.") % {
        "known": count_text(knowledge.known[-1]),
        "seen": count_text(knowledge.seen[-1]),
    }
    change = round(knowledge.known[-1]) - round(knowledge.known[0])
    if change:
        trend = (
            _("That is %(count)s more than on %(day)s.")
            if change > 0
            else _("That is %(count)s fewer than on %(day)s.")
        )
        since = day_text(int(knowledge.days[0]))
        summary += " " + trend % {"count": count_text(abs(change)), "day": since}
    return Chart(
        title=_("Cards known"),
        summary=summary,
        x=DateAxis(),
        y=_COUNTS,
        series=[
            Line(_("Known"), knowledge.days, knowledge.known, filled=True),
            Line(_("Seen"), knowledge.days, knowledge.seen, tone="muted", dashed=True),
        ],
    )


def recall_chart(progress: Progress) -> Chart:
    recall, target = progress.knowledge.recall, progress.outlook.target
    summary = _("Asked any card right now, you would recall %(recall)s. Your target is %(target)s.")
    return Chart(
        title=_("Recall"),
        summary=summary % {"recall": percent(recall[-1]), "target": percent(target)}
        if progress.knowledge.seen[-1]
        else _("None of these cards is being studied now."),
        x=DateAxis(),
        y=PercentAxis(),
        series=[Line(_("Estimated recall"), progress.knowledge.days, recall)],
        rules=[Rule(_("Target"), y=target, tone="warn")],
    )


def forecast_chart(progress: Progress) -> Chart:
    outlook = progress.outlook
    days = progress.today + np.arange(len(outlook.minutes))
    summary = (
        _("The plan asks for about %(load)s a day over the next four weeks, of your %(budget)s.")
        if outlook.planned
        else _(
            "Reviews that already have a date will take about %(load)s a day over the next four "
            "weeks, of the %(budget)s that you have for everything."
        )
    )
    study_days = np.count_nonzero(outlook.budget) or 1
    means = {
        "load": minutes(outlook.minutes.sum() / study_days),
        "budget": minutes(outlook.budget.sum() / study_days),
    }
    return Chart(
        title=_("Minutes ahead"),
        summary=summary % means,
        x=DateAxis(),
        y=Axis(),
        series=[
            Bars(_("Planned") if outlook.planned else _("Due"), days, outlook.minutes.round(1)),
            Line(_("Budget"), days, outlook.budget, tone="warn", dashed=True, steps=True),
        ],
    )


def pass_chart(progress: Progress) -> Chart:
    passes, expected = progress.passes, progress.outlook.pass_rate
    reviews = round(passes.reviews.sum())
    summary = ngettext(
        "You passed %(rate)s of %(count)s review. The plan expects %(expected)s.",
        "You passed %(rate)s of %(count)s reviews. The plan expects %(expected)s.",
        reviews,
    ) % {"rate": percent(passes.rate), "count": count_text(reviews), "expected": percent(expected)}
    shown = passes.reviews >= FEWEST_REVIEWS
    rates = passes.passes / np.where(shown, passes.reviews, np.nan)
    rows = zip(
        written_days(passes.days), passes.reviews.tolist(), passes.passes.tolist(), strict=True
    )
    return Chart(
        title=_("Pass rate"),
        summary=summary if reviews else _("No card came back for review in this period."),
        x=DateAxis(),
        y=PercentAxis(),
        series=[Line(_("Passed"), passes.days, rates, tone="info")],
        rules=[Rule(_("Expected by the plan"), y=expected, tone="warn")],
        table=Table(
            [_("Up to"), _("Reviews"), _("Passed")],
            [[day, count_text(n), percent(ok / n)] for day, n, ok in rows if n],
        ),
    )


def flow_chart(progress: Progress) -> Chart:
    flow = progress.flow
    boxes = np.arange(len(flow.cards))
    names = [str(box + 1) for box in boxes]
    lasts = [_("under a day"), *(span(floor) + "+" for floor in BOX_FLOORS[1:])]
    summary = _(
        "New cards started: %(arrived)s. Moves up to a box that lasts longer: %(rose)s. "
        "Moves back: %(fell)s."
    )
    counts = {"arrived": flow.arrived, "rose": flow.rose.sum(), "fell": flow.fell.sum()}
    columns = (
        [count_text(n) for n in sums.tolist()] for sums in (flow.cards, flow.rose, flow.fell)
    )
    return Chart(
        title=_("Flow through the boxes"),
        summary=summary % {name: count_text(count) for name, count in counts.items()},
        x=NamedAxis(_("Box"), names=names),
        y=_COUNTS,
        series=[
            Bars(_("Moved up from it"), boxes, flow.rose),
            Bars(_("Fell back from it"), boxes, -flow.fell, tone="danger"),
        ],
        table=Table(
            [_("Box"), _("Lasts"), _("Cards now"), _("Up"), _("Back")],
            list(zip(names, lasts, *columns, strict=True)),
        ),
    )


def calibration_chart(title: str, calibration: Calibration) -> Chart:
    overall, bands = calibration.overall, calibration.bands
    predicted, actual = [band.predicted for band in bands], [band.actual for band in bands]
    low = np.floor(min(*predicted, *actual, 0.8) * 10) / 10
    summary = _(
        "Over %(count)s reviews, Cairn expected you to pass %(predicted)s. You passed %(actual)s."
    )
    return Chart(
        title=title,
        summary=summary
        % {
            "count": count_text(overall.reviews),
            "predicted": percent(overall.predicted),
            "actual": percent(overall.actual),
        },
        x=PercentAxis(_("Predicted"), low=low),
        y=PercentAxis(_("Actual"), low=low),
        series=[
            Line(_("A perfect prediction"), [low, 1], [low, 1], tone="muted", dashed=True),
            Dots(_("Reviews with similar predictions"), predicted, actual),
        ],
        table=Table(
            [_("Predicted"), _("Actual"), _("Reviews")],
            [[percent(b.predicted), percent(b.actual), count_text(b.reviews)] for b in bands],
        ),
    )
