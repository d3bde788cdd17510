"""A newcomer's first minute."""

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST

from flashcards.library.starter import add_starter_deck
from flashcards.models import Learner
from flashcards.study.changes import collection_changed
from flashcards.views.http import LearnerRequest
from flashcards.views.preferences import zone_choices

_USUAL_MINUTES = [5, 10, 15, 20, 30, 45, 60, 90]


class WelcomeForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.CharField(required=False)

    class Meta:
        model = Learner
        fields = ["minutes_per_day", "time_zone"]
        error_messages = {"minutes_per_day": {"required": _("Choose how many minutes you have.")}}

    def clean_time_zone(self) -> str:
        # The browser fills this in unseen, so there is nobody to ask about an odd one.
        zone: str = self.cleaned_data["time_zone"]
        return zone if zone in dict(zone_choices()) else self.instance.time_zone


@require_http_methods(["GET", "POST"])
def welcome(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    proposed = learner.minutes_per_day
    form = WelcomeForm(request.POST or None, instance=learner)
    if not form.is_valid():
        context = {"form": form, "choices": sorted({*_USUAL_MINUTES, proposed}), "chosen": proposed}
        return render(request, "flashcards/welcome.html", context)
    with transaction.atomic():
        learner.welcomed = True
        learner.save(update_fields=["welcomed", *form.fields])
        collection_changed(learner)
    return redirect("home")


@require_POST
def take_starter_deck(request: LearnerRequest) -> HttpResponse:
    deck = add_starter_deck(learner=request.learner, now=timezone.now())
    return redirect(reverse("study", query={"deck": deck.pk}))


urlpatterns = [
    path("welcome/", welcome, name="welcome"),
    path("welcome/starter/", take_starter_deck, name="starter-deck"),
]
