from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.urls import path
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.api.base import learner_of, validated
from flashcards.api.sharing import serializers
from flashcards.models import Publication, Subscription
from flashcards.sharing import catalogue, publishing, subscribing
from flashcards.sharing.access import find_publication
from flashcards.sharing.preview import preview_note, published_file
from flashcards.sharing.status import publications_of, subscriptions_of
from flashcards.views.media import file_response


class Library(views.APIView):
    @extend_schema(
        operation_id="library_search",
        parameters=[serializers.LibraryQuery],
        responses=serializers.ShelfSerializer,
    )
    def get(self, request: Request) -> Response:
        """The published decks that you can see, twenty to a page."""
        asked = validated(serializers.LibraryQuery, request)
        shelf = catalogue.search_library(learner=learner_of(request), **asked)
        return Response(serializers.ShelfSerializer(shelf).data)


class LibraryTags(views.APIView):
    @extend_schema(responses=serializers.LibraryTagSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The commonest tags on the decks that you can see."""
        topics = catalogue.common_topics(learner_of(request))
        return Response([{"name": name, "decks": decks} for name, decks in topics])


class Entry(views.APIView):
    @extend_schema(responses=serializers.PublicationSerializer)
    def get(self, request: Request, publication_id: int = 0, link_code: str = "") -> Response:
        found = _found(request, publication_id, link_code)
        return Response(serializers.PublicationSerializer(found).data)


class Preview(views.APIView):
    @extend_schema(parameters=[serializers.PreviewQuery], responses=serializers.PreviewSerializer)
    def get(self, request: Request, publication_id: int = 0, link_code: str = "") -> Response:
        """The cards of one of its first twenty notes."""
        number = validated(serializers.PreviewQuery, request)["note"]
        files_at = request.path.removesuffix("preview/") + "media/"
        found = _found(request, publication_id, link_code)
        preview = preview_note(found, number, files_at=files_at)
        return Response(serializers.PreviewSerializer(preview).data)


class PublishedMedia(views.APIView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(
        self, request: Request, name: str, publication_id: int = 0, link_code: str = ""
    ) -> HttpResponseBase:
        found = _found(request, publication_id, link_code)
        return file_response(request._request, published_file(found, name))


def _found(request: Request, publication_id: int, link: str) -> Publication:
    return find_publication(learner_of(request), publication_id=publication_id, link=link)


class OwnRating(views.APIView):
    @extend_schema(responses=serializers.RatingSerializer)
    def get(self, request: Request, publication_id: int) -> Response:
        return Response(
            {"stars": learner_of(request).ratings.get(publication=publication_id).stars}
        )

    @extend_schema(request=serializers.RatingSerializer, responses=serializers.RatingSerializer)
    def put(self, request: Request, publication_id: int) -> Response:
        """For a deck that you have subscribed to."""
        self._rate(publication_id, validated(serializers.RatingSerializer, request)["stars"])
        return self.get(request, publication_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, publication_id: int) -> Response:
        self._rate(publication_id, None)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _rate(self, publication_id: int, stars: int | None) -> None:
        learner, now = learner_of(self.request), timezone.now()
        subscribing.rate(learner=learner, publication_id=publication_id, stars=stars, now=now)


class Publications(generics.GenericAPIView[Publication]):
    serializer_class = serializers.OwnPublicationSerializer
    lookup_url_kwarg = "publication_id"

    def get_queryset(self) -> QuerySet[Publication]:
        return publications_of(learner_of(self.request)).prefetch_related("groups")


class PublicationList(Publications, generics.ListAPIView[Publication]):
    @extend_schema(request=serializers.PublishSerializer)
    def post(self, request: Request) -> Response:
        """Publish one of your decks, or change how it is published."""
        chosen = validated(serializers.PublishSerializer, request)
        saved = publishing.publish(learner=learner_of(request), now=timezone.now(), **chosen)
        return Response(self.get_serializer(self.get_queryset().get(pk=saved.pk)).data)


class PublicationDetail(Publications, generics.RetrieveAPIView[Publication]):
    def delete(self, request: Request, publication_id: int) -> Response:
        """Withdraw it. Subscribers keep their copies."""
        publishing.withdraw(learner=learner_of(request), publication_id=publication_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Subscriptions(generics.GenericAPIView[Subscription]):
    serializer_class = serializers.SubscriptionSerializer
    lookup_field, lookup_url_kwarg = "publication", "publication_id"

    def get_queryset(self) -> QuerySet[Subscription]:
        return subscriptions_of(learner_of(self.request)).defer("places")


class SubscriptionList(Subscriptions, generics.ListAPIView[Subscription]):
    @extend_schema(
        request=serializers.SubscribeSerializer, responses={202: serializers.SubscriptionSerializer}
    )
    def post(self, request: Request) -> Response:
        """Subscribe. The deck is made at once, and has its cards when `filling` turns false."""
        asked = validated(serializers.SubscribeSerializer, request)
        made = subscribing.subscribe(
            learner=learner_of(request),
            publication_id=asked["publication"],
            link=asked["link"],
            now=timezone.now(),
        )
        shown = self.get_serializer(self.get_queryset().get(pk=made.pk))
        return Response(shown.data, status.HTTP_202_ACCEPTED)


class SubscriptionDetail(Subscriptions, generics.RetrieveAPIView[Subscription]):
    def patch(self, request: Request, publication_id: int) -> Response:
        chosen = validated(serializers.SubscriptionSerializer, request)
        if "share_tags" in chosen:
            subscribing.choose_to_share_tags(
                learner=learner_of(request),
                publication_id=publication_id,
                share=chosen["share_tags"],
            )
        return self.retrieve(request)

    def delete(self, request: Request, publication_id: int) -> Response:
        """Unsubscribe. The cards stay yours."""
        subscribing.unsubscribe(learner=learner_of(request), publication_id=publication_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("library/", Library.as_view(), name="api-library"),
    path("library/tags/", LibraryTags.as_view(), name="api-library-tags"),
    path("library/<int:publication_id>/rating/", OwnRating.as_view(), name="api-rating"),
    *(
        path(f"{start}/{rest}", view.as_view(), name=f"api-{name}{suffix}")
        for start, name in (
            ("library/<int:publication_id>", "entry"),
            ("links/<slug:link_code>", "link"),
        )
        for rest, view, suffix in (
            ("", Entry, ""),
            ("preview/", Preview, "-preview"),
            ("media/<path:name>", PublishedMedia, "-media"),
        )
    ),
    path("publications/", PublicationList.as_view(), name="api-publications"),
    path("publications/<int:publication_id>/", PublicationDetail.as_view(), name="api-publication"),
    path("subscriptions/", SubscriptionList.as_view(), name="api-subscriptions"),
    path(
        "subscriptions/<int:publication_id>/", SubscriptionDetail.as_view(), name="api-subscription"
    ),
]
