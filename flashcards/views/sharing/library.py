"""The library, and one publication's page."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from flashcards.errors import Refused
from flashcards.models import Publication
from flashcards.models.sharing import MOST_STARS
from flashcards.sharing import subscribing
from flashcards.sharing.access import find_publication
from flashcards.sharing.catalogue import common_topics, search_library
from flashcards.sharing.preview import preview_note, published_file
from flashcards.sharing.status import first_delivery, publications_of, subscriptions_of
from flashcards.views.http import LearnerRequest, redirect_back
from flashcards.views.media import file_response
from flashcards.views.sharing.forms import ORDERS, RatingForm, SearchForm
from flashcards.views.sharing.http import or_404, page_with_form


@require_safe
def library(request: LearnerRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    if not form.is_valid():
        raise Refused(_("That search is too long, or its address is incomplete."))
    asked = {name: value for name, value in form.cleaned_data.items() if value}
    searching = asked.keys() & {"q", "tag", "page"}
    context = {
        "asked": asked,
        "searching": searching,
        "orders": ORDERS,
        "shelf": search_library(learner=request.learner, **asked),
        "topics": [] if searching else common_topics(request.learner),
    }
    return render(request, "sharing/library.html" + ("#results" if request.htmx else ""), context)


@require_safe
def yours(request: LearnerRequest) -> HttpResponse:
    context = {
        "subscriptions": subscriptions_of(request.learner).defer("places").order_by("deck__key"),
        "publications": publications_of(request.learner).order_by("title"),
    }
    return render(request, "sharing/yours.html", context)


@page_with_form
@or_404
def publication_page(
    request: LearnerRequest, publication_id: int = 0, link_code: str = ""
) -> HttpResponse:
    """Posting to it subscribes."""
    learner = request.learner
    if request.method == "POST":
        subscription = subscribing.subscribe(
            learner=learner, publication_id=publication_id, link=link_code, now=timezone.now()
        )
        return redirect("publication", subscription.publication_id)
    publication = find_publication(learner, publication_id=publication_id, link=link_code)
    number = request.GET.get("note", "1")
    context: dict[str, object] = {
        "publication": publication,
        "preview": preview_note(publication, number, files_at=f"{request.path}media/"),
    }
    if request.htmx:
        return render(request, "sharing/publication.html#preview", context)
    taken: Any = subscriptions_of(learner).filter(publication=publication).first()
    rating = learner.ratings.filter(publication=publication).first()
    context |= {
        "by_link": bool(link_code),
        # One that came by a link since revoked has to be taken up again by the new one.
        "subscription": taken if taken and taken.followed else None,
        "job": taken and first_delivery(taken),
        "stars": rating.stars if rating else 0,
        "star_choices": range(1, MOST_STARS + 1),
    }
    return render(request, "sharing/publication.html", context)


@require_safe
@or_404
def arriving(request: LearnerRequest, publication_id: int) -> HttpResponse:
    job = first_delivery(request.learner.subscriptions.get(publication=publication_id))
    if job is None or job.finished:
        return HttpResponseClientRefresh()
    context = {"job": job, "publication": Publication(pk=publication_id)}
    return render(request, "sharing/publication.html#arriving", context)


@require_safe
@or_404
def publication_media(
    request: LearnerRequest, name: str, publication_id: int = 0, link_code: str = ""
) -> HttpResponseBase:
    publication = find_publication(request.learner, publication_id=publication_id, link=link_code)
    return file_response(request, published_file(publication, name))


@require_POST
@or_404
def unsubscribe(request: LearnerRequest, publication_id: int) -> HttpResponse:
    subscribing.unsubscribe(learner=request.learner, publication_id=publication_id)
    messages.success(request, _("Unsubscribed. The cards stay yours, as they are."))
    return redirect_back(request)


@require_POST
@or_404
def share_tags(request: LearnerRequest, publication_id: int) -> HttpResponse:
    subscribing.choose_to_share_tags(
        learner=request.learner, publication_id=publication_id, share="share" in request.POST
    )
    return HttpResponse(status=204) if request.htmx else redirect_back(request)


@require_POST
@or_404
def rate(request: LearnerRequest, publication_id: int) -> HttpResponse:
    form = RatingForm(request.POST)
    if not form.is_valid():
        raise Refused(_("A rating is from 1 to %d stars.") % MOST_STARS)
    subscribing.rate(
        learner=request.learner,
        publication_id=publication_id,
        now=timezone.now(),
        **form.cleaned_data,
    )
    return redirect("publication", publication_id)
