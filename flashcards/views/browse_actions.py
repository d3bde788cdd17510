"""Acting on the cards chosen in the browser, undoing that, and the bin."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.core.validators import RegexValidator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import reswap, retarget, trigger_client_event

from flashcards.actions import act_on_cards, actions, recent_changes, undo_change
from flashcards.actions.notes import restore_from_bin
from flashcards.actions.running import share_done
from flashcards.errors import Refused
from flashcards.library import bin
from flashcards.models import Change, Flag
from flashcards.search.listing import chosen_ids
from flashcards.views.browse import View, names_in_use
from flashcards.views.http import LearnerRequest, redirect_back

MOST_SUGGESTIONS = 2000
LISTED = 50


class SelectionForm(forms.Form):
    # With `everything`, the ids are the exceptions.
    everything = forms.BooleanField(required=False)
    ids = forms.CharField(required=False, validators=[RegexValidator(r"\A\d{1,18}(,\d{1,18})*\Z")])


@require_safe
def menu(request: LearnerRequest) -> HttpResponse:
    return render(request, "browse/actions.html#menu", {"actions": actions.values()})


@require_http_methods(["GET", "POST"])
def act(request: LearnerRequest, action_name: str) -> HttpResponse:
    if action_name not in actions:
        raise Http404
    action, learner, now = actions[action_name], request.learner, timezone.now()
    form = action.form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            ids = _selected(request)
            change = act_on_cards(
                learner=learner, action=action.name, card_ids=ids, arguments=request.POST, now=now
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return reswap(retarget(_status(request, change), "#change"), "innerHTML")
    context = {"action": action, "form": form, "flags": Flag.choices}
    for field, kind in (("deck", "deck"), ("tags", "tag")):
        if field in form.fields:
            form.fields[field].widget.attrs |= {"list": "known", "autocomplete": "off"}
            context["known"] = sorted(names_in_use(learner, kind))[:MOST_SUGGESTIONS]
    return render(request, "browse/actions.html#form", context)


def _selected(request: LearnerRequest) -> list[int]:
    view, selection = View.of(request), SelectionForm(request.POST)
    if not selection.is_valid():
        raise Refused(_("No cards are selected."))
    ids = [int(pk) for pk in selection.cleaned_data["ids"].split(",") if pk]
    everything = selection.cleaned_data["everything"]
    return chosen_ids(
        learner=request.learner,
        now=timezone.now(),
        query=view.query,
        sort=view.sort,
        only=None if everything else ids,
        without=ids if everything else (),
    )


def shown_change(change: Change) -> dict[str, Any]:
    return {
        "change": change,
        "summary": actions[change.action].summary(change.count, change.arguments),
        "percent": round(100 * share_done(change)),
    }


def _status(request: LearnerRequest, change: Change) -> HttpResponse:
    response = render(request, "browse/changes.html#change", shown_change(change))
    return response if change.working else trigger_client_event(response, "cards-changed")


@require_safe
def change_status(request: LearnerRequest, change_id: int) -> HttpResponse:
    return _status(request, get_object_or_404(recent_changes(request.learner), pk=change_id))


@require_POST
def undo(request: LearnerRequest, change_id: int) -> HttpResponse:
    get_object_or_404(request.learner.changes, pk=change_id)
    change = undo_change(learner=request.learner, change_id=change_id, now=timezone.now())
    return _status(request, change) if request.htmx else redirect("changes")


@require_safe
def changes(request: LearnerRequest) -> HttpResponse:
    page = Paginator(recent_changes(request.learner), LISTED).get_page(request.GET.get("page"))
    context = {"page": page, "changes": [shown_change(change) for change in page]}
    return render(request, "browse/changes.html", context)


@require_safe
def bin_page(request: LearnerRequest) -> HttpResponse:
    now = timezone.now()
    page = Paginator(bin.contents(request.learner, now), LISTED).get_page(request.GET.get("page"))
    return render(request, "browse/bin.html", {"page": page})


@require_POST
def restore(request: LearnerRequest, deletion_id: int) -> HttpResponse:
    deletion = get_object_or_404(request.learner.deletions, pk=deletion_id)
    change = restore_from_bin(learner=request.learner, deletion_id=deletion_id, now=timezone.now())
    if change and change.working:
        return redirect("changes")
    messages.success(request, _("Restored: %s") % deletion.label)
    return redirect_back(request)


@require_POST
def erase(request: LearnerRequest, deletion_id: int | None = None) -> HttpResponse:
    if deletion_id is not None:
        get_object_or_404(request.learner.deletions, pk=deletion_id)
    bin.erase(learner=request.learner, deletion_id=deletion_id, now=timezone.now())
    return redirect("bin")


urlpatterns = [
    path("browse/actions/", menu, name="browse-actions"),
    path("browse/actions/<slug:action_name>/", act, name="browse-action"),
    path("browse/changes/", changes, name="changes"),
    path("browse/changes/<int:change_id>/", change_status, name="change"),
    path("browse/changes/<int:change_id>/undo/", undo, name="undo-change"),
    path("browse/bin/", bin_page, name="bin"),
    path("browse/bin/empty/", erase, name="empty-bin"),
    path("browse/bin/<int:deletion_id>/restore/", restore, name="restore"),
    path("browse/bin/<int:deletion_id>/erase/", erase, name="erase"),
]
