"""An owner's page for sharing a deck."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from flashcards.errors import Refused
from flashcards.models import Publication
from flashcards.sharing import publishing
from flashcards.sharing.status import publications_of
from flashcards.views.http import LearnerRequest
from flashcards.views.sharing.forms import PublishForm
from flashcards.views.sharing.http import or_404, page_with_form


@page_with_form
@or_404
def share_deck(request: LearnerRequest, deck_id: int) -> HttpResponse:
    learner = request.learner
    deck = learner.decks.get(pk=deck_id)
    saved = publications_of(learner).filter(deck=deck).first()
    data = request.POST if request.method == "POST" else None
    form = PublishForm(learner, data, initial=_initial(publishing.draft_for(deck)))
    if form.is_valid():
        chosen = form.cleaned_data
        try:
            if not (saved or chosen["on_site"] or chosen["groups"] or chosen["by_link"]):
                raise Refused(_("Choose who can see this deck."))
            publishing.publish(learner=learner, deck=deck, now=timezone.now(), **chosen)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Saved."))
            return redirect("share-deck", deck.pk)
    context = {"deck": deck, "form": form, "publication": saved}
    if saved and saved.link:
        context["link"] = request.build_absolute_uri(saved.link_path)
    return render(request, "sharing/share.html", context)


def _initial(draft: Publication) -> dict[str, object]:
    plain = {
        name: getattr(draft, name) for name in ("title", "description", "on_site", "with_tags")
    }
    if draft.pk is None:
        return plain
    return plain | {
        "by_link": bool(draft.link),
        "groups": draft.groups.all(),
        "topics": ", ".join(map(str, draft.topics.all())),
    }


@require_POST
@or_404
def revoke_link(request: LearnerRequest, publication_id: int) -> HttpResponse:
    deck = request.learner.publications.get(pk=publication_id).deck
    publishing.publish(learner=request.learner, deck=deck, by_link=False, now=timezone.now())
    messages.success(request, _("The link no longer works."))
    return redirect("share-deck", deck.pk)


@require_POST
@or_404
def withdraw(request: LearnerRequest, publication_id: int) -> HttpResponse:
    publishing.withdraw(learner=request.learner, publication_id=publication_id)
    messages.success(request, _("Withdrawn. Those who subscribed keep their copies."))
    return redirect("share-deck", request.learner.publications.get(pk=publication_id).deck_id)
