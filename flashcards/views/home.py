"""Today's work: the list of decks, and one deck's page."""

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from flashcards.rendering import plain_text
from flashcards.search import term_for
from flashcards.study.overview import boxes_now, listed_decks
from flashcards.study.workload import Scope, study_more, workload
from flashcards.views.http import LearnerRequest

_FEWEST_BOXES_DRAWN = 5


@require_safe
def home(request: LearnerRequest) -> HttpResponse:
    if not request.learner.welcomed:
        return redirect("welcome")
    work = workload(learner=request.learner, now=timezone.now())
    if not work.tree.rows:
        return render(request, "flashcards/first_cards.html")
    return render(request, "flashcards/home.html", {"work": work, "decks": listed_decks(work)})


@require_safe
def deck_page(request: LearnerRequest, deck_id: int) -> HttpResponse:
    now = timezone.now()
    deck = get_object_or_404(request.learner.decks, pk=deck_id)
    work = workload(learner=request.learner, now=now, scope=Scope(deck_id=deck.pk))
    boxes = boxes_now(work, now)
    seen = sum(box.cards for box in boxes)
    drawn = max([_FEWEST_BOXES_DRAWN, *(box.number for box in boxes if box.cards)])
    context = {
        "deck": deck,
        "description": plain_text(deck.description, media=False),
        "parent": work.tree.rows.get(work.tree.parents[deck.pk] or 0),
        "work": work,
        "decks": listed_decks(work),
        "boxes": boxes[:drawn],
        "fullest": max(box.cards for box in boxes) or 1,
        "seen": seen,
        "unseen": sum(count.new for count in work.waiting.values()),
        "recall": sum(box.cards * box.recall for box in boxes) / seen if seen else None,
        "new_per_day": sum(
            planned.new_per_day for pk, planned in work.plan.decks.items() if pk in work.waiting
        ),
        "search": term_for("deck", deck.name),
    }
    return render(request, "flashcards/deck.html", context)


@require_POST
def more(request: LearnerRequest) -> HttpResponse:
    decks = forms.ModelChoiceField(request.learner.decks, required=False)
    try:
        deck = decks.clean(request.POST.get("deck"))
    except forms.ValidationError:
        raise Http404 from None
    study_more(learner=request.learner, now=timezone.now(), scope=Scope(deck and deck.pk))
    return redirect(reverse("study", query={"deck": deck.pk} if deck else None))


urlpatterns = [
    path("", home, name="home"),
    path("decks/<int:deck_id>/", deck_page, name="deck"),
    path("more/", more, name="study-more"),
]
