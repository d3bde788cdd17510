"""What a learner should be told about their plan, in their words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from flashcards.leitner.forecast import FORECAST_DAYS
from flashcards.models.learners import MOST_MINUTES
from flashcards.study.outlook import ExamOutlook, exam_outlooks
from flashcards.study.workload import Workload


@dataclass(frozen=True)
class Notice:
    kind: str
    text: str
    warning: bool = False
    # The mean a day that would put it right.
    minutes: int | None = None


def notices(work: Workload) -> list[Notice]:
    exams = exam_outlooks(work) if work.plan.exams else []
    return [
        *([Notice("problem", work.problem, warning=True)] if work.problem else []),
        *_day_off(work),
        *_catching_up(work),
        *_gave_way(work),
        *(notice for exam in exams for notice in _exam_at_risk(work, exam)),
    ]


def _day_off(work: Workload) -> Iterator[Notice]:
    if work.budget_minutes:
        return
    [study_days] = work.plan.settings.seconds(work.day, FORECAST_DAYS).nonzero()
    text = _("Today is a day off.")
    if len(study_days):
        back = _written(work.day + int(study_days[0]), work)
        text = _("Today is a day off. Study starts again on %s.") % back
    yield Notice("day_off", text)


def _catching_up(work: Workload) -> Iterator[Notice]:
    plan = work.plan
    if not (plan.behind and work.budget_minutes and any(c.due for c in work.counts.values())):
        return
    if plan.catch_up_day is None:
        text = _(
            "More reviews are waiting than your minutes can clear within a year. Each day stays "
            "within your minutes; more of them, or a lower recall target, would let you catch up."
        )
        yield Notice("behind", text, warning=True)
    elif plan.catch_up_day > work.day:
        text = _(
            "Some reviews are waiting. Keep to your usual minutes and you will have caught up by "
            "%s."
        ) % _written(plan.catch_up_day, work)
        if any(exam.new_cards for exam in plan.exams.values()):
            meanwhile = _("Until then, only an exam’s new cards come before reviews.")
        else:
            meanwhile = _("Until then, reviews come before new cards.")
        yield Notice("behind", f"{text} {meanwhile}")


def _gave_way(work: Workload) -> Iterator[Notice]:
    plan = work.plan
    if not plan.gave_way:
        return
    needed = math.ceil(plan.minutes_needed)
    values = {"recall": f"{plan.mean_recall:.0%}", "minutes": needed}
    if plan.minutes_needed * 60 <= plan.settings.mean_seconds:
        text = _(
            "Even daily reviews would not reach your recall target, so the plan aims for "
            "%(recall)s."
        )
        yield Notice("gave_way", text % values, warning=True)
        return
    text = _(
        "Your minutes cannot hold your recall target, so the plan aims for %(recall)s and pauses "
        "new cards. About %(minutes)d minutes a day would hold it."
    )
    yield Notice("gave_way", text % values, warning=True, minutes=_offered(needed))


def _exam_at_risk(work: Workload, outlook: ExamOutlook) -> Iterator[Notice]:
    plan = outlook.plan
    if plan is None or plan.fits:
        return
    text = _("“%(exam)s” on %(date)s does not fit: you would know about %(recall)s on the day.") % {
        "exam": outlook.exam,
        "date": _written(plan.day, work),
        "recall": f"{plan.recall:.0%}",
    }
    needed = _offered(plan.minutes_needed)
    if needed:
        remedy = _("About %d minutes a day would make it fit.") % needed
    else:
        remedy = _(
            "It needs far more time, fewer cards, or a higher limit on new cards. "
            "The plan makes the most of what there is."
        )
    yield Notice("exam", f"{text} {remedy}", warning=True, minutes=needed)


def _offered(minutes: float | None) -> int | None:
    return math.ceil(minutes) if minutes and minutes <= MOST_MINUTES else None


def _written(day: int, work: Workload) -> str:
    return date_format(date.fromordinal(day), _("l j F") if day - work.day < 180 else _("j F Y"))
