"""What makes the site an app that can be installed, and opened with no network."""

import json

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from flashcards.views.http import LearnerRequest
from flashcards.views.study import KEPT_PAGE
from flashcards.views.study_assets import offline_assets

_PAPER = "#f6f4ef"
_ICONS = [("192", 192, "any"), ("512", 512, "any"), ("maskable", 512, "maskable")]


@login_not_required
@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    app = {
        "id": reverse("home"),
        "name": "Cairn",
        "description": _("Flashcards planned around your minutes and your exams"),
        "start_url": reverse("home"),
        "display": "standalone",
        "background_color": _PAPER,
        "theme_color": _PAPER,
        "icons": [
            {
                "src": static(f"flashcards/device/icon-{name}.png"),
                "sizes": f"{size}x{size}",
                "type": "image/png",
                "purpose": purpose,
            }
            for name, size, purpose in _ICONS
        ],
        "shortcuts": [{"name": _("Study"), "url": reverse("study")}],
    }
    return JsonResponse(app, content_type="application/manifest+json")


@login_not_required
@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    app = {
        "version": settings.ASSETS_VERSION,
        "static": settings.STATIC_URL,
        "assets": offline_assets(),
        "study": reverse("study"),
        "offline": reverse("offline"),
        "files": ["/static/", "/media/", "/frames/"],
    }
    context = {"app": json.dumps(app)}
    return render(request, "study/worker.js", context, content_type="text/javascript")


@require_safe
def offline(request: LearnerRequest) -> HttpResponse:
    return render(request, "study/offline.html", KEPT_PAGE)


urlpatterns = [
    path("manifest.webmanifest", manifest, name="manifest"),
    path("service-worker.js", service_worker, name="service-worker"),
    path("offline/", offline, name="offline"),
]
