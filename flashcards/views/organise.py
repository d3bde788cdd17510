"""Making, renaming, moving, merging and deleting decks and tags."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from flashcards.errors import Refused
from flashcards.library import decks
from flashcards.library.bin import bin_deck, bin_tag
from flashcards.library.tags import rename_tag, tags_in_use
from flashcards.models import LEVEL_SEPARATOR, Deck, Learner, NoteTag
from flashcards.models.library import subtree
from flashcards.views.http import LearnerRequest

TAGS_PER_PAGE = 100


class DeckChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Deck) -> str:
        return " › ".join(obj.levels)


class DeckForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=decks.LONGEST_NAME)
    parent = DeckChoice(None, label=_("Inside"), required=False, empty_label=_("No other deck"))
    description = forms.CharField(
        label=_("Description"), required=False, widget=forms.Textarea({"rows": 3})
    )
    remote_images = forms.BooleanField(
        label=_("Show pictures from the web"),
        required=False,
        help_text=_("The sites that they come from can then tell when you study."),
    )

    def __init__(self, data: Any, learner: Learner, deck: Deck | None) -> None:
        others = learner.decks.order_by("key")
        initial = {}
        if deck:
            others = others.exclude(subtree(deck.name))
            initial = {
                "name": deck.leaf_name,
                "parent": others.filter(key=deck.key.rpartition(LEVEL_SEPARATOR)[0]).first(),
                "description": deck.description,
                "remote_images": deck.allow_remote_images,
            }
        super().__init__(data, initial=initial)
        self.others = self.fields["parent"].queryset = others  # type: ignore[attr-defined]
        if not deck:
            del self.fields["remote_images"]

    @property
    def full_name(self) -> str:
        parent, name = self.cleaned_data["parent"], self.cleaned_data["name"]
        return decks.tidy_name(f"{parent.name}{LEVEL_SEPARATOR}{name}" if parent else name)


class TagForm(forms.Form):
    new = forms.CharField(
        label=_("Name"),
        max_length=decks.LONGEST_NAME,
        help_text=_("Write science::physics to put a tag inside another."),
        widget=forms.TextInput({"autocapitalize": "off"}),
    )
    merge = forms.BooleanField(label=_("Merge them if that tag exists"), required=False)


@require_http_methods(["GET", "POST"])
def edit_deck(request: LearnerRequest, deck_id: int | None = None) -> HttpResponse:
    learner = request.learner
    deck = None if deck_id is None else get_object_or_404(learner.decks, pk=deck_id)
    form = DeckForm(request.POST or None, learner, deck)
    if form.is_valid():
        try:
            return redirect(_save_deck(learner, deck, form))
        except Refused as refusal:
            form.add_error("name", str(refusal))
    context: dict[str, Any] = {"form": form, "deck": deck}
    if deck:
        context["card_count"] = learner.cards.filter(subtree(deck.name, through="deck__")).count()
    return render(request, "organise/deck.html", context)


@transaction.atomic
def _save_deck(learner: Learner, deck: Deck | None, form: DeckForm) -> Deck:
    if deck is None:
        deck = decks.add_deck(learner=learner, name=form.full_name)
    elif {"name", "parent"} & set(form.changed_data):
        deck = decks.rename_deck(learner=learner, deck=deck, name=form.full_name)
    if "description" in form.changed_data:
        decks.describe_deck(
            learner=learner, deck=deck, description=form.cleaned_data["description"]
        )
    if "remote_images" in form.changed_data:
        allowed = form.cleaned_data["remote_images"]
        decks.allow_remote_images(learner=learner, deck=deck, allowed=allowed)
    return deck


@require_POST
def merge_deck(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    deck = get_object_or_404(learner.decks, pk=deck_id)
    try:
        target = DeckChoice(learner.decks).clean(request.POST.get("into"))
    except forms.ValidationError:
        raise Refused(_("Choose the deck to merge into.")) from None
    merged = decks.rename_deck(learner=learner, deck=deck, name=target.name, merge=True)
    messages.success(request, _("The decks are merged."))
    return redirect(merged)


@require_POST
def delete_deck(request: LearnerRequest, deck_id: int) -> HttpResponse:
    deck = get_object_or_404(request.learner.decks, pk=deck_id)
    bin_deck(learner=request.learner, deck=deck, now=timezone.now())
    messages.success(request, _("“%s” is in the bin for 30 days.") % deck.name)
    return redirect("home")


@require_safe
def list_decks(request: LearnerRequest) -> HttpResponse:
    return render(request, "organise/decks.html", {"decks": request.learner.decks.order_by("key")})


@require_safe
def list_tags(request: LearnerRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    tags = tags_in_use(request.learner, query)
    page = Paginator(tags, TAGS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "organise/tags.html", {"page": page, "query": query})


@require_http_methods(["GET", "POST"])
def edit_tag(request: LearnerRequest) -> HttpResponse:
    """By name, since a parent such as "science" need not be a tag of its own."""
    learner, name = request.learner, _tag_name(request)
    form = TagForm(request.POST or None, initial={"new": name})
    if form.is_valid():
        try:
            rename_tag(learner=learner, old=name, now=timezone.now(), **form.cleaned_data)
        except Refused as refusal:
            form.add_error("new", str(refusal))
        else:
            messages.success(request, _("The tag is renamed."))
            return redirect("tags")
    levels = name.split(LEVEL_SEPARATOR)
    links = NoteTag.objects.filter(tag__in=learner.tags.filter(subtree(name)), note__deletion=None)
    context = {
        "form": form,
        "name": name,
        "parent": LEVEL_SEPARATOR.join(levels[:-1]),
        "note_count": links.values("note").distinct().count(),
    }
    return render(request, "organise/tag.html", context)


@require_POST
def delete_tag(request: LearnerRequest) -> HttpResponse:
    name = _tag_name(request)
    bin_tag(learner=request.learner, name=name, now=timezone.now())
    messages.success(request, _("“%s” is in the bin for 30 days.") % name)
    return redirect("tags")


def _tag_name(request: LearnerRequest) -> str:
    name = request.GET.get("name", "")
    if "\0" in name or not request.learner.tags.filter(subtree(name[:5000])).exists():
        raise Http404
    return name


urlpatterns = [
    path("decks/", list_decks, name="manage-decks"),
    path("decks/new/", edit_deck, name="new-deck"),
    path("decks/<int:deck_id>/edit/", edit_deck, name="edit-deck"),
    path("decks/<int:deck_id>/merge/", merge_deck, name="merge-deck"),
    path("decks/<int:deck_id>/delete/", delete_deck, name="delete-deck"),
    path("tags/", list_tags, name="tags"),
    path("tags/edit/", edit_tag, name="edit-tag"),
    path("tags/delete/", delete_tag, name="delete-tag"),
]
