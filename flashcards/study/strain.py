"""Which learners are taking on more than their minutes can carry."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, F, QuerySet
from django.utils import timezone

from flashcards import jobs
from flashcards.days import to_ms
from flashcards.models import BacklogSample, Card, Job, Learner, Phase, StoredPlan

WINDOW_DAYS = 7
# A backlog is growing once it has gained this many reviews, and this share, within the window.
LEAST_GROWTH = 10
LEAST_GROWTH_SHARE = 0.1


@dataclass(frozen=True)
class Strain:
    learner_id: int
    name: str
    # New cards a day: over the window, and the most that their minutes carry.
    arrival_rate: float
    threshold: float
    gave_way: bool
    backlog: int
    backlog_before: int
    problem: str

    @property
    def past_threshold(self) -> bool:
        return self.gave_way or self.arrival_rate > self.threshold

    @property
    def growing(self) -> bool:
        least = max(LEAST_GROWTH, LEAST_GROWTH_SHARE * self.backlog_before)
        return self.backlog - self.backlog_before >= least


def planned() -> QuerySet[StoredPlan]:
    return StoredPlan.objects.filter(version__isnull=False, owner__user__is_active=True)


@jobs.handles("sample backlogs", every=timedelta(hours=1))
def sample_backlogs_job(job: Job) -> None:
    sample_backlogs(now=timezone.now())


def sample_backlogs(*, now: datetime) -> None:
    """Once in each learner's day, near its start."""
    for learner in Learner.objects.filter(pk__in=planned().values("owner")):
        today = learner.calendar.today(now)
        if learner.backlogs.filter(day=today).exists():
            continue
        overdue = learner.cards.filter(
            suspended=False, due_ms__lt=learner.calendar.start_ms(today)
        ).exclude(phase=Phase.NEW)
        learner.backlogs.get_or_create(day=today, defaults={"overdue": overdue.count()})
        learner.backlogs.filter(day__lt=today - WINDOW_DAYS).delete()


def strained_learners(*, now: datetime) -> list[Strain]:
    """The fastest-growing backlogs first, then those furthest past their threshold."""
    introduced = Card.objects.filter(
        owner__in=planned().values("owner"),
        introduced_ms__gte=to_ms(now - timedelta(days=WINDOW_DAYS)),
        batch__lte=F("owner__published_batch"),
    )
    arrivals = dict(introduced.values_list("owner").annotate(Count("pk")))
    samples: dict[int, list[int]] = defaultdict(list)
    for pk, overdue in BacklogSample.objects.order_by("day").values_list("owner", "overdue"):
        samples[pk].append(overdue)
    columns = "owner", "owner__user__username", "plan__threshold", "plan__gave_way", "problem"
    strains = [
        Strain(
            learner_id=pk,
            name=name,
            arrival_rate=arrivals.get(pk, 0) / WINDOW_DAYS,
            threshold=threshold,
            gave_way=bool(gave_way),
            backlog=backlogs[-1],
            backlog_before=backlogs[0],
            problem=problem,
        )
        for pk, name, threshold, gave_way, problem in planned().values_list(*columns)
        for backlogs in [samples[pk] or [0]]
    ]
    return sorted(
        (one for one in strains if one.past_threshold or one.growing or one.problem),
        key=lambda one: (
            one.growing * (one.backlog_before - one.backlog),
            one.threshold - one.arrival_rate,
        ),
    )
