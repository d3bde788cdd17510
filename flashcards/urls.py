from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("flashcards.views.home")),
    path("", include("flashcards.views.study")),
    path("", include("flashcards.views.browse")),
    path("", include("flashcards.views.browse_actions")),
    path("", include("flashcards.views.editor")),
    path("", include("flashcards.views.frames")),
    path("", include("flashcards.views.note_types")),
    path("", include("flashcards.views.organise")),
    path("", include("flashcards.views.media")),
    path("", include("flashcards.views.plan")),
    path("", include("flashcards.views.preferences")),
    path("", include("flashcards.views.sharing")),
    path("", include("flashcards.views.stats")),
    path("", include("flashcards.views.study_offline")),
    path("", include("flashcards.views.transfer")),
    path("", include("flashcards.views.welcome")),
]
