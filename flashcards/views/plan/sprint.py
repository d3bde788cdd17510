"""Choosing a sprint's length. The study page runs it."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from flashcards.errors import Refused
from flashcards.study.sprints import LONGEST_MINUTES, sprint_state, start_sprint
from flashcards.study.workload import Scope, workload
from flashcards.views.http import LearnerRequest
from flashcards.views.plan.forms import AskedForm, cleaned

LENGTHS = (5, 10, 15, 20, 30)
USUAL_LENGTH = 15


class SprintForm(forms.Form):
    minutes = forms.IntegerField(min_value=1, max_value=LONGEST_MINUTES)


@require_http_methods(["GET", "POST"])
def sprint(request: LearnerRequest) -> HttpResponse:
    learner, now = request.learner, timezone.now()
    deck_id = cleaned(AskedForm(request.GET))["deck"]
    deck = None if deck_id is None else get_object_or_404(learner.decks, pk=deck_id)
    scope = {"deck": deck_id} if deck else {}
    study_url = reverse("study", query={**scope, "mode": "sprint"})
    if request.method == "POST":
        form = SprintForm(request.POST)
        if not form.is_valid():
            raise Refused(_("Choose how many minutes you have."))
        start_sprint(learner=learner, deck_id=deck_id, now=now, **form.cleaned_data)
        return redirect(study_url)
    work = workload(learner=learner, now=now, scope=Scope(deck_id=deck_id))
    latest = sprint_state(learner=learner, deck_id=deck_id, now=now)
    context = {
        "deck": deck,
        "work": work,
        "has_cards": work.available().exists(),
        "latest": latest,
        "minutes_left": latest.seconds_left / 60 if latest and latest.coming() else 0,
        "lengths": LENGTHS,
        "chosen": latest.clock.minutes if latest else USUAL_LENGTH,
        "study_url": study_url,
        "practice_url": reverse("study", query={**scope, "mode": "practice"}),
    }
    return render(request, "plan/sprint.html", context)
