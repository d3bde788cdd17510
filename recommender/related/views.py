from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from flashcards.api.base import LARGEST_ID
from flashcards.bulk import rows_by_id
from flashcards.library.bin import bin_notes
from flashcards.models import Card, Note
from flashcards.search import SearchError, find_cards, term_for
from flashcards.search.sql import own_cards
from flashcards.views.http import LearnerRequest, redirect_back
from recommender.related import finding, links, terms
from recommender.related.core.layout import WIDTH
from recommender.related.decks import related_decks
from recommender.related.progress import model_status, readiness
from recommender.related.reading import read_notes
from recommender.related.topics import Topic, topic_map
from recommender.text import MOST_CHARACTERS

IN_A_PANEL, ON_A_PAGE, PAIRS_ON_A_PAGE = 4, 10, 20
# The recall from which a topic takes each colour.
# The recall of a few cards must not colour a whole topic.
_SHARE_STARTED = 0.2
_BANDS = [(0.9, "strong"), (0.75, "fair"), (0, "weak")]


class VerdictForm(forms.Form):
    other = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    related = forms.NullBooleanField()


class DraftForm(forms.Form):
    note = forms.IntegerField(min_value=0, max_value=LARGEST_ID, required=False)


def _related(request: LearnerRequest, note_id: int, count: int, **options: Any) -> dict[str, Any]:
    try:
        found = finding.related_notes(
            learner=request.learner, note_id=note_id, count=count, **options
        )
    except Note.DoesNotExist:
        raise Http404 from None
    return {"note_id": note_id, "found": found}


@require_safe
def card_panel(request: LearnerRequest, card_id: int, is_open: bool = False) -> HttpResponse:
    cards = rows_by_id(Card, [min(card_id, LARGEST_ID)], "owner_id + 0 = %s", request.learner.pk)
    if card_id not in cards:
        raise Http404
    context = _related(request, cards[card_id].note_id, IN_A_PANEL)
    return render(request, f"related/panels.html#{'card' if is_open else 'answer'}", context)


@require_http_methods(["GET", "POST"])
def editor_panel(request: LearnerRequest) -> HttpResponse:
    """Once loaded, it posts the editor's form whenever the note changes."""
    if request.method == "GET":
        return render(request, "related/panels.html#editor")
    form = DraftForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    fields = [value for name, value in request.POST.items() if name.startswith("field-")]
    draft = list(map(str, fields))
    if note_id := form.cleaned_data["note"]:
        context = _related(request, note_id, IN_A_PANEL, draft=draft)
    else:
        found = finding.related_to_draft(learner=request.learner, fields=draft, count=IN_A_PANEL)
        context = {"found": found}
    return render(request, "related/panels.html#draft", context | {"in_editor": True})


@require_safe
def note_page(request: LearnerRequest, note_id: int) -> HttpResponse:
    learner, query = request.learner, request.GET.get("q", "").strip()
    note = get_object_or_404(learner.notes, pk=note_id)
    context: dict[str, Any] = {"note_id": note_id, "query": query}
    if query:
        try:
            cards = find_cards(learner=learner, query=query, now=timezone.now())
            ids = list(cards.exclude(note=note).values_list("note", flat=True)[: 2 * ON_A_PAGE])
        except SearchError as error:
            ids, context["problem"] = [], str(error)
        verdicts = links.verdicts_on(learner, note_id)
        context["choices"] = [
            finding.judged(pk, written, related=verdicts.get(pk))
            for pk, written in read_notes(learner, ids).items()
        ]
    if request.htmx:
        return render(request, "related/note.html#choices", context)
    context |= _related(request, note_id, ON_A_PAGE)
    context |= {
        "note": finding.describe(note_id, note.fields),
        "hidden": finding.hidden_notes(learner=learner, note_id=note_id),
        "readiness": readiness(learner),
    }
    return render(request, "related/note.html", context)


@require_POST
def judge(request: LearnerRequest, note_id: int) -> HttpResponse:
    form = VerdictForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    learner, other, related = request.learner, *form.cleaned_data.values()
    notes = read_notes(learner, [min(note_id, LARGEST_ID), other])
    if not {note_id, other} <= notes.keys():
        raise Http404
    links.judge(learner=learner, note_id=note_id, other_id=other, related=related)
    if not request.htmx:
        return redirect_back(request)
    context = {"note_id": note_id, "each": finding.judged(other, notes[other], related=related)}
    return render(
        request, "related/list.html#row", context | {"in_editor": "editor" in request.GET}
    )


@require_safe
def deck_panel(request: LearnerRequest, deck_id: int) -> HttpResponse:
    deck = get_object_or_404(request.learner.decks, pk=deck_id)
    decks = related_decks(learner=request.learner, deck=deck)
    return render(request, "related/panels.html#decks", {"decks": decks})


@require_safe
def by_meaning(request: LearnerRequest) -> HttpResponse:
    text = " ".join(request.GET.get("q", "")[:MOST_CHARACTERS].split())
    context = {
        "query": text,
        "found": finding.search_by_meaning(learner=request.learner, text=text, count=terms.FOUND),
        "search": term_for("by-meaning", text),
        "readiness": readiness(request.learner),
    }
    return render(request, "related/meaning.html" + ("#results" if request.htmx else ""), context)


@dataclass(frozen=True)
class _Drawn:
    topic: Topic
    band: str
    # Each with its height on the map.
    lines: list[tuple[str, int]]


def _drawn(topic: Topic) -> _Drawn:
    recall, circle = topic.recall, topic.circle
    band = "new"
    if recall is not None and topic.studied >= _SHARE_STARTED * topic.cards:
        band = next(name for least, name in _BANDS if recall >= least)
    room = circle.radius // 3
    words = topic.words[: 2 if circle.radius < 45 else 3]
    lines = [word if len(word) <= room else word[: room - 1] + "…" for word in words]
    top = circle.y + 4 - 13 * (len(lines) - 1) // 2
    return _Drawn(topic, band, [(line, top + 13 * at) for at, line in enumerate(lines)])


@require_safe
def map_page(request: LearnerRequest) -> HttpResponse:
    found = topic_map(learner=request.learner, now=timezone.now())
    context = {
        "drawn": [_drawn(topic) for topic in found.topics],
        "box": f"0 0 {WIDTH} {found.height}",
        "readiness": readiness(request.learner),
    }
    return render(request, "related/map.html", context)


@require_safe
def duplicates(request: LearnerRequest) -> HttpResponse:
    pairs = links.likely_duplicates(request.learner).order_by("-likeness", "pk")
    page = Paginator(pairs, PAIRS_ON_A_PAGE).get_page(request.GET.get("page"))
    ids = [pk for pair in page for pk in (pair.first_id, pair.second_id)]
    cards = own_cards(request.learner, ids, by="note").values_list("note", "deck__name")
    homes = {pk: (deck, answers) for pk, deck, answers in cards.annotate(answers=Sum("reps"))}
    shown = [
        [(finding.describe(note.pk, note.fields), *homes[note.pk]) for note in (p.first, p.second)]
        for p in page
        if {p.first_id, p.second_id} <= homes.keys()
    ]
    context = {"page": page, "pairs": shown, "readiness": readiness(request.learner)}
    return render(request, "related/duplicates.html", context)


@require_POST
def delete_duplicate(request: LearnerRequest, note_id: int) -> HttpResponse:
    note = get_object_or_404(request.learner.notes, pk=note_id)
    bin_notes(learner=request.learner, note_ids=[note.pk], now=timezone.now())
    messages.success(request, _("The note is in the bin."))
    return redirect_back(request)


@permission_required("flashcards.view_job", raise_exception=True)
@require_safe
def status_panel(request: LearnerRequest) -> HttpResponse:
    return render(request, "related/panels.html#status", {"model": model_status()})


urlpatterns = [
    path("browse/meaning/", by_meaning, name="by-meaning"),
    path("browse/map/", map_page, name="topic-map"),
    path("browse/duplicates/", duplicates, name="duplicates"),
    path("browse/duplicates/<int:note_id>/delete/", delete_duplicate, name="delete-duplicate"),
    path("browse/related/<int:note_id>/", note_page, name="related-notes"),
    path("notes/<int:note_id>/links/", judge, name="judge-note"),
    path("notes/related/", editor_panel, name="related-to-draft"),
    path("cards/<int:card_id>/related/", card_panel, name="related-to-answer"),
    path(
        "cards/<int:card_id>/related/open/", card_panel, {"is_open": True}, name="related-to-card"
    ),
    path("decks/<int:deck_id>/related/", deck_panel, name="related-decks"),
    path("status/embedding/", status_panel, name="embedding-status"),
]
