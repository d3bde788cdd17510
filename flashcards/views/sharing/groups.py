"""Groups and their assignments."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from flashcards.errors import Refused
from flashcards.sharing import groups
from flashcards.sharing.access import visible_publications
from flashcards.sharing.catalogue import as_seen_by
from flashcards.sharing.progress import group_progress
from flashcards.sharing.status import subscriptions_of
from flashcards.views.http import LearnerRequest
from flashcards.views.sharing.forms import AssignForm, DeadlineForm, GroupForm
from flashcards.views.sharing.http import or_404, page_with_form


@page_with_form
def group_list(request: LearnerRequest) -> HttpResponse:
    form = GroupForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        name = form.cleaned_data["name"]
        return redirect(groups.create_group(learner=request.learner, name=name, now=timezone.now()))
    mine = groups.groups_of(request.learner).annotate(size=Count("memberships")).order_by("name")
    return render(request, "sharing/groups.html", {"groups": mine, "form": form})


@page_with_form
@or_404
def group_page(request: LearnerRequest, group_id: int) -> HttpResponse:
    """Posting to it assigns a deck."""
    learner = request.learner
    chosen = groups.groups_of(learner).filter(pk=group_id)
    group = chosen.select_related("owner__user").get()
    copies = dict(subscriptions_of(learner).values_list("publication", "deck"))
    decks = as_seen_by(learner, visible_publications(learner).filter(groups=group))
    context = {
        "group": group,
        "assignments": [(a, copies.get(a.publication_id)) for a in groups.assignments_in(chosen)],
        "publications": decks.exclude(assignments__group=group).order_by("title"),
        "notice": groups.WHAT_THE_OWNER_SEES,
    }
    if group.owner_id == learner.pk:
        form = AssignForm(learner, group, request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                groups.assign(
                    learner=learner, group_id=group.pk, now=timezone.now(), **form.arguments()
                )
            except Refused as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("Assigned. Every member gets a copy."))
                return redirect(group)
        context |= {
            "is_owner": True,
            "form": form,
            "members": groups.members_of(group),
            "link": request.build_absolute_uri(group.link_path),
        }
    return render(request, "sharing/group.html", context)


@page_with_form
@or_404
def join(request: LearnerRequest, group_code: str) -> HttpResponse:
    if request.method == "POST":
        now = timezone.now()
        return redirect(groups.join_group(learner=request.learner, code=group_code, now=now))
    group = groups.group_inviting(group_code)
    if request.learner.memberships.filter(group=group).exists():
        return redirect(group)
    context = {"group": group, "notice": groups.WHAT_THE_OWNER_SEES}
    return render(request, "sharing/join.html", context)


@require_POST
@or_404
def rename(request: LearnerRequest, group_id: int) -> HttpResponse:
    form = GroupForm(request.POST)
    if not form.is_valid():
        raise Refused(_("A group needs a name of up to 100 characters."))
    name = form.cleaned_data["name"]
    return redirect(groups.change_group(learner=request.learner, group_id=group_id, name=name))


@require_POST
@or_404
def renew_link(request: LearnerRequest, group_id: int) -> HttpResponse:
    group = groups.change_group(learner=request.learner, group_id=group_id, new_link=True)
    messages.success(request, _("Here is a new link. The old one no longer works."))
    return redirect(group)


@require_POST
@or_404
def delete(request: LearnerRequest, group_id: int) -> HttpResponse:
    groups.delete_group(learner=request.learner, group_id=group_id)
    messages.success(request, _("The group is deleted. Its members keep their decks."))
    return redirect("groups")


@require_POST
@or_404
def remove_member(request: LearnerRequest, group_id: int, member_id: int) -> HttpResponse:
    groups.remove_member(learner=request.learner, group_id=group_id, member_id=member_id)
    if member_id == request.learner.pk:
        messages.success(request, _("You have left the group. Your decks stay yours."))
        return redirect("groups")
    messages.success(request, _("Removed. To keep them from joining again, make a new link."))
    return redirect("group", group_id)


@require_POST
@or_404
def take_off(request: LearnerRequest, group_id: int, publication_id: int) -> HttpResponse:
    groups.take_off_group(learner=request.learner, group_id=group_id, publication_id=publication_id)
    return redirect("group", group_id)


@page_with_form
@or_404
def assignment_page(request: LearnerRequest, assignment_id: int) -> HttpResponse:
    """Posting to it moves the deadline."""
    learner = request.learner
    assignment = groups.own_assignment(learner, assignment_id)
    data = request.POST if request.method == "POST" else None
    form = DeadlineForm(data, initial={"deadline": assignment.deadline})
    if form.is_valid():
        groups.assign(
            learner=learner,
            group_id=assignment.group_id,
            publication_id=assignment.publication_id,
            now=timezone.now(),
            **form.cleaned_data,
        )
        messages.success(request, _("The deadline is moved in every member’s plan."))
        return redirect(assignment)
    progress = group_progress(learner=learner, assignment_id=assignment_id)
    context = {"assignment": assignment, "progress": progress, "form": form}
    return render(request, "sharing/assignment.html", context)


@require_POST
@or_404
def unassign(request: LearnerRequest, assignment_id: int) -> HttpResponse:
    group = groups.own_assignment(request.learner, assignment_id).group
    groups.unassign(learner=request.learner, assignment_id=assignment_id)
    messages.success(request, _("The assignment has ended. Members keep the deck."))
    return redirect(group)
