import numpy as np
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from flashcards.charts import Axis, Bars, Chart, DateAxis, Line, Rule
from flashcards.study.outlook import ExamOutlook
from flashcards.study.workload import Workload
from flashcards.templatetags.cairn import minutes as written_minutes

# Beyond this many days, bars are weeks.
MOST_BARS = 100
MOST_EXAMS_MARKED = 3
LABEL_LENGTH = 18


def load_chart(work: Workload, exams: list[ExamOutlook], span: int) -> Chart | None:
    plan = work.plan
    ahead = slice(max(0, work.day - plan.day), max(0, work.day - plan.day) + span)
    minutes = plan.forecast_minutes[ahead]
    if len(minutes) < 7 or not minutes.any():
        return None
    new = np.minimum(plan.forecast_new[ahead] * plan.costs.new_seconds / 60, minutes)
    budget = plan.settings.seconds(work.day, len(minutes)) / 60
    days = work.day + np.arange(len(minutes))
    summary = _summary(minutes[:7].mean(), minutes[-7:].mean())
    columns = np.array([days, minutes - new, new, budget])
    if len(days) > MOST_BARS:
        weeks = len(days) // 7
        columns = columns[:, : weeks * 7].reshape(4, weeks, 7).mean(axis=2)
    x, reviews, new, budget = columns.round(1)
    marked = [outlook.exam for outlook in exams if outlook.days_left < len(days)]
    return Chart(
        title=_("The work ahead"),
        summary=summary,
        x=DateAxis(),
        y=Axis(_("Minutes a day")),
        series=[
            Bars(_("Reviews"), x, reviews),
            Bars(_("New cards"), x, new, tone="info"),
            Line(_("Your minutes"), x, budget, steps=True, dashed=True, tone="muted"),
        ],
        rules=[
            Rule(Truncator(exam).chars(LABEL_LENGTH), x=exam.date.toordinal(), tone="warn")
            for exam in marked[:MOST_EXAMS_MARKED]
        ],
    )


def _summary(first_week: float, last_week: float) -> str:
    first, last = written_minutes(first_week), written_minutes(last_week)
    if first == last:
        return _("About %s a day, now and at the end.") % first
    return _("About %(first)s a day now, %(last)s by the end.") % {"first": first, "last": last}
