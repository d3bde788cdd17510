"""What the plan means for decks and exams, as it stands or with other goals or limits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from flashcards import leitner
from flashcards.bulk import rows_where
from flashcards.leitner.projection import MONTH
from flashcards.models import LEVEL_SEPARATOR, Deck, Exam, Job, Learner
from flashcards.study.decks import DeckTree, LimitRow, limit_rows
from flashcards.study.exams import coming_exams
from flashcards.study.goals import DeckGoals, Goals
from flashcards.study.planning import settings_of
from flashcards.study.workload import Workload


def projected(
    work: Workload,
    *,
    goals: Goals | None = None,
    decks: dict[int, DeckGoals] | None = None,
    limits: Iterable[LimitRow] | None = None,
) -> Workload:
    """With the plan played forward under these, or else the saved, choices. Nothing is stored."""
    learner, changed = work.learner, decks or {}
    settings = settings_of(learner, work.day)
    if goals:
        minutes = tuple(map(float, goals.minutes))
        settings = replace(settings, minutes=minutes, target=goals.recall_target)
    tree = DeckTree(
        row._replace(**vars(changed[pk])) if pk in changed else row
        for pk, row in work.tree.rows.items()
    )
    caps = tree.limits(limit_rows(learner) if limits is None else limits)
    plan = leitner.preview(work.plan, settings, tree.for_planner(work.counts), caps)
    return replace(work, plan=plan, tree=tree, limits=caps)


def recall_in_force(work: Workload, target: float) -> float:
    """The open deck's or the learner's `target`, or what it has given way to."""
    plan = work.plan
    if not plan.gave_way:
        return target
    deck = plan.decks.get(work.scope.deck_id or 0)
    return min(target, deck.target if deck else plan.mean_recall)


def replan_pending(learner: Learner) -> bool:
    pending = "owner_id = %s AND kind IN ('replan', 'refit') AND state IN ('waiting', 'running')"
    return bool(rows_where(Job, pending, learner.pk))


@dataclass(frozen=True)
class Progress:
    """How the new cards of some decks will come."""

    new_cards: int
    new_per_day: float
    # When the last is introduced. Empty if there are none, or some are never reached.
    finish: date | None
    # Every deck with new cards has them switched off.
    paused: bool


@dataclass(frozen=True)
class DeckOutlook(Progress):
    """Of a deck together with those below it."""

    id: int
    name: str
    priority: int | None
    recall_target: float | None
    most_new_per_day: int | None

    @property
    def above(self) -> list[str]:
        return self.name.split(LEVEL_SEPARATOR)[:-1]

    @property
    def leaf_name(self) -> str:
        return self.name.split(LEVEL_SEPARATOR)[-1]

    @property
    def priority_label(self) -> str:
        return str(Deck.Priority(self.priority).label) if self.priority else ""


def progress(work: Workload, deck_ids: Iterable[int]) -> Progress:
    """Decks whose new cards are switched off do not hold up the others' finish."""
    plan, today = work.plan, work.day
    waiting = [pk for pk in deck_ids if pk in work.counts and work.counts[pk].new]
    planned = [plan.decks[pk] for pk in waiting if pk in plan.decks]
    coming = [deck for deck in planned if deck.priority or deck.finish_day]
    finishes = [deck.finish_day for deck in coming if deck.finish_day]
    finish = max(today, *finishes) if coming and len(finishes) == len(coming) else None
    # A deck's rate holds only while its cards last, so the rates of several do not simply add up.
    spans = [min(MONTH, (deck.finish_day or plan.day + MONTH) - plan.day + 1) for deck in coming]
    study_days = (plan.settings.seconds(plan.day, MONTH) > 0).cumsum().tolist()
    cards = sum(d.new_per_day * study_days[n - 1] for d, n in zip(coming, spans, strict=True))
    return Progress(
        new_cards=sum(work.counts[pk].new for pk in waiting),
        new_per_day=cards / max(1, study_days[max(spans, default=1) - 1]),
        finish=date.fromordinal(finish) if finish else None,
        paused=bool(planned) and not coming,
    )


def deck_outlooks(work: Workload, deck_ids: Iterable[int]) -> list[DeckOutlook]:
    below = defaultdict(list)
    for pk in work.tree.rows:
        for ancestor in work.tree.lineage(pk):
            below[ancestor].append(pk)
    return [
        DeckOutlook(
            **vars(progress(work, below[row.id])),
            id=row.id,
            name=row.name,
            priority=row.priority,
            recall_target=row.recall_target,
            most_new_per_day=row.most_new_per_day,
        )
        for row in map(work.tree.rows.__getitem__, deck_ids)
    ]


def decks_in_order(tree: DeckTree) -> list[int]:
    """By name, each followed by those below it."""
    return sorted(tree.rows, key=lambda pk: tree.rows[pk].key.split(LEVEL_SEPARATOR))


@dataclass(frozen=True)
class ExamOutlook:
    exam: Exam
    days_left: int
    # Empty until the worker has planned it for this date, and while it covers no cards.
    plan: leitner.ExamPlan | None


def exam_outlooks(work: Workload) -> list[ExamOutlook]:
    """Soonest first. When one deck is open, exams on unrelated decks are left out."""
    related = {*(work.opened or work.tree.rows), *work.tree.lineage(work.scope.deck_id), None}
    outlooks = []
    for exam in coming_exams(work.learner, work.day):
        day, plan = exam.date.toordinal(), work.plan.exams.get(exam.pk)
        if exam.deck_id in related:
            current = plan if plan and plan.day == day else None
            outlooks.append(ExamOutlook(exam, day - work.day, current))
    return outlooks
