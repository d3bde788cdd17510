"""The empty documents that cards are shown in. Their policies are what keeps a card harmless."""

import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import path, reverse
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST, require_safe

from flashcards.library.decks import allow_remote_images
from flashcards.views.http import LearnerRequest

_SHARED_POLICY = "default-src 'none'; form-action 'none'; frame-ancestors 'self'"
_POLICIES = {
    "plain": (
        "style-src 'self' 'unsafe-inline'; font-src 'self' data:; media-src 'self' data:;"
        " base-uri 'none'; img-src 'self' data:"
    ),
    # The sandbox is a header because a service worker never sees a frame sandboxed by attribute.
    "scripted": (
        "sandbox allow-scripts; script-src 'unsafe-inline' 'unsafe-eval' blob:;"
        " style-src 'unsafe-inline' blob:; font-src blob: data:; media-src blob: data:;"
        " connect-src blob: data:; base-uri 'none'; img-src blob: data:"
    ),
}
_SHELL_MODULES = ["typed-answer.js", "card-gestures.js", "card-view.js", "card-shell.js"]
_HOST_MODULES = ["card-frame.js", "card-rooms.js", "card-sounds.js", *_SHELL_MODULES[:-1]]
_IMPORT = re.compile(r"^import .*$", re.M)


def offline_urls() -> list[str]:
    """Everything that the card frame may fetch, for the service worker to keep."""
    frames = [
        f"{reverse(f'{kind}-frame')}?v={settings.ASSETS_VERSION}{remote}"
        for kind in _POLICIES
        for remote in ("", "&remote")
    ]
    files = [f"flashcards/{name}" for name in [*_HOST_MODULES, "card-frame.css"]]
    return frames + [static(name) for name in [*files, "admin/js/vendor/jquery/jquery.min.js"]]


@login_not_required
@require_safe
@xframe_options_sameorigin
def frame(request: HttpRequest, kind: str) -> HttpResponse:
    """Holds nobody's data. A sandboxed frame can fetch nothing offline, so all of it is inline."""
    script = "".join(map(_source, _SHELL_MODULES)) if kind == "scripted" else ""
    page = render_to_string("flashcards/frame.html", {"css": _source("card.css"), "script": script})
    remote = " https:" if "remote" in request.GET else ""
    return HttpResponse(
        page,
        headers={
            "Content-Security-Policy": f"{_SHARED_POLICY}; {_POLICIES[kind]}{remote}",
            "Cache-Control": "max-age=86400",
            "Referrer-Policy": "no-referrer",
            "X-DNS-Prefetch-Control": "off",
        },
    )


@require_POST
def allow_remote(request: LearnerRequest, deck_id: int) -> HttpResponse:
    deck = get_object_or_404(request.learner.decks, pk=deck_id)
    allow_remote_images(learner=request.learner, deck=deck, allowed=True)
    return HttpResponse(status=204)


@cache
def _source(name: str) -> str:
    return _IMPORT.sub("", Path(str(finders.find(f"flashcards/{name}"))).read_text("utf-8"))


urlpatterns = [
    *[path(f"frames/{kind}/", frame, {"kind": kind}, name=f"{kind}-frame") for kind in _POLICIES],
    path("decks/<int:deck_id>/remote-images/", allow_remote, name="allow-remote-images"),
]
