"""The library, publishing, subscriptions and groups."""

from flashcards.api.sharing import groups, library
from flashcards.api.sharing.serializers import PublicationSerializer

urlpatterns = [*library.urlpatterns, *groups.urlpatterns]

__all__ = ["PublicationSerializer", "urlpatterns"]
