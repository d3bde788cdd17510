from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("recommender.decks.views")),
    path("api/", include("recommender.decks.api")),
    path("", include("recommender.habits.views")),
    path("api/", include("recommender.habits.api")),
    path("", include("recommender.related.views")),
    path("api/", include("recommender.related.api")),
    path("", include("recommender.tags.views")),
    path("api/", include("recommender.tags.api")),
]
