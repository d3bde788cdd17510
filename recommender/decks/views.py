from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from flashcards.errors import Refused
from flashcards.models import Publication
from flashcards.panels import add_panel
from flashcards.sharing.access import for_listing, visible_publications
from flashcards.views.http import LearnerRequest, redirect_back
from recommender.decks import telling
from recommender.decks.recommending import MOST_RECOMMENDED, recommend
from recommender.models.decks import LONGEST_GOAL, VERDICT_LABELS, Goal

SHOWN, SHOWN_IN_LIBRARY = 10, 3
_ICONS = ["check", "spark", "decks", "close"]
_CHOICES = [(*choice, icon) for choice, icon in zip(VERDICT_LABELS.items(), _ICONS, strict=True)]

add_panel("library", "library-picks")
add_panel("publication", "deck-feedback-panel")


class GoalForm(forms.Form):
    goal = forms.CharField(max_length=LONGEST_GOAL)


def _page(request: LearnerRequest, goal: Goal | None, **more: Any) -> HttpResponse:
    learner, count = request.learner, MOST_RECOMMENDED if "all" in request.GET else SHOWN
    found = recommend(learner=learner, now=timezone.now(), count=count, goal=goal)
    verdicts = dict(learner.deck_feedback.values_list("publication", "verdict")) if goal else {}
    context = {
        "rows": [(r.publication, r.reason, verdicts.get(r.publication.pk)) for r in found.results],
        "learning": found.learning,
        "has_more": len(found.results) == count == SHOWN,
        "goal": goal,
        "goals": learner.goals.order_by("-set_at"),
        "choices": _CHOICES,
    }
    return render(request, "recommendations/page.html", context | more, status=422 if more else 200)


@require_safe
def recommended(request: LearnerRequest) -> HttpResponse:
    return _page(request, None)


@require_safe
def goal_page(request: LearnerRequest, goal_id: int) -> HttpResponse:
    return _page(request, get_object_or_404(request.learner.goals, pk=goal_id))


@require_POST
def set_goal(request: LearnerRequest) -> HttpResponse:
    """By POST, so that no goal is ever part of an address in a log."""
    form = GoalForm(request.POST)
    try:
        if not form.is_valid():
            raise Refused(form.errors["goal"][0])
        text = form.cleaned_data["goal"]
        return redirect(telling.set_goal(learner=request.learner, text=text, now=timezone.now()))
    except Refused as refusal:
        return _page(request, None, problem=str(refusal), typed=request.POST.get("goal", ""))


@require_POST
def forget_goal(request: LearnerRequest, goal_id: int) -> HttpResponse:
    goal = get_object_or_404(request.learner.goals, pk=goal_id)
    telling.forget_goal(learner=request.learner, goal_id=goal.pk)
    return redirect("recommended")


@require_safe
def library_picks(request: LearnerRequest) -> HttpResponse:
    found = recommend(learner=request.learner, now=timezone.now(), count=SHOWN_IN_LIBRARY)
    return render(request, "recommendations/picks.html", {"found": found})


def _buttons(request: LearnerRequest, publication: Publication, template: str) -> HttpResponse:
    given = request.learner.deck_feedback.filter(publication=publication)
    verdict = given.values_list("verdict", flat=True).first()
    context = {"publication": publication, "verdict": verdict, "choices": _CHOICES}
    return render(request, template, context)


@require_safe
def feedback_panel(request: LearnerRequest, publication_id: int) -> HttpResponse:
    publication = get_object_or_404(visible_publications(request.learner), pk=publication_id)
    if publication.owner_id == request.learner.pk:
        return HttpResponse()
    return _buttons(request, publication, "recommendations/feedback_panel.html")


@require_POST
def give_feedback(request: LearnerRequest, publication_id: int) -> HttpResponse:
    publication = get_object_or_404(visible_publications(request.learner), pk=publication_id)
    verdict = request.POST.get("verdict")
    if verdict not in ("", *VERDICT_LABELS):
        return HttpResponseBadRequest()
    telling.give_feedback(
        learner=request.learner, publication_id=publication.pk, verdict=verdict, now=timezone.now()
    )
    if not request.htmx:
        return redirect_back(request)
    return _buttons(request, publication, "recommendations/parts.html#buttons")


@require_safe
def given_feedback(request: LearnerRequest) -> HttpResponse:
    given = telling.feedback_of(request.learner).order_by("-given_at", "-pk")
    page = Paginator(given, 2 * SHOWN).get_page(request.GET.get("page"))
    found = for_listing(Publication.objects.all()).in_bulk([each.publication_id for each in page])
    rows = [(found[each.publication_id], "", each.verdict) for each in page]
    context = {"rows": rows, "page": page, "choices": _CHOICES}
    return render(request, "recommendations/given.html", context)


_FEEDBACK = "decks/for-you/feedback/<int:publication_id>/"
urlpatterns = [
    path("decks/for-you/", recommended, name="recommended"),
    path("decks/for-you/picks/", library_picks, name="library-picks"),
    path("decks/for-you/goals/", set_goal, name="set-goal"),
    path("decks/for-you/goals/<int:goal_id>/", goal_page, name="goal"),
    path("decks/for-you/goals/<int:goal_id>/forget/", forget_goal, name="forget-goal"),
    path("decks/for-you/feedback/", given_feedback, name="given-feedback"),
    path(_FEEDBACK, give_feedback, name="deck-feedback"),
    path(f"{_FEEDBACK}panel/", feedback_panel, name="deck-feedback-panel"),
]
