from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("landmarks.views.calendars")),
    path("", include("landmarks.views.events")),
    path("", include("landmarks.views.timeline")),
    path("", include("landmarks.views.anchors")),
    path("", include("landmarks.views.offers")),
    path("api/", include("landmarks.api.timeline")),
    path("api/", include("landmarks.api.anchors")),
    path("api/", include("landmarks.api.offers")),
    path("api/", include("landmarks.api.calendars")),
    path("api/", include("landmarks.api.events")),
]
