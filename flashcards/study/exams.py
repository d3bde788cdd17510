"""Which cards an exam covers."""

from collections.abc import Iterable
from datetime import date

from django.db.models import Q

from flashcards.bulk import chunks
from flashcards.leitner import Plan
from flashcards.models import Exam, Learner, NoteTag
from flashcards.models.library import subtree


def coming_exams(learner: Learner, today: int) -> list[Exam]:
    """Soonest first."""
    exams = learner.exams.filter(date__gt=date.fromordinal(today), deck__deletion=None)
    return list(exams.select_related("deck", "tag").order_by("date", "pk"))


def covered_by(exam: Exam) -> Q:
    """A condition on cards: the exam's deck or tag, and all below it."""
    if exam.deck:
        return Q(deck__in=exam.owner.decks.filter(subtree(exam.deck.name)))
    assert exam.tag is not None
    tags = exam.owner.tags.filter(subtree(exam.tag.name))
    return Q(note__in=NoteTag.objects.filter(tag__in=tags).values("note"))


def planned_exams(learner: Learner, plan: Plan, today: int) -> list[Exam]:
    """`coming_exams`, without a query when the plan knows of none."""
    return coming_exams(learner, today) if plan.exams else []


def exam_days(learner: Learner, exams: list[Exam], card_ids: Iterable[int]) -> dict[int, int]:
    """The day of the next exam, for each of these cards that has one."""
    return {
        pk: exam.date.toordinal()
        for ids in chunks(card_ids)
        for exam in reversed(exams)
        for pk in learner.cards.filter(covered_by(exam), pk__in=ids).values_list("pk", flat=True)
    }
