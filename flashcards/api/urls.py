from typing import Any

from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

# Swagger UI styles its page inline.
_policy: dict[str, Any] = {**settings.SECURE_CSP, "style-src": [CSP.SELF, CSP.UNSAFE_INLINE]}
_reference = csp_override(_policy)(SpectacularSwaggerSplitView.as_view(url_name="api-schema"))

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("flashcards.api.sharing")),
    path("", include("flashcards.api.study")),
    path("", _reference, name="api-docs"),
    path("", include("flashcards.api.finding")),
    path("", include("flashcards.api.library")),
    path("", include("flashcards.api.transfer")),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("", include("flashcards.api.stats")),
    path("", include("flashcards.api.dates")),
    path("", include("flashcards.api.plan")),
]
