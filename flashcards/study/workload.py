"""What a learner has left to do on a day."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from django.db import transaction
from django.db.models import QuerySet

from flashcards import leitner
from flashcards.leitner import DeckCounts
from flashcards.models import Card, Learner, StoredPlan
from flashcards.study.counts import answers_and_seconds, deck_counts, narrowed
from flashcards.study.decks import DeckTree, limit_rows
from flashcards.study.exams import Coverage, planned_exams
from flashcards.study.planning import plan_in_force

MORE_MINUTES = 5


@dataclass(frozen=True)
class Scope:
    """What is being studied: everything, a deck with those below it, or the cards of a search."""

    deck_id: int | None = None
    cards: QuerySet[Card] | None = None


EVERYTHING = Scope()


@dataclass(frozen=True)
class Workload:
    learner: Learner
    scope: Scope
    day: int
    plan: leitner.Plan
    # Why the plan is not a fresh one, if it is not.
    problem: str
    tree: DeckTree
    limits: list[leitner.Limit]
    counts: dict[int, DeckCounts]
    answers: int = 0
    spent_seconds: float = 0.0
    more_until_seconds: float = 0.0
    # For tomorrow: what today takes first.
    before: Workload | None = field(default=None, repr=False)

    @cached_property
    def opened(self) -> frozenset[int] | None:
        return None if self.scope.deck_id is None else self.tree.under(self.scope.deck_id)

    @cached_property
    def exams(self) -> Coverage:
        return planned_exams(self.learner, self.plan, self.day)

    @cached_property
    def left(self) -> leitner.Allowance:
        return leitner.allowance(
            self.plan,
            self.counts,
            today=self.day,
            spent_seconds=self.spent_seconds,
            limits=self.limits,
            opened=self.opened,
            more_until_seconds=self.more_until_seconds,
        )

    @cached_property
    def waiting(self) -> dict[int, DeckCounts]:
        """The counts of the decks in scope."""
        opened = self.opened
        return {pk: count for pk, count in self.counts.items() if opened is None or pk in opened}

    @property
    def steps(self) -> int:
        return sum(count.steps for count in self.waiting.values())

    @property
    def reviews(self) -> int:
        return sum(self.left.reviews.values()) + self.ahead

    @property
    def new(self) -> int:
        return sum(self.left.new.values())

    @cached_property
    def ahead(self) -> int:
        """How many reviews that are not yet due today's spare time goes to."""
        return self.not_yet_due()[: self.left.ahead].count() if self.left.ahead else 0

    @property
    def cards(self) -> int:
        return self.steps + self.reviews + self.new

    @property
    def minutes(self) -> float:
        return (sum(self.left.seconds.values()) + self.ahead * self.plan.review_seconds) / 60

    @property
    def spent_minutes(self) -> float:
        return self.spent_seconds / 60

    @property
    def share_done(self) -> float:
        return self.spent_minutes / (self.spent_minutes + self.minutes) if self.cards else 1.0

    @property
    def budget_minutes(self) -> float:
        return float(self.plan.settings.seconds(self.day, 1)[0]) / 60

    def available(self) -> QuerySet[Card]:
        end = self.learner.calendar.start_ms(self.day + 1)
        cards = self.learner.cards.filter(suspended=False, buried_until_ms__lt=end)
        if self.opened is not None:
            cards = cards.filter(deck__in=self.opened)
        if self.scope.cards is not None:
            cards = cards.filter(pk__in=self.scope.cards.values("pk"))
        return cards

    def not_yet_due(self) -> QuerySet[Card]:
        """Soonest first, leaving out those answered on this day."""
        start_ms = self.learner.calendar.start_ms
        return (
            self.available()
            .filter(
                phase=leitner.Phase.REVIEW.value,
                due_ms__gte=start_ms(self.day + 1),
                last_review_ms__lt=start_ms(self.day),
            )
            .order_by("due_ms")
        )

    def tomorrow(self) -> Workload:
        """Supposing that the rest of today gets done. Cards yet to be answered are not in it."""
        counts = {
            pk: replace(
                count,
                due=max(0, count.due - self.left.reviews.get(pk, 0)),
                steps=max(0, count.steps - self.counts.get(pk, count).steps),
                new=max(0, count.new - self.left.new.get(pk, 0)),
                learning=count.learning + self.left.new.get(pk, 0),
            )
            for pk, count in _counts(self.learner, self.day + 1, self.scope, self.limits).items()
        }
        return replace(
            self,
            day=self.day + 1,
            counts=counts,
            before=self,
            answers=0,
            spent_seconds=0,
            more_until_seconds=0,
        )


def workload(*, learner: Learner, now: datetime, scope: Scope = EVERYTHING) -> Workload:
    today = learner.calendar.today(now)
    current, tree = plan_in_force(learner, today), DeckTree.of(learner)
    limits = tree.limits(limit_rows(learner))
    pass_seconds = current.plan.costs.pass_seconds
    answers, spent_seconds = answers_and_seconds(learner, today, untimed_seconds=pass_seconds)
    return Workload(
        learner=learner,
        scope=scope,
        day=today,
        plan=current.plan,
        problem=current.problem,
        tree=tree,
        limits=limits,
        counts=_counts(learner, today, scope, limits),
        answers=answers,
        spent_seconds=spent_seconds,
        more_until_seconds=current.more_until_seconds,
    )


def _counts(
    learner: Learner, day: int, scope: Scope, limits: list[leitner.Limit]
) -> dict[int, DeckCounts]:
    counts = deck_counts(learner, day, limits)
    return counts if scope.cards is None else narrowed(counts, learner, day, scope.cards)


@transaction.atomic
def study_more(
    *, learner: Learner, now: datetime, scope: Scope = EVERYTHING, minutes: float = MORE_MINUTES
) -> None:
    """Add to today's minutes. The admin's limits on new cards still hold."""
    work = workload(learner=learner, now=now, scope=scope)
    until = work.spent_seconds + 60 * (work.minutes + minutes)
    StoredPlan.objects.update_or_create(
        owner=learner, defaults={"more_day": work.day, "more_until_seconds": until}
    )
