"""Exams and days off. Saving one that exists already moves it, and the plan follows."""

from datetime import date, datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.library.tags import ensure_tags
from flashcards.models import DaysOff, Deck, Exam, Learner, Tag
from flashcards.models.library import subtree
from flashcards.study.changes import collection_changed
from flashcards.study.exams import coming_exams

FURTHEST_YEARS = 10
LONGEST_BREAK_DAYS = 366
# Every replan rehearses each coming exam.
MOST_EXAMS = 50
MOST_BREAKS = 500
LONGEST_TITLE = 200


@transaction.atomic
def save_exam(
    *,
    learner: Learner,
    day: date,
    now: datetime,
    deck: Deck | None = None,
    tag: str = "",
    title: str = "",
    exam_id: int | None = None,
) -> Exam:
    """On a deck or on the tag of this name, and all below it. `exam_id` names one to change."""
    learner.lock()
    today = learner.calendar.today(now)
    exam = Exam(owner=learner) if exam_id is None else learner.exams.get(pk=exam_id)
    if bool(deck) == bool(tag):
        raise Refused(_("Choose either a deck or a tag for the exam."))
    if day != exam.date:
        if day.toordinal() <= today:
            raise Refused(_("Choose a date after today, so that there is time to prepare."))
        check_not_too_far(day, today)
        if sum(other != exam for other in coming_exams(learner, today)) >= MOST_EXAMS:
            raise Refused(_("The plan can hold %d coming exams at most.") % MOST_EXAMS)
    exam.deck = learner.decks.get(pk=deck.pk) if deck else None
    exam.tag = _tag_in_use(learner, tag) if tag else None
    exam.date, exam.title = day, title[:LONGEST_TITLE]
    if exam_id is None:
        # A form that is sent twice makes one exam.
        twins = learner.exams.filter(date=day, deck=exam.deck, tag=exam.tag, title=exam.title)
        exam = twins.first() or exam
    exam.save()
    collection_changed(learner)
    return exam


@transaction.atomic
def remove_exam(*, learner: Learner, exam_id: int) -> None:
    learner.exams.get(pk=exam_id).delete()
    collection_changed(learner)


@transaction.atomic
def save_days_off(
    *,
    learner: Learner,
    first: date,
    last: date,
    now: datetime,
    title: str = "",
    days_off_id: int | None = None,
) -> DaysOff:
    """From `first` to `last`, both included. `days_off_id` names the ones to change."""
    learner.lock()
    today = learner.calendar.today(now)
    off = DaysOff(owner=learner) if days_off_id is None else learner.days_off.get(pk=days_off_id)
    if last < first:
        raise Refused(_("The last day off cannot come before the first."))
    if last != off.last and last.toordinal() < today:
        raise Refused(_("Those days have passed. The plan allows for missed days by itself."))
    if (last - first).days >= LONGEST_BREAK_DAYS:
        raise Refused(_("Days off can last a year at most."))
    check_not_too_far(last, today)
    if days_off_id is None and coming_days_off(learner, today).count() >= MOST_BREAKS:
        raise Refused(_("The plan can hold %d coming breaks at most.") % MOST_BREAKS)
    off.first, off.last, off.title = first, last, title[:LONGEST_TITLE]
    if days_off_id is None:
        off = learner.days_off.filter(first=first, last=last, title=off.title).first() or off
    off.save()
    collection_changed(learner)
    return off


@transaction.atomic
def remove_days_off(*, learner: Learner, days_off_id: int) -> None:
    learner.days_off.get(pk=days_off_id).delete()
    collection_changed(learner)


def coming_days_off(learner: Learner, today: int) -> QuerySet[DaysOff]:
    """Soonest first, with any that have begun."""
    return learner.days_off.filter(last__gte=date.fromordinal(today)).order_by("first", "pk")


def check_not_too_far(day: date, today: int) -> None:
    if day.toordinal() > today + FURTHEST_YEARS * 366:
        raise Refused(_("That is more than %d years away. Check the year.") % FURTHEST_YEARS)


def _tag_in_use(learner: Learner, name: str) -> Tag:
    if not learner.tags.filter(subtree(name)).exists():
        raise Refused(_("You have no tag called “%s”.") % name)
    # "anatomy" may so far exist only as the start of "anatomy::heart".
    [tag] = ensure_tags(learner=learner, names=[name])
    return tag
