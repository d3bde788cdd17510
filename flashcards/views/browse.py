"""The card browser: searching, and the sheets that help to build a search."""

from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from flashcards.errors import Refused
from flashcards.library.tags import tags_in_use
from flashcards.models import LEVEL_SEPARATOR, Flag, Learner, Note
from flashcards.search import SearchError, find_cards, term_for
from flashcards.search.filters import Refinable, branches
from flashcards.search.listing import DEFAULT_SORT, SORT_CHOICES, page_of
from flashcards.search.query import likely_slip
from flashcards.search.registry import keywords
from flashcards.search.saved import save_search
from flashcards.views.browse_rows import rows_html
from flashcards.views.http import LearnerRequest

PAGE = 30
# Coming back to the list shows as many rows as were open, up to this.
MOST_ROWS = 900
MOST_NAMES = 100

QUICK_FILTERS = {
    "is:due": _("Due"),
    "is:new": _("New"),
    "-flag:0": _("Flagged"),
    "is:suspended": _("Suspended"),
}
FILTER_GROUPS: list[tuple[object, dict[str, Any]]] = [
    (
        _("State"),
        {
            "is:due": _("Due"),
            "is:new": _("New"),
            "is:learn": _("Learning"),
            "is:review": _("In review"),
            "is:suspended": _("Suspended"),
            "-is:suspended": _("Not suspended"),
            "is:buried": _("Buried"),
        },
    ),
    (
        _("Lately"),
        {
            "added:1": _("Added today"),
            "added:7": _("Added this week"),
            "edited:1": _("Edited today"),
            "rated:1": _("Studied today"),
            "rated:1:1": _("Forgotten today"),
            "rated:7:1": _("Forgotten this week"),
        },
    ),
    (
        _("Needing attention"),
        {
            "prop:lapses>=4": _("Often forgotten"),
            "prop:r<0.7": _("Fading"),
            "prop:due<0": _("Overdue"),
            "tag:none": _("Untagged"),
            "tag:marked": _("Marked"),
        },
    ),
    (_("Flag"), {f"flag:{flag.name.lower()}": flag.label for flag in Flag if flag}),
]
_FILTER_NAMES = QUICK_FILTERS | {
    t: name for _h, group in FILTER_GROUPS for t, name in group.items()
}


class ViewForm(forms.Form):
    """What the list shows. The search's own parser checks `q`, and can point at the mistake."""

    sort = forms.ChoiceField(choices=SORT_CHOICES, required=False)
    start = forms.IntegerField(min_value=0, max_value=10**9, required=False)
    rows = forms.IntegerField(min_value=1, required=False)


@dataclass(frozen=True)
class View:
    query: str
    sort: str
    start: int
    rows: int

    @classmethod
    def of(cls, request: LearnerRequest) -> View:
        given = request.POST if request.method == "POST" else request.GET
        form = ViewForm(given)
        if not form.is_valid():
            raise Refused(_("That is not an address that the card browser knows."))
        sort, start, rows = (form.cleaned_data[name] for name in ("sort", "start", "rows"))
        return cls(
            given.get("q", ""), sort or DEFAULT_SORT, start or 0, min(rows or PAGE, MOST_ROWS)
        )

    def parameters(self, query: str | None = None) -> str:
        sort = {} if self.sort == DEFAULT_SORT else {"sort": self.sort}
        return "?" + urlencode({"q": self.query if query is None else query, **sort})


@dataclass(frozen=True)
class Chip:
    label: object
    parameters: str
    on: bool


def _chips(view: View, search: Refinable, terms: dict[str, Any]) -> list[Chip]:
    return [
        Chip(label, view.parameters(search.toggled(term)), term in search.spans)
        for term, label in terms.items()
    ]


def _chip_label(term: str) -> object:
    """What to call a term that could have been tapped, so that it can be tapped away again."""
    key, _colon, value = term.partition(":")
    if term in _FILTER_NAMES or key not in ("deck", "tag", "note"):
        return _FILTER_NAMES.get(term)
    name = value.strip('"').replace("\\", "").rpartition(LEVEL_SEPARATOR)[2]
    return Truncator("#" * (key == "tag") + name).chars(24)


# These two are the same for every learner, so each is drawn once for a language.
@cache
def _dock(language: str) -> SafeString:
    return render_to_string("browse/dock.html")


@cache
def _sort_options(language: str, chosen: str) -> SafeString:
    options = ((sort, " selected" * (sort == chosen), label) for sort, label in SORT_CHOICES)
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


@require_safe
def browse(request: LearnerRequest) -> HttpResponse:
    view, learner, now = View.of(request), request.learner, timezone.now()
    search = Refinable(view.query)
    chosen = {term: label for term in search.spans if (label := _chip_label(term))}
    context: dict[str, Any] = {
        "view": view,
        "chosen": _chips(view, search, chosen),
        "chips": _chips(view, search, {t: n for t, n in QUICK_FILTERS.items() if t not in chosen}),
        "sorts": _sort_options(get_language(), view.sort),
        "dock": _dock(get_language()),
    }
    try:
        page = page_of(
            learner=learner,
            query=view.query,
            sort=view.sort,
            start=view.start,
            size=view.rows,
            now=now,
        )
        context |= {
            "rows": rows_html(page.rows),
            "count": len(page.rows),
            "next_start": page.next_start,
        }
        error = None if page.rows else likely_slip(learner=learner, query=view.query, now=now)
    except SearchError as mistake:
        error = mistake
    if error:
        context |= {"error": error, "mistake": error.split(view.query)}
    part = "" if not request.htmx else "#rows" if view.start else "#results"
    return render(request, f"browse/page.html{part}", context)


@require_safe
def count(request: LearnerRequest) -> HttpResponse:
    """Asked for after the first page, which need not wait for every match to be found."""
    query = View.of(request).query
    found = find_cards(learner=request.learner, query=query, now=timezone.now())
    return render(request, "browse/page.html#count", {"count": found.count()})


@require_safe
def filters(request: LearnerRequest) -> HttpResponse:
    view, learner = View.of(request), request.learner
    search = Refinable(view.query)
    types = learner.note_types.filter(Exists(Note.objects.filter(note_type=OuterRef("pk"))))
    by_type = {term_for("note", name): name for name in types.values_list("name", flat=True)}
    groups = [*FILTER_GROUPS, (_("Note type"), by_type)]
    context = {
        "view": view,
        "groups": [(heading, _chips(view, search, terms)) for heading, terms in groups if terms],
    }
    return render(request, "browse/sheets.html#filters", context)


@require_safe
def syntax(request: LearnerRequest) -> HttpResponse:
    return render(request, "browse/sheets.html#syntax", {"keywords": keywords.values()})


@require_safe
def names(request: LearnerRequest, kind: str) -> HttpResponse:
    """A level of the tree of decks or of tags, to choose one from."""
    view = View.of(request)
    under, containing = request.GET.get("under", ""), request.GET.get("containing", "").strip()
    found = branches(names_in_use(request.learner, kind), under=under, containing=containing)
    # A card is in one deck only, but a note may have several tags.
    search = Refinable(view.query)
    rest = search.without("deck") if kind == "deck" else search
    cleared = search.without(kind).query
    context = {
        "view": view,
        "kind": kind,
        "under": under,
        "above": under.rpartition(LEVEL_SEPARATOR)[0],
        "containing": containing,
        "cleared": view.parameters(cleared) if cleared != search.query else "",
        "left_out": max(len(found) - MOST_NAMES, 0),
        "branches": [
            (branch, view.parameters(rest.narrowed(term_for(kind, branch.name))))
            for branch in found[:MOST_NAMES]
        ],
    }
    part = "branches" if request.htmx.target == "branches" else "names"
    return render(request, f"browse/sheets.html#{part}", context)


def names_in_use(learner: Learner, kind: str) -> list[str]:
    rows = learner.decks if kind == "deck" else tags_in_use(learner)
    return list(rows.values_list("name", flat=True))


class SaveForm(forms.Form):
    name = forms.CharField(label=_("Save this search as"), max_length=100)


@require_http_methods(["GET", "POST"])
def saved(request: LearnerRequest) -> HttpResponse:
    view, form = View.of(request), SaveForm(request.POST or None)
    if form.is_valid():
        now = timezone.now()
        save_search(learner=request.learner, query=view.query, now=now, **form.cleaned_data)
        form = SaveForm()
    searches = list(request.learner.saved_searches.order_by("name"))
    is_saved = any(search.query == view.query for search in searches)
    context = {"view": view, "form": form, "searches": searches, "is_saved": is_saved}
    return render(request, "browse/sheets.html#saved", context)


@require_POST
def forget(request: LearnerRequest, savedsearch_id: int) -> HttpResponse:
    if not request.learner.saved_searches.filter(pk=savedsearch_id).delete()[0]:
        raise Http404
    return redirect(reverse("saved-searches") + View.of(request).parameters())


urlpatterns = [
    path("browse/", browse, name="browse"),
    path("browse/count/", count, name="browse-count"),
    path("browse/filters/", filters, name="browse-filters"),
    path("browse/syntax/", syntax, name="browse-syntax"),
    path("browse/decks/", names, {"kind": "deck"}, name="browse-decks"),
    path("browse/tags/", names, {"kind": "tag"}, name="browse-tags"),
    path("browse/saved/", saved, name="saved-searches"),
    path("browse/saved/<int:savedsearch_id>/forget/", forget, name="forget-search"),
]
