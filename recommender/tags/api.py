from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from flashcards.actions.tags import merge_tags
from flashcards.api.base import LARGEST_ID, OwnedField, learner_of, validated
from flashcards.api.finding import ChangeSerializer
from flashcards.library.decks import LONGEST_NAME
from flashcards.models import Change, Deck
from recommender.models.tags import TagProposal, TagReview
from recommender.tags import deck_tags, merging, proposals
from recommender.tags.core.suggesting import CHIPS, Kind
from recommender.tags.notes import read_posts
from recommender.tags.suggestions import Writing, dismiss_tag, suggest_tags
from recommender.text import note_text

Plain = serializers.Serializer[Any]
_KINDS = "`known`, or a tag that no note has yet: `series`, `shared` or `phrase`."
_CHANGED = {201: ChangeSerializer, 204: None}


def _name(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=LONGEST_NAME, **options)


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=_name(), max_length=500, **options)


class WritingSerializer(Plain):
    note = OwnedField("notes", required=False, help_text="A saved note; the rest overrides it.")
    fields = serializers.ListField(  # type: ignore[assignment]
        child=serializers.CharField(allow_blank=True), max_length=200, required=False
    )
    deck = OwnedField("decks", required=False)
    tags = _names(required=False, help_text="Those already chosen.")


class TagQuerySerializer(WritingSerializer):
    typed = _name(default="", allow_blank=True, help_text="Complete this part of a tag.")
    count = serializers.IntegerField(default=CHIPS, min_value=1, max_value=25)


class TagSuggestionSerializer(Plain):
    name = serializers.CharField()
    kind = serializers.CharField(help_text=_KINDS)
    chance = serializers.FloatField(help_text="That the note will get this tag.")
    replaces = serializers.CharField(allow_null=True, help_text="The chosen tag that it follows.")


class TagDismissalSerializer(WritingSerializer):
    name = _name()
    kind = serializers.RegexField(
        f"^({'|'.join(Kind)})$", default=Kind.KNOWN.value, help_text=_KINDS
    )


def _writing(request: Request, sent: dict[str, Any]) -> Writing:
    learner, note, deck = learner_of(request), sent.get("note"), sent.get("deck")
    if note is None:
        return Writing(note_text(sent.get("fields", [])), sent.get("tags", []), deck=deck)
    (saved,) = read_posts(learner, [note.pk])
    text = note_text(sent["fields"]) if "fields" in sent else saved.text
    deck = deck or learner.decks.filter(pk=saved.deck).first()
    return Writing(text, sent.get("tags", saved.tags), note.pk, deck)


class TagSuggestions(views.APIView):
    @extend_schema(request=TagQuerySerializer, responses=TagSuggestionSerializer(many=True))
    def post(self, request: Request) -> Response:
        """The best tags for a note, saved or not."""
        sent = validated(TagQuerySerializer, request)
        found = suggest_tags(
            learner=learner_of(request),
            writing=_writing(request, sent),
            typed=sent["typed"],
            count=sent["count"],
            now=timezone.now(),
        )
        return Response(TagSuggestionSerializer(found, many=True).data)


class TagDismissals(views.APIView):
    @extend_schema(request=TagDismissalSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Say that a suggested tag does not suit a note."""
        sent = validated(TagDismissalSerializer, request)
        dismiss_tag(
            learner=learner_of(request),
            writing=_writing(request, sent),
            name=sent["name"],
            kind=sent["kind"],
            now=timezone.now(),
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


class DeckTagsSerializer(Plain):
    tags = _names()
    suggested = _names()


class DeckTagSerializer(Plain):
    name = _name()
    wanted = serializers.BooleanField(default=True, help_text="False removes or dismisses it.")


class DeckTags(views.APIView):
    @extend_schema(responses=DeckTagsSerializer)
    def get(self, request: Request, deck_id: int) -> Response:
        """A deck's own tags, and more that would suit it."""
        deck, now = _deck(request, deck_id), timezone.now()
        suggested = deck_tags.suggest_deck_tags(learner=learner_of(request), deck=deck, now=now)
        return Response({"tags": deck_tags.tags_of_deck(deck), "suggested": suggested})

    @extend_schema(request=DeckTagSerializer, responses=DeckTagsSerializer)
    def post(self, request: Request, deck_id: int) -> Response:
        deck, sent = _deck(request, deck_id), validated(DeckTagSerializer, request)
        deck_tags.set_deck_tag(learner=learner_of(request), deck=deck, **sent)
        return self.get(request, deck_id)


class TagReviewSerializer(serializers.ModelSerializer[TagReview]):
    working = serializers.BooleanField()
    problem = serializers.CharField(help_text="Why it stopped part of the way, if it did.")

    class Meta:
        model = TagReview
        fields = ["total", "read", "working", "problem"]


class Tagging(views.APIView):
    @extend_schema(responses=TagReviewSerializer)
    def get(self, request: Request, deck_id: int) -> Response:
        """How many of the deck's untagged notes have been read."""
        return Response(TagReviewSerializer(_review(request, deck_id)).data)

    @extend_schema(request=None, responses={202: TagReviewSerializer})
    def post(self, request: Request, deck_id: int) -> Response:
        """Start proposing tags for the deck's untagged notes. No note changes yet."""
        review = proposals.propose_tags(learner=learner_of(request), deck=_deck(request, deck_id))
        return Response(TagReviewSerializer(review).data, status.HTTP_202_ACCEPTED)


class ProposedTagSerializer(Plain):
    name = serializers.CharField()
    kind = serializers.CharField(help_text=_KINDS)
    chance = serializers.FloatField(help_text="0 for a phrase, which is not ranked.")
    likely = serializers.BooleanField()


class TagProposalSerializer(Plain):
    note = serializers.IntegerField(source="note_id")
    tags = ProposedTagSerializer(many=True)


class TagProposals(generics.ListAPIView[TagProposal]):
    """The proposals that are still open."""

    serializer_class = TagProposalSerializer
    queryset = TagProposal.objects.none()

    def filter_queryset(self, queryset: Any) -> QuerySet[TagProposal, Any]:
        review = _review(self.request, self.kwargs["deck_id"])
        return proposals.open_proposals(learner_of(self.request), review)


class TagChoiceSerializer(Plain):
    note = serializers.IntegerField(min_value=0, max_value=LARGEST_ID)
    tags = _names(help_text="Among those proposed. An empty list rejects them all.")


class TagChoicesSerializer(Plain):
    choices = serializers.ListField(child=TagChoiceSerializer(), max_length=1000, default=list)
    likely = serializers.BooleanField(
        default=False, help_text="Give all other notes their likely tags."
    )


class AcceptTags(views.APIView):
    @extend_schema(request=TagChoicesSerializer, responses=_CHANGED)
    def post(self, request: Request, deck_id: int) -> Response:
        """Add proposed tags, as one change that can be undone."""
        review, sent = _review(request, deck_id), validated(TagChoicesSerializer, request)
        change = proposals.accept_proposals(
            learner=learner_of(request),
            review=review,
            choices={each["note"]: each["tags"] for each in sent["choices"]},
            likely=sent["likely"],
            now=timezone.now(),
        )
        return _changed(change)


class TagPairSerializer(Plain):
    old = _name()
    new = _name()


class LookalikeTagsSerializer(TagPairSerializer):
    old_uses = serializers.IntegerField()
    new_uses = serializers.IntegerField()
    difference = serializers.CharField(help_text="`case`, `punctuation`, `plural` or `typo`.")


class LookalikeTags(views.APIView):
    @extend_schema(responses=LookalikeTagsSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Pairs of tags that are probably one. `old` is the less used."""
        found = merging.lookalike_tags(learner_of(request))
        return Response(LookalikeTagsSerializer(found, many=True).data)


class MergeTags(views.APIView):
    @extend_schema(request=TagPairSerializer, responses=_CHANGED)
    def post(self, request: Request) -> Response:
        """Put `new` in the place of `old` everywhere, as a change that can be undone."""
        sent = validated(TagPairSerializer, request)
        return _changed(merge_tags(learner=learner_of(request), now=timezone.now(), **sent))


class KeepTagsApart(views.APIView):
    @extend_schema(request=TagPairSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Stop offering this pair."""
        merging.keep_apart(learner=learner_of(request), **validated(TagPairSerializer, request))
        return Response(status=status.HTTP_204_NO_CONTENT)


def _deck(request: Request, deck_id: int) -> Deck:
    return get_object_or_404(learner_of(request).decks, pk=deck_id)


def _review(request: Request, deck_id: int) -> TagReview:
    if review := proposals.review_of(learner_of(request), _deck(request, deck_id)):
        return review
    raise Http404


def _changed(change: Change | None) -> Response:
    if change is None:
        return Response(status=status.HTTP_204_NO_CONTENT)
    return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)


urlpatterns = [
    path("tag-suggestions/", TagSuggestions.as_view(), name="api-tag-suggestions"),
    path("tag-dismissals/", TagDismissals.as_view(), name="api-tag-dismissals"),
    path("decks/<int:deck_id>/tags/", DeckTags.as_view(), name="api-deck-tags"),
    path("decks/<int:deck_id>/tagging/", Tagging.as_view(), name="api-tagging"),
    path(
        "decks/<int:deck_id>/tagging/proposals/", TagProposals.as_view(), name="api-tag-proposals"
    ),
    path("decks/<int:deck_id>/tagging/accept/", AcceptTags.as_view(), name="api-accept-tags"),
    path("alike-tags/", LookalikeTags.as_view(), name="api-alike-tags"),
    path("alike-tags/merge/", MergeTags.as_view(), name="api-merge-tags"),
    path("alike-tags/keep/", KeepTagsApart.as_view(), name="api-keep-tags"),
]
