from django.contrib import admin
from django.urls import include, path
from django.utils.translation import gettext_lazy as _

admin.site.site_header = admin.site.site_title = _("Cairn admin")

urlpatterns = [
    path("api/", include("flashcards.api.urls")),
    path("", include("flashcards.urls")),
    path("", include("recommender.urls")),
    path("", include("landmarks.urls")),
    path("account/", include("cairn.accounts.urls")),
    path("", include("cairn.status")),
    path("admin/", admin.site.urls),
]
