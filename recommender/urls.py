from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("recommender.habits.views")),
    path("api/", include("recommender.habits.api")),
    path("", include("recommender.tags.views")),
    path("api/", include("recommender.tags.api")),
]
