from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

# Swagger UI styles its page inline.
_reference = csp_update({"style-src": [SELF, UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema")
)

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
