"""Three courses for each simulated learner: a year, an exam, and a daily budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from flashcards.leitner.simulation.baselines import FsrsScheduler, Ladder, Sm2
from flashcards.leitner.simulation.learners import KINDS, Profile
from flashcards.leitner.simulation.scheduler import Cairn
from flashcards.leitner.simulation.study import Course, Record, Scheduler, study

# The minutes never bind, so every scheduler meets the same cards on the same days.
YEAR = Course(cards=1500, days=365, minutes=600, most_new=10, replan_days=30)
EXAM = Course(cards=1000, days=60, minutes=30, exam=True, replan_days=14)
BUDGET = Course(cards=5000, days=84, minutes=20, replan_days=28)
DEFAULT_RETENTION = 0.9
EXAM_RETENTIONS = (0.8, 0.85, DEFAULT_RETENTION, 0.93, 0.95, 0.97, 0.98, 0.99)
LOWEST_RETENTION, HIGHEST_RETENTION = 0.5, 0.999
BUDGET_TOLERANCE = 0.15
FORECAST_DAYS = 90


@dataclass(frozen=True)
class Point:
    """A scheduler's year."""

    hours: float
    recall: float


@dataclass(frozen=True)
class YearResult:
    cairn: Point
    fsrs: dict[float, Point]  # By retention.
    sm2: Point
    ladder: Point
    load_forecast_error: float  # Forecast over simulated, less 1.
    recall_forecast_error: float

    def time_saved(self, point: Point) -> float:
        """Against the least time in which FSRS-6 reaches the same mean recall."""
        sweep = sorted(self.fsrs.values(), key=lambda one: -one.recall)
        hours = np.minimum.accumulate([one.hours for one in sweep])
        forgetting = np.log([1 - one.recall for one in sweep])
        needed = np.exp(np.interp(np.log(1 - point.recall), forgetting, np.log(hours)))
        return float(1 - point.hours / needed)


@dataclass(frozen=True)
class ExamResult:
    """The share of the cards forgotten on the day."""

    cairn: float
    expected: float  # By Cairn's plan a fortnight in.
    fsrs: dict[float, float]
    sm2: float
    ladder: float


@dataclass(frozen=True)
class Result:
    kind: str
    log: str
    year: YearResult
    exam: ExamResult
    days_on_budget: float


type Run = Callable[[Scheduler], Record]


def evaluate(kind: str, profile: Profile, seed: int, scale: float = 1.0) -> Result:
    """A `scale` below 1 shortens every course, with its cards, for a quick look."""

    def run(scheduler: Scheduler) -> Record:
        return study(KINDS[kind](profile, scheduler.course.cards, seed), scheduler)

    year, exam, budget = (
        replace(course, cards=round(course.cards * scale), days=max(4, round(course.days * scale)))
        for course in (YEAR, EXAM, BUDGET)
    )
    return Result(
        kind, profile.log, run_year(run, year), run_exam(run, exam), run_budget(run, budget)
    )


def run_year(run: Run, course: Course) -> YearResult:
    cairn = Cairn(course)
    record = run(cairn)
    day = max(day for day in cairn.plans if day <= course.days // 3)
    days = slice(day, min(day + FORECAST_DAYS, course.days))
    forecast = cairn.plans[day].forecast_minutes[: days.stop - day].sum()
    return YearResult(
        cairn=_point(record),
        fsrs=_sweep(run, course, record.mean_recall()),
        sm2=_point(run(Sm2(course))),
        ladder=_point(run(Ladder(course))),
        load_forecast_error=float(60 * forecast / record.seconds[days].sum() - 1),
        recall_forecast_error=cairn.plans[day].mean_recall / record.mean_recall(days) - 1,
    )


def run_exam(run: Run, course: Course) -> ExamResult:
    cairn = Cairn(course)
    forgotten = run(cairn).forgotten_at_end
    day = max(day for day in cairn.plans if day <= course.days // 4)
    return ExamResult(
        cairn=forgotten,
        expected=1 - cairn.plans[day].exams[1].recall,
        fsrs={r: run(FsrsScheduler(course, r)).forgotten_at_end for r in EXAM_RETENTIONS},
        sm2=run(Sm2(course)).forgotten_at_end,
        ladder=run(Ladder(course)).forgotten_at_end,
    )


def run_budget(run: Run, course: Course) -> float:
    record = run(Cairn(course))
    used = record.seconds[record.seen < course.cards] / (60 * course.minutes)
    return float(np.mean(np.abs(used - 1) <= BUDGET_TOLERANCE))


def _point(record: Record) -> Point:
    return Point(float(record.seconds.sum() / 3600), record.mean_recall())


def _sweep(run: Run, course: Course, recall: float) -> dict[float, Point]:
    """FSRS-6 from its default retention onwards, until its mean recall has crossed `recall`."""
    sweep: dict[float, Point] = {}
    retention = DEFAULT_RETENTION
    while retention not in sweep:
        sweep[retention] = point = _point(run(FsrsScheduler(course, retention)))
        if len({one.recall > recall for one in sweep.values()}) == 2:
            break
        # Forgetting is roughly in proportion to 1 - retention; aim a little past the mark.
        stride = (1 - recall) / (1 - point.recall) * (1.15 if point.recall > recall else 1 / 1.15)
        aim = 1 - (1 - retention) * stride
        retention = round(min(max(aim, LOWEST_RETENTION), HIGHEST_RETENTION), 3)
    return sweep
