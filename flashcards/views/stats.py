from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from flashcards.errors import Refused
from flashcards.library.display import card_payloads
from flashcards.models import Deck, NoteTag, Tag
from flashcards.models.library import name_key
from flashcards.stats import figures
from flashcards.stats.accuracy import accuracy_of
from flashcards.stats.card_story import story_of
from flashcards.stats.heat_map import heat_map
from flashcards.stats.progress import Period, progress_of
from flashcards.stats.scope import scope_of
from flashcards.stats.summaries import NotReady
from flashcards.views.http import LearnerRequest

MOST_CHOICES = 30


class ProgressForm(forms.Form):
    deck = forms.IntegerField(required=False)
    tag = forms.CharField(required=False)
    period = forms.ChoiceField(choices=Period, required=False)


class ChoicesForm(forms.Form):
    q = forms.CharField(required=False)
    period = forms.ChoiceField(choices=Period, required=False)


@require_safe
def progress(request: LearnerRequest) -> HttpResponse:
    asked = _checked(ProgressForm(request.GET))
    period = Period(asked["period"] or Period.QUARTER)
    try:
        scope = scope_of(learner=request.learner, deck_id=asked["deck"], tag=asked["tag"])
        result = progress_of(scope=scope, period=period, now=timezone.now())
    except Deck.DoesNotExist, Tag.DoesNotExist:
        raise Http404 from None
    except NotReady as waiting:
        return _waiting(request, waiting, _("Progress"))
    context: dict[str, Any] = {
        "scope": scope,
        "scope_query": urlencode({name: asked[name] for name in ("deck", "tag") if asked[name]}),
        "period": period,
        "periods": Period.choices,
        "progress": result,
    }
    if not result.is_empty:
        context |= {
            "known": figures.count_text(result.knowledge.known[-1]),
            "heat_map": heat_map(result.work, result.today),
            "charts": [
                figures.known_chart(result),
                figures.forecast_chart(result),
                figures.recall_chart(result),
                figures.pass_chart(result),
                figures.flow_chart(result),
            ],
        }
    return render(request, "stats/progress.html", context)


@require_safe
def scope_choices(request: LearnerRequest) -> HttpResponse:
    asked = _checked(ChoicesForm(request.GET))
    typed = name_key(asked["q"])
    in_use = request.learner.tags.filter(Exists(NoteTag.objects.filter(tag=OuterRef("pk"))))
    decks, tags = (
        list(rows.filter(key__contains=typed).order_by("key")[: MOST_CHOICES + 1])
        for rows in (request.learner.decks, in_use)
    )
    context = {
        **asked,
        "decks": decks[:MOST_CHOICES],
        "tags": tags[:MOST_CHOICES],
        "more": max(len(decks), len(tags)) > MOST_CHOICES,
    }
    return render(request, "stats/choices.html", context)


@require_safe
def memory(request: LearnerRequest) -> HttpResponse:
    try:
        accuracy = accuracy_of(learner=request.learner, now=timezone.now())
    except NotReady as waiting:
        return _waiting(request, waiting, _("Your memory"))
    context: dict[str, Any] = {"accuracy": accuracy}
    if accuracy.recorded:
        context["recorded"] = figures.calibration_chart(
            _("Predicted and actual"), accuracy.recorded
        )
    if accuracy.backtested:
        title = _("Predicted and actual, in imported history")
        context["backtested"] = figures.calibration_chart(title, accuracy.backtested)
    return render(request, "stats/memory.html", context)


@require_safe
def card(request: LearnerRequest, card_id: int) -> HttpResponse:
    learner = request.learner
    card = get_object_or_404(learner.cards.select_related("note__note_type", "deck"), pk=card_id)
    context = {
        "card": card,
        "story": story_of(learner=learner, card=card, now=timezone.now()),
        "payloads": card_payloads(learner=learner, cards=[card]),
        "siblings": learner.cards.filter(note=card.note).exclude(pk=card.pk).order_by("ordinal"),
    }
    return render(request, "stats/card.html", context)


def _checked(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Refused(_("This address names no deck, tag or period that Cairn knows."))
    return form.cleaned_data


def _waiting(request: LearnerRequest, waiting: NotReady, title: str) -> HttpResponse:
    return render(request, "stats/waiting.html", {"job": waiting.job, "title": title})


urlpatterns = [
    path("stats/", progress, name="stats"),
    path("stats/choices/", scope_choices, name="stats-choices"),
    path("stats/memory/", memory, name="memory"),
    path("cards/<int:card_id>/", card, name="card"),
]
