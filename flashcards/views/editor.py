"""The note editor, as a page and as a fragment for the dialog in study."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST

from flashcards.errors import Refused
from flashcards.library import notes
from flashcards.library.bin import bin_cards, bin_notes
from flashcards.library.decks import ensure_deck
from flashcards.library.display import media_url, media_urls, preview_payloads
from flashcards.library.media import add_media
from flashcards.library.note_types import note_type_choices, stock_note_type
from flashcards.models import Deck, Learner, Note, NoteType
from flashcards.models.library import name_key
from flashcards.panels import panel_urls
from flashcards.rendering import filled_ordinals, media_names
from flashcards.views.http import LearnerRequest

MOST_PREVIEWED = 30
_LAST_USED = "editor"


class NoteForm(forms.Form):
    """On an edit, the page sends only what was changed; the rest reads as None."""

    guid = forms.CharField(required=False, max_length=64)
    deck = forms.CharField(required=False)
    tags = forms.CharField(required=False, max_length=20_000)

    def __init__(self, data: Any, note_type: NoteType) -> None:
        super().__init__(data)
        self.names = [f"field-{index}" for index in range(len(note_type.fields))]
        for name in self.names:
            self.fields[name] = forms.CharField(required=False, strip=False)
        if not self.is_valid():
            raise Refused(" ".join(str(error) for each in self.errors.values() for error in each))

    def sent(self, name: str) -> str | None:
        return self.cleaned_data[name] if name in self.data else None

    @property
    def values(self) -> list[str | None]:
        return [self.sent(name) for name in self.names]


@require_http_methods(["GET", "POST"])
def add_note(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    choices = note_type_choices(learner)
    last_type, last_deck = request.session.get(_LAST_USED, ["basic", ""])
    if request.method == "POST":
        return _add(request, request.POST.get("type", ""), choices)
    key = next(key for key in (request.GET.get("type"), last_type, "basic") if key in choices)
    decks = {str(deck.pk): deck.name for deck in learner.decks.order_by("key")}
    deck = decks.get(request.GET.get("deck", "")) or decks.get(last_deck)
    context = {
        "choices": choices,
        "type_key": key,
        "deck": deck or (next(iter(decks.values())) if len(decks) == 1 else _("My cards")),
        "guid": notes.new_guid(),
    }
    return _editor(request, choices[key], None, context)


@transaction.atomic
def _add(request: LearnerRequest, key: str, choices: dict[str, NoteType]) -> HttpResponse:
    learner, now = request.learner, timezone.now()
    note_type = _saved_type(learner, key, choices)
    form = NoteForm(request.POST, note_type)
    deck = ensure_deck(learner=learner, name=form.sent("deck") or "")
    parts: dict[str, Any] = {
        "fields": [value or "" for value in form.values],
        "tags": [form.sent("tags") or ""] if form.sent("tags") else [],
        "deck": deck,
    }
    # When a reply was lost, the note may have been changed before it was sent again.
    if note := learner.notes.filter(guid=form.sent("guid") or "", note_type=note_type).first():
        notes.update_note(learner=learner, note=note, now=now, **parts)
    else:
        guid = form.sent("guid")
        note = notes.add_note(learner=learner, note_type=note_type, guid=guid, now=now, **parts)
    if request.session.get(_LAST_USED) != [key, str(deck.pk)]:
        request.session[_LAST_USED] = [key, str(deck.pk)]
    count = note.cards.count()
    return JsonResponse(
        {
            "message": ngettext("Added %d card.", "Added %d cards.", count) % count,
            "edit": reverse("edit-note", args=[note.pk]),
            "study": reverse("deck", args=[deck.pk]),
            "guid": notes.new_guid(),
        }
    )


@require_http_methods(["GET", "POST"])
def edit_note(request: LearnerRequest, note_id: int) -> HttpResponse:
    learner = request.learner
    note = get_object_or_404(learner.notes.select_related("note_type"), pk=note_id)
    if request.method == "GET":
        context = {
            "deck": getattr(_deck_of(learner, note), "name", ""),
            "choices": note_type_choices(learner),
            "cards": learner.cards.filter(note=note).order_by("ordinal"),
            "empty_cards": notes.empty_cards(learner, note).count(),
        }
        return _editor(request, note.note_type, note, context)
    if request.POST.get("layout", _layout(note.note_type)) != _layout(note.note_type):
        raise Refused(_("This note's fields have changed meanwhile. Reload the page."))
    form = NoteForm(request.POST, note.note_type)
    deck, tags = form.sent("deck"), form.sent("tags")
    with transaction.atomic():
        notes.update_note(
            learner=learner,
            note=note,
            fields=form.values,
            tags=None if tags is None else [tags],
            deck=None if deck is None else ensure_deck(learner=learner, name=deck),
            now=timezone.now(),
        )
    return JsonResponse({"message": _("Saved.")})


@require_POST
def preview(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    note = None
    if (note_id := request.POST.get("note", "")).isdecimal():
        note = get_object_or_404(learner.notes, pk=note_id[:18])
    note_type = (
        note.note_type if note else note_type_choices(learner).get(request.POST.get("type", ""))
    )
    if note_type is None:
        raise Http404
    form = NoteForm(request.POST, note_type)
    fields, tags = [value or "" for value in form.values], (form.sent("tags") or "").split()
    cards = preview_payloads(
        learner=learner,
        note_type=note_type,
        fields=fields,
        ordinals=filled_ordinals(note_type, fields, tags)[:MOST_PREVIEWED],
        tags=tags,
        deck=learner.decks.filter(key=name_key(form.sent("deck") or "")).first(),
    )
    reply = {"cards": cards, "message": notes.why_no_cards(note_type)}
    if "check" in request.POST:
        twins = notes.duplicates_of(learner, fields[0]).exclude(pk=note.pk if note else 0)
        twin = next(iter(twins.values_list("pk", flat=True)[:1]), None)
        reply["duplicate"] = reverse("edit-note", args=[twin]) if twin else ""
    return JsonResponse(reply)


@require_POST
def upload(request: LearnerRequest) -> HttpResponse:
    if not (file := request.FILES.get("file")):
        raise Refused(_("Choose a file."))
    stored = add_media(learner=request.learner, name=file.name or "", file=file)
    return JsonResponse({"name": stored.name, "url": media_url(stored)})


@require_POST
def change_type(request: LearnerRequest, note_id: int) -> HttpResponse:
    learner = request.learner
    note = get_object_or_404(learner.notes, pk=note_id)
    note_type = _saved_type(learner, request.POST.get("type", ""), note_type_choices(learner))
    notes.change_note_type(learner=learner, note=note, note_type=note_type, now=timezone.now())
    return redirect("edit-note", note.pk)


@require_POST
def delete_note(request: LearnerRequest, note_id: int) -> HttpResponse:
    note = get_object_or_404(request.learner.notes, pk=note_id)
    bin_notes(learner=request.learner, note_ids=[note.pk], now=timezone.now())
    messages.success(request, _("The note is in the bin."))
    return redirect("browse")


@require_POST
def delete_empty_cards(request: LearnerRequest, note_id: int) -> HttpResponse:
    learner = request.learner
    note = get_object_or_404(learner.notes, pk=note_id)
    if card_ids := list(notes.empty_cards(learner, note).values_list("pk", flat=True)):
        bin_cards(learner=learner, card_ids=card_ids, label=note.sort_text, now=timezone.now())
        messages.success(request, _("The empty cards are in the bin."))
    remains = learner.notes.filter(pk=note.pk).exists()
    return redirect("edit-note", note.pk) if remains else redirect("browse")


def _saved_type(learner: Learner, key: str, choices: dict[str, NoteType]) -> NoteType:
    if key not in choices:
        raise Refused(_("That note type no longer exists."))
    return choices[key] if choices[key].pk else stock_note_type(learner=learner, stock=key)


def _deck_of(learner: Learner, note: Note) -> Deck | None:
    card = learner.cards.filter(note=note).select_related("deck").order_by("ordinal").first()
    return card.deck if card else None


def _layout(note_type: NoteType) -> str:
    """Fields travel by position, so an edit holds only while they stay where they were."""
    return ":".join(note_type.field_names)


def _editor(
    request: LearnerRequest, note_type: NoteType, note: Note | None, context: dict[str, Any]
) -> HttpResponse:
    learner = request.learner
    values = [*(note.fields if note else []), *[""] * len(note_type.fields)]
    values = values[: len(note_type.fields)]
    kind = "masks" if note_type.kind == NoteType.Kind.OCCLUSION else "text"
    decks = list(learner.decks.order_by("key").values_list("name", flat=True))
    context |= {
        "note": note,
        "note_type": note_type,
        "layout": _layout(note_type),
        "decks": decks if context["deck"] in decks else [context["deck"], *decks],
        "tag_chips": panel_urls("tag-box"),
        "in_dialog": "dialog" in request.GET,
        # As JSON, since a textarea's own markup would change line ends.
        "state": {
            "values": values,
            "last_card_number": max((c.ordinal + 1 for c in note.cards.all()), default=0)
            if note
            else 0,
            "media": media_urls(learner, (name for each in values for name in media_names(each))),
            "draft": f"draft:{learner.pk}:"
            + (f"{note.pk}:{_layout(note_type)}" if note else f"new:{kind}"),
        },
    }
    return render(request, "editor/form.html" if request.htmx else "editor/page.html", context)


urlpatterns = [
    path("add/", add_note, name="add-note"),
    path("notes/preview/", preview, name="preview-note"),
    path("notes/media/", upload, name="upload-media"),
    path("notes/<int:note_id>/", edit_note, name="edit-note"),
    path("notes/<int:note_id>/type/", change_type, name="change-note-type"),
    path("notes/<int:note_id>/delete/", delete_note, name="delete-note"),
    path("notes/<int:note_id>/empty-cards/", delete_empty_cards, name="delete-empty-cards"),
]
