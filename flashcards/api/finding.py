"""Sorted search, actions on many cards, undoing them, and the bin."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.actions import act_on_cards, actions, recent_changes, undo_change
from flashcards.actions.notes import restore_from_bin
from flashcards.actions.running import share_done
from flashcards.api.base import LARGEST_ID, learner_of, validated
from flashcards.library import bin
from flashcards.models import Change, Deletion, SavedSearch
from flashcards.search import SearchError
from flashcards.search.listing import DEFAULT_SORT, SORT_CHOICES, chosen_ids, page_of
from flashcards.search.saved import save_search

MOST_IDS = 200_000


class _Searching(views.APIView):
    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, SearchError):
            mistake = {"detail": str(error), "start": error.start, "end": error.end}
            return Response(mistake, status.HTTP_409_CONFLICT)
        return super().handle_exception(error)


class SearchQuery(serializers.Serializer[Any]):
    search = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    sort = serializers.ChoiceField(SORT_CHOICES, default=DEFAULT_SORT)
    start = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=50)


class FoundCardSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    note = serializers.IntegerField(source="note_id")
    title = serializers.CharField(help_text="The sort field, as plain text.")
    detail = serializers.CharField(help_text="The start of the other fields.")
    deck = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    flag = serializers.IntegerField()
    suspended = serializers.BooleanField()
    buried = serializers.BooleanField()
    due_days = serializers.IntegerField(allow_null=True, help_text="From today; null while new.")


class FoundSerializer(serializers.Serializer[Any]):
    results = FoundCardSerializer(many=True, source="rows")
    next_start = serializers.IntegerField(allow_null=True)


class Search(_Searching):
    @extend_schema(parameters=[SearchQuery], responses=FoundSerializer)
    def get(self, request: Request) -> Response:
        """A sorted page of cards. A mistake gets 409, with its `start` and `end` in the search."""
        asked = validated(SearchQuery, request)
        page = page_of(
            learner=learner_of(request),
            query=asked["search"],
            sort=asked["sort"],
            start=asked["start"],
            size=asked["page_size"],
            now=timezone.now(),
        )
        return Response(FoundSerializer(page).data)


def _arguments_help() -> str:
    fields = {name: action.form.base_fields for name, action in actions.items()}
    return "; ".join(f"`{name}`: {', '.join(takes)}" for name, takes in fields.items() if takes)


class NewChangeSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(list(actions))
    search = serializers.CharField(required=False, help_text="`deck:*` finds every card.")
    cards = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_ID),
        required=False,
        max_length=MOST_IDS,
    )
    sort = serializers.ChoiceField(SORT_CHOICES, default="added")
    arguments = serializers.DictField(
        child=serializers.JSONField(), default=dict, help_text=_arguments_help()
    )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if ("search" in values) == ("cards" in values):
            raise serializers.ValidationError("Give either `search` or `cards`.")
        if any(isinstance(value, list | dict) for value in values["arguments"].values()):
            raise serializers.ValidationError({"arguments": "Each is text, a number or a boolean."})
        form = actions[values["action"]].form(values["arguments"])
        if not form.is_valid():
            errors = {name: list(map(str, said)) for name, said in form.errors.items()}
            raise serializers.ValidationError({"arguments": errors})
        return values


class ChangeSerializer(serializers.ModelSerializer[Change]):
    summary = serializers.SerializerMethodField()
    progress = serializers.SerializerMethodField()
    problem = serializers.CharField(help_text="Why it stopped part of the way, if it did.")

    class Meta:
        model = Change
        fields = ["id", "action", "state", "count", "summary", "progress", "problem", "made_at"]

    def get_summary(self, change: Change) -> str:
        return actions[change.action].summary(change.count, change.arguments)

    def get_progress(self, change: Change) -> float:
        return share_done(change)


class _Changes(generics.GenericAPIView[Change]):
    serializer_class = ChangeSerializer
    lookup_url_kwarg = "change_id"

    def get_queryset(self) -> QuerySet[Change]:
        return recent_changes(learner_of(self.request))


class ChangeList(_Searching, _Changes, generics.ListAPIView[Change]):
    @extend_schema(request=NewChangeSerializer, responses={201: ChangeSerializer})
    def post(self, request: Request) -> Response:
        """Act on cards. A large change goes on in the background until its `state` is `done`."""
        learner, now = learner_of(request), timezone.now()
        asked = validated(NewChangeSerializer, request)
        search, only = asked.get("search", ""), asked.get("cards")
        change = act_on_cards(
            learner=learner,
            action=asked["action"],
            card_ids=chosen_ids(
                learner=learner, now=now, query=search, sort=asked["sort"], only=only
            ),
            arguments=asked["arguments"],
            now=now,
        )
        return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)


class ChangeDetail(_Changes, generics.RetrieveAPIView[Change]):
    pass


class UndoChange(_Changes):
    @extend_schema(request=None)
    def post(self, request: Request, change_id: int) -> Response:
        """Take a change back, finished or not. Repeating this changes nothing more."""
        change = undo_change(learner=learner_of(request), change_id=change_id, now=timezone.now())
        return Response(ChangeSerializer(change).data)


class DeletionSerializer(serializers.Serializer[Deletion]):
    id = serializers.IntegerField()
    name = serializers.CharField(source="label")
    cards = serializers.IntegerField()
    decks = serializers.IntegerField()
    deleted_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()


class _Bin(generics.GenericAPIView[Deletion]):
    serializer_class = DeletionSerializer
    lookup_url_kwarg = "deletion_id"

    def get_queryset(self) -> QuerySet[Deletion]:
        return bin.contents(learner_of(self.request), timezone.now())


class BinList(_Bin, generics.ListAPIView[Deletion]):
    pass


class BinDetail(_Bin, generics.RetrieveDestroyAPIView[Deletion]):
    """Deleting from the bin is for good."""

    def perform_destroy(self, instance: Deletion) -> None:
        bin.erase(learner=learner_of(self.request), deletion_id=instance.pk, now=timezone.now())


class Restore(_Bin):
    @extend_schema(request=None, responses={202: ChangeSerializer, 204: None})
    def post(self, request: Request, deletion_id: int) -> Response:
        """Very many notes come back in the background, as the change in a 202 shows."""
        learner, deletion = learner_of(request), self.get_object()
        change = restore_from_bin(learner=learner, deletion_id=deletion.pk, now=timezone.now())
        if change and change.working:
            return Response(ChangeSerializer(change).data, status.HTTP_202_ACCEPTED)
        return Response(status=status.HTTP_204_NO_CONTENT)


class SavedSearchSerializer(serializers.ModelSerializer[SavedSearch]):
    class Meta:
        model = SavedSearch
        fields = ["id", "name", "query"]


class _Saved(generics.GenericAPIView[SavedSearch]):
    serializer_class = SavedSearchSerializer
    lookup_url_kwarg = "savedsearch_id"

    def get_queryset(self) -> QuerySet[SavedSearch]:
        return learner_of(self.request).saved_searches.all()


class SavedList(_Searching, _Saved, generics.ListCreateAPIView[SavedSearch]):
    def perform_create(self, serializer: serializers.BaseSerializer[SavedSearch]) -> None:
        serializer.instance = save_search(
            learner=learner_of(self.request), now=timezone.now(), **serializer.validated_data
        )


class SavedDetail(_Saved, generics.RetrieveDestroyAPIView[SavedSearch]):
    pass


urlpatterns = [
    path("search/", Search.as_view(), name="api-search"),
    path("saved-searches/", SavedList.as_view(), name="api-saved-searches"),
    path("saved-searches/<int:savedsearch_id>/", SavedDetail.as_view(), name="api-saved-search"),
    path("changes/", ChangeList.as_view(), name="api-changes"),
    path("changes/<int:change_id>/", ChangeDetail.as_view(), name="api-change"),
    path("changes/<int:change_id>/undo/", UndoChange.as_view(), name="api-undo-change"),
    path("bin/", BinList.as_view(), name="api-bin"),
    path("bin/<int:deletion_id>/", BinDetail.as_view(), name="api-deletion"),
    path("bin/<int:deletion_id>/restore/", Restore.as_view(), name="api-restore"),
]
