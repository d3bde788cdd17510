"""The chips in the editor, a deck's tags, "Tag this deck", and tags that look alike."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from flashcards.actions.tags import merge_tags
from flashcards.api.base import LARGEST_ID
from flashcards.errors import Refused
from flashcards.library.decks import LONGEST_NAME
from flashcards.models import LEVEL_SEPARATOR, Change, Learner
from flashcards.models.library import name_key
from flashcards.panels import add_panel
from flashcards.search.syntax import term_for
from flashcards.views.browse_actions import shown_change
from flashcards.views.http import LearnerRequest
from recommender.tags import deck_tags, merging, proposals
from recommender.tags.core.suggesting import Kind
from recommender.tags.suggestions import Writing, dismiss_tag, suggest_tags
from recommender.text import note_text

PER_PAGE = 25


class ChipsForm(forms.Form):
    note = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    deck = forms.CharField(required=False)
    tags = forms.CharField(required=False, max_length=20_000)
    typed = forms.CharField(required=False, max_length=LONGEST_NAME)
    without = forms.CharField(required=False, max_length=20_000)
    dismiss = forms.CharField(required=False)
    kind = forms.ChoiceField(required=False, choices=[(kind, kind) for kind in Kind])


@require_POST
def chips(request: LearnerRequest) -> HttpResponse:
    learner, now, form = request.learner, timezone.now(), ChipsForm(request.POST)
    if not form.is_valid():
        raise Refused(_("Tags cannot be suggested for this."))
    sent = form.cleaned_data
    if sent["note"] is not None:
        get_object_or_404(learner.notes.only("pk"), pk=sent["note"])
    writing = Writing(
        text=note_text(request.POST.getlist("field")),
        tags=sent["tags"].split(),
        note_id=sent["note"],
        deck=learner.decks.filter(key=name_key(sent["deck"])).first(),
    )
    if sent["dismiss"]:
        kind = sent["kind"] or Kind.KNOWN
        dismiss_tag(learner=learner, writing=writing, name=sent["dismiss"], kind=kind, now=now)
    found = suggest_tags(
        learner=learner,
        writing=writing,
        typed=sent["typed"],
        without=sent["without"].split(),
        now=now,
    )
    shown = [{**vars(each), **_label(each.name)} for each in found]
    return render(request, "tags/chips.html", {"suggestions": shown, "typed": sent["typed"]})


def _label(name: str) -> dict[str, str]:
    """A deep tag shows its last two levels, which are the ones that tell it from the others."""
    *above, leaf = name.split(LEVEL_SEPARATOR)
    return {"above": above[-1] if above else "", "leaf": leaf}


@require_http_methods(["GET", "POST"])
def deck_panel(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    deck = get_object_or_404(learner.decks, pk=deck_id)
    for field, wanted in (("add", True), ("drop", False)):
        if field in request.POST:
            deck_tags.set_deck_tag(
                learner=learner, deck=deck, name=request.POST[field], wanted=wanted
            )
    suggested = deck_tags.suggest_deck_tags(learner=learner, deck=deck, now=timezone.now())
    review = proposals.review_of(learner, deck)
    context = {
        "deck": deck,
        "reviewing": review
        and (review.working or proposals.open_proposals(learner, review).exists()),
        "tags": [(name, term_for("decktag", name)) for name in deck_tags.tags_of_deck(deck)],
        "suggested": [{"name": name, **_label(name)} for name in suggested],
    }
    return render(request, "tags/deck_panel.html", context)


@require_http_methods(["GET", "POST"])
def tag_deck(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    deck = get_object_or_404(learner.decks, pk=deck_id)
    if request.method == "POST":
        proposals.propose_tags(learner=learner, deck=deck)
        return redirect("tag-deck", deck.pk)
    review = proposals.review_of(learner, deck)
    context = {"deck": deck, "review": review, **_last_change(request)}
    if review and not review.working:
        left = proposals.open_proposals(learner, review)
        listed = left.select_related("note")[:PER_PAGE]
        context |= {
            "proposals": [
                (
                    each.note,
                    note_text(each.note.fields),
                    [tag | _label(tag["name"]) for tag in each.tags],
                )
                for each in listed
            ],
            "left": left.count(),
            "likely": left.filter(any_likely=True).count(),
        }
    if not (review and review.working) and not context.get("left"):
        context["untagged"] = proposals.untagged_notes(learner, deck).count()
    return render(request, "tags/tag_deck.html", context)


@require_POST
def accept(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    review = get_object_or_404(
        learner.tag_reviews, deck=get_object_or_404(learner.decks, pk=deck_id)
    )
    listed = [pk for pk in request.POST.getlist("note") if pk.isdecimal() and len(pk) < 19]
    ticked = {int(pk): request.POST.getlist(f"tags-{pk}") for pk in listed}
    change = proposals.accept_proposals(
        learner=learner,
        review=review,
        choices=ticked,
        likely="likely" in request.POST,
        now=timezone.now(),
    )
    return _showing(change, reverse("tag-deck", args=[deck_id]))


@require_http_methods(["GET", "POST"])
def lookalikes(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    if request.method == "POST":
        return _showing(_settle(request, learner), reverse("alike-tags"))
    page = Paginator(merging.lookalike_tags(learner), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "tags/alike.html", {"page": page, **_last_change(request)})


def _settle(request: LearnerRequest, learner: Learner) -> Change | None:
    old, new = request.POST.get("old", ""), request.POST.get("new", "")
    if request.POST.get("keep") == "both":
        merging.keep_apart(learner=learner, old=old, new=new)
        return None
    if request.POST.get("keep") == "old":
        old, new = new, old
    change = merge_tags(learner=learner, old=old, new=new, now=timezone.now())
    if change is None:
        messages.success(request, _("It is now spelled “%s” everywhere.") % new)
    return change


@require_safe
def lookalikes_panel(request: LearnerRequest) -> HttpResponse:
    found = merging.lookalike_tags(request.learner)
    return render(request, "tags/alike_panel.html", {"count": len(found), "example": found[:1]})


def _showing(change: Change | None, address: str) -> HttpResponse:
    return redirect(f"{address}?change={change.pk}" if change else address)


def _last_change(request: LearnerRequest) -> dict[str, Any]:
    pk = request.GET.get("change", "")[:18]
    change = request.learner.changes.filter(pk=pk).first() if pk.isdecimal() else None
    return shown_change(change) if change else {}


add_panel("tag-box", "suggest-tags")
add_panel("deck", "deck-tags")
add_panel("tags", "alike-tags-panel")

urlpatterns = [
    path("notes/tags/", chips, name="suggest-tags"),
    path("decks/<int:deck_id>/tags/", deck_panel, name="deck-tags"),
    path("decks/<int:deck_id>/tagging/", tag_deck, name="tag-deck"),
    path("decks/<int:deck_id>/tagging/accept/", accept, name="accept-tags"),
    path("tags/alike/", lookalikes, name="alike-tags"),
    path("tags/alike/count/", lookalikes_panel, name="alike-tags-panel"),
]
