"""The plan page and a deck's. A GET from htmx previews the form's values; a POST saves them."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from flashcards import leitner
from flashcards.models.library import name_key
from flashcards.study import outlook
from flashcards.study.dates import coming_days_off
from flashcards.study.goals import DeckGoals, Goals, set_deck_goals, set_goals
from flashcards.study.memories import mind_of
from flashcards.study.notices import notices
from flashcards.study.workload import Scope, Workload, workload
from flashcards.views.http import LearnerRequest
from flashcards.views.plan.forecast import load_chart
from flashcards.views.plan.forms import (
    AskedForm,
    DeckGoalsForm,
    GoalsForm,
    ViewForm,
    cleaned,
    scaled_to,
)

DECKS_AT_FIRST = 12


@require_http_methods(["GET", "POST"])
def plan(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    goals = saved = Goals.of(learner)
    if not request.htmx and (mean := cleaned(AskedForm(request.GET))["minutes"]):
        goals = replace(saved, minutes=scaled_to(learner.minutes_by_weekday, mean))
    form = GoalsForm(_submitted(request), shown=goals)
    if form.is_valid():
        goals = form.goals()
        if request.method == "POST":
            set_goals(learner=learner, goals=goals)
            messages.success(request, _("Plan saved."))
            return redirect("plan")
    work = outlook.projected(workload(learner=learner, now=timezone.now()), goals=goals)
    context = _outlook(request, work, goals.recall_target)
    context |= {
        "form": form,
        "unsaved": goals != saved,
        "chart": load_chart(work, context["exams"], context["view"]["span"]),
        "spans": ViewForm.SPANS,
        "days_off": coming_days_off(learner, work.day),
    }
    return render(request, "plan/plan.html#preview" if request.htmx else "plan/plan.html", context)


@require_http_methods(["GET", "POST"])
def deck_plan(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    deck = get_object_or_404(learner.decks, pk=deck_id)
    work = workload(learner=learner, now=timezone.now(), scope=Scope(deck_id=deck_id))
    targets = {row.id: row.recall_target for row in work.tree.rows.values() if row.recall_target}
    targets.pop(deck_id, None)
    inherited = work.tree.nearest(deck_id, targets, learner.recall_target)
    form = DeckGoalsForm(_submitted(request), deck=deck, inherited_target=inherited)
    goals = saved = DeckGoals.of(deck)
    if form.is_valid():
        goals = form.goals()
        if request.method == "POST":
            set_deck_goals(learner=learner, deck_id=deck_id, goals=goals)
            messages.success(request, _("Plan saved for “%s”.") % deck.leaf_name)
            return redirect("plan")
    work = outlook.projected(work, decks={deck_id: goals})
    context = _outlook(request, work, goals.recall_target or inherited)
    context |= {"form": form, "unsaved": goals != saved, "deck": deck}
    return render(request, "plan/deck.html#preview" if request.htmx else "plan/deck.html", context)


@require_safe
def plan_notices(request: LearnerRequest) -> HttpResponse:
    deck_id = cleaned(AskedForm(request.GET))["deck"]
    if deck_id is not None:
        get_object_or_404(request.learner.decks, pk=deck_id)
    work = workload(learner=request.learner, now=timezone.now(), scope=Scope(deck_id=deck_id))
    return render(request, "flashcards/plan_notices.html", {"work": work})


def _submitted(request: LearnerRequest) -> Any:
    if request.method == "POST":
        return request.POST
    return request.GET if request.htmx else None


def _outlook(request: LearnerRequest, work: Workload, target: float) -> dict[str, Any]:
    view = cleaned(ViewForm(request.GET))
    every = [pk for pk in outlook.decks_in_order(work.tree) if pk in work.waiting]
    every = [pk for pk in every if pk != work.scope.deck_id]
    shown = _decks_shown(work, every, view)
    return {
        "work": work,
        "view": view,
        "pending": outlook.replan_pending(work.learner),
        "notices": notices(work),
        "progress": outlook.progress(work, work.waiting),
        "recall": outlook.recall_in_force(work, target),
        "pass_rate": leitner.pass_rate_for(mind_of(work.learner).model, target),
        "exams": outlook.exam_outlooks(work),
        "decks": outlook.deck_outlooks(work, shown),
        "deck_count": len(every),
        "many_decks": len(every) > DECKS_AT_FIRST,
    }


def _decks_shown(work: Workload, every: list[int], view: dict[str, Any]) -> list[int]:
    """Unless all are asked for, a screenful: the upper levels, those with new cards first."""
    found = [pk for pk in every if name_key(view["find"]) in work.tree.rows[pk].key]
    if view["every_deck"]:
        return found
    lineages = {pk: list(work.tree.lineage(pk)) for pk in work.waiting}
    with_new = {above for pk, count in work.waiting.items() if count.new for above in lineages[pk]}
    first = set(
        sorted(found, key=lambda pk: (len(lineages[pk]), pk not in with_new))[:DECKS_AT_FIRST]
    )
    return [pk for pk in found if pk in first]
