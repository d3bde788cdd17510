"""Groups, and the decks that their owners assign."""

from contextlib import suppress
from datetime import date, datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.models import Assignment, Deck, Exam, Group, Job, Learner, Publication
from flashcards.models.sharing import new_code
from flashcards.sharing.access import visible_publications
from flashcards.sharing.delivery import request_deliveries
from flashcards.sharing.publishing import audience_changed, publish
from flashcards.sharing.subscribing import start_copy
from flashcards.study.dates import check_not_too_far, remove_exam, save_exam

HAND_OUT = "hand out"
MOST_MEMBERS, MOST_ASSIGNMENTS, MOST_GROUPS = 2000, 200, 200

WHAT_THE_OWNER_SEES = gettext_lazy(
    "The group’s owner can assign decks, which are added to yours with a deadline. On those decks"
    " alone, the owner sees how far you have got, when you last studied, and which cards the group"
    " finds hardest. Your other decks, your edits and your tags stay private."
)


def groups_of(learner: Learner) -> QuerySet[Group]:
    return Group.objects.filter(
        pk__in=learner.memberships.values("group"), owner__user__is_active=True
    )


def group_inviting(code: str) -> Group:
    return Group.objects.select_related("owner__user").get(code=code, owner__user__is_active=True)


def members_of(group: Group) -> QuerySet[Learner]:
    """Without its owner."""
    members = Learner.objects.filter(memberships__group=group, user__is_active=True)
    return members.exclude(pk=group.owner_id).select_related("user").order_by("user__username")


def assignments_in(groups: QuerySet[Group]) -> QuerySet[Assignment]:
    standing = Assignment.objects.filter(group__in=groups, publication__owner__user__is_active=True)
    return standing.select_related("group", "publication").order_by("deadline", "pk")


def own_assignment(learner: Learner, assignment_id: int) -> Assignment:
    return assignments_in(learner.owned_groups.all()).get(pk=assignment_id)


@transaction.atomic
def create_group(*, learner: Learner, name: str, now: datetime) -> Group:
    _check_room_for_a_group(learner)
    group = learner.owned_groups.create(name=name)
    learner.memberships.create(group=group, joined_at=now)
    return group


def change_group(
    *, learner: Learner, group_id: int, name: str = "", new_link: bool = False
) -> Group:
    group = learner.owned_groups.get(pk=group_id)
    group.name, group.code = name or group.name, new_code() if new_link else group.code
    group.save()
    return group


@transaction.atomic
def delete_group(*, learner: Learner, group_id: int) -> None:
    """Its members keep their copies."""
    learner.owned_groups.get(pk=group_id).delete()


@transaction.atomic
def join_group(*, learner: Learner, code: str, now: datetime) -> Group:
    learner.lock()
    group = group_inviting(code)
    if learner.memberships.filter(group=group).exists():
        return group
    _check_room_for_a_group(learner)
    if group.memberships.count() >= MOST_MEMBERS:
        raise Refused(_("This group is full: it has %d members.") % MOST_MEMBERS)
    learner.memberships.create(group=group, joined_at=now)
    for assignment in assignments_in(groups_of(learner).filter(pk=group.pk)):
        _hand_to(learner, assignment, now)
    request_deliveries(learner.subscriptions.all())
    return group


@transaction.atomic
def remove_member(*, learner: Learner, group_id: int, member_id: int) -> None:
    """A member may leave, and the owner may remove anyone else. They keep their copies."""
    allowed = groups_of(learner) if member_id == learner.pk else learner.owned_groups.all()
    group = allowed.get(pk=group_id)
    if member_id == group.owner_id:
        raise Refused(_("A group’s owner cannot leave it, but can delete it."))
    group.memberships.get(owner=member_id).delete()
    _lift_deadlines(Exam.objects.filter(owner=member_id, assignments__group=group))
    for publication in group.publications.filter(owner=member_id):
        publication.groups.remove(group)
        audience_changed(publication)


@transaction.atomic
def take_off_group(*, learner: Learner, group_id: int, publication_id: int) -> None:
    group = learner.owned_groups.get(pk=group_id)
    publication = group.publications.get(pk=publication_id)
    publication.groups.remove(group)
    audience_changed(publication)


def assignable(learner: Learner, group: Group) -> QuerySet[Publication]:
    """Other people's decks that every member can see."""
    others = visible_publications(learner).exclude(owner=learner)
    return others.filter(on_site=True) | others.filter(pk__in=group.publications.values("pk"))


@transaction.atomic
def assign(
    *,
    learner: Learner,
    group_id: int,
    deadline: date,
    now: datetime,
    deck: Deck | None = None,
    publication_id: int = 0,
) -> Assignment:
    """One of their own decks, which this shares with the group, or a publication.

    Assigning it again moves the deadline.
    """
    group = learner.owned_groups.get(pk=group_id)
    today = learner.calendar.today(now)
    if deadline.toordinal() <= today:
        raise Refused(_("Choose a date after today, so that there is time to prepare."))
    check_not_too_far(deadline, today)
    if own := learner.publications.filter(pk=publication_id).first():
        deck = own.deck
    if deck:
        publication = publish(learner=learner, deck=deck, now=now)
        publication.groups.add(group)
    else:
        publication = assignable(learner, group).get(pk=publication_id)
    if group.assignments.exclude(publication=publication).count() >= MOST_ASSIGNMENTS:
        raise Refused(_("A group can have %d assignments at most.") % MOST_ASSIGNMENTS)
    assignment, _made = group.assignments.update_or_create(
        publication=publication,
        defaults={"deadline": deadline},
        create_defaults={"deadline": deadline, "assigned_at": now},
    )
    jobs.enqueue(HAND_OUT, learner, assignment=assignment.pk)
    return assignment


@transaction.atomic
def unassign(*, learner: Learner, assignment_id: int) -> None:
    """Members keep the deck, and its owner no longer sees how they are doing."""
    own_assignment(learner, assignment_id).delete()


@receiver(pre_delete, sender=Assignment)
def lift_its_deadlines(instance: Assignment, **kwargs: Any) -> None:
    """By signal, since an assignment also goes with its group, its deck or an account."""
    _lift_deadlines(instance.exams.all())


@jobs.handles(HAND_OUT, watched=True)
def hand_out(job: Job) -> jobs.Steps:
    chosen = assignments_in(job.learner.owned_groups.all()).filter(pk=job.arguments["assignment"])
    members = [member for assignment in chosen for member in members_of(assignment.group)]
    for done, member in enumerate(members):
        with transaction.atomic():
            for assignment in chosen.filter(group__memberships__owner=member):
                _hand_to(member, assignment, timezone.now())
        yield done / len(members), _("Handing out the deck")


def _hand_to(member: Learner, assignment: Assignment, now: datetime) -> None:
    publication = assignment.publication
    if publication.owner_id == member.pk:
        return
    deck = start_copy(member, publication, now).deck
    earlier = assignment.exams.filter(owner=member).first()
    # A deadline that has passed, or a plan with no room for it, must not keep the deck from them.
    with suppress(Refused):
        exam = save_exam(
            learner=member,
            day=assignment.deadline,
            deck=deck,
            title=f"{assignment.group.name}: {publication.title}",
            exam_id=earlier.pk if earlier else None,
            now=now,
        )
        assignment.exams.add(exam)


def _lift_deadlines(exams: QuerySet[Exam]) -> None:
    for exam in exams.select_related("owner").distinct():
        remove_exam(learner=exam.owner, exam_id=exam.pk)


def _check_room_for_a_group(learner: Learner) -> None:
    if learner.memberships.count() >= MOST_GROUPS:
        raise Refused(_("You can be in %d groups at most.") % MOST_GROUPS)
