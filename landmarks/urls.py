from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("landmarks.views.calendars")),
    path("", include("landmarks.views.events")),
    path("api/", include("landmarks.api.calendars")),
    path("api/", include("landmarks.api.events")),
]
