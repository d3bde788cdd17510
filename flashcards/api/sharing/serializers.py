from typing import Any

from rest_framework import serializers

from flashcards.api.base import LARGEST_ID, OwnedField, learner_of
from flashcards.models import Assignment, Group, Publication, Subscription
from flashcards.models.sharing import MOST_STARS
from flashcards.sharing import groups
from flashcards.sharing.catalogue import LONGEST_QUERY, Order
from flashcards.sharing.publishing import LONGEST_DESCRIPTION, LONGEST_TITLE, LONGEST_TOPIC

Plain = serializers.Serializer[Any]


class PublicationSerializer(serializers.ModelSerializer[Publication]):
    author = serializers.CharField()
    tags = serializers.ListField(source="topics.all", child=serializers.CharField())
    stars = serializers.FloatField(allow_null=True, help_text="The mean rating.")

    class Meta:
        model = Publication
        fields = [
            *("id", "title", "description", "author", "tags", "card_count", "subscriber_count"),
            *("stars", "rating_count", "published_at", "changed_at"),
        ]


class OwnPublicationSerializer(PublicationSerializer):
    link = serializers.CharField(help_text="The code of its link, or empty.")
    version = serializers.IntegerField(help_text="0 until the first edition is ready.")

    class Meta(PublicationSerializer.Meta):
        fields = [
            *PublicationSerializer.Meta.fields,
            *("deck", "on_site", "groups", "link", "with_tags", "version"),
        ]


class PublishSerializer(Plain):
    """Whatever is left out stays as it is, which at first is private."""

    deck = OwnedField("decks")
    title = serializers.CharField(max_length=LONGEST_TITLE, required=False)
    description = serializers.CharField(
        max_length=LONGEST_DESCRIPTION, allow_blank=True, required=False
    )
    tags = serializers.ListField(
        source="topics", child=serializers.CharField(max_length=LONGEST_TOPIC), required=False
    )
    with_tags = serializers.BooleanField(
        default=None, allow_null=True, help_text="Include the notes' tags."
    )
    on_site = serializers.BooleanField(default=None, allow_null=True)
    by_link = serializers.BooleanField(default=None, allow_null=True, help_text="False revokes it.")
    groups = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_ID),
        max_length=groups.MOST_GROUPS,
        required=False,
    )

    def validate_groups(self, ids: list[int]) -> list[Group]:
        return [Group(pk=pk) for pk in ids]


class LibraryQuery(Plain):
    q = serializers.CharField(max_length=LONGEST_QUERY, required=False)
    tag = serializers.CharField(max_length=LONGEST_TOPIC, required=False)
    order = serializers.ChoiceField([order.value for order in Order], required=False)
    page = serializers.IntegerField(min_value=1, required=False)


class ShelfSerializer(Plain):
    count = serializers.IntegerField(source="page.paginator.count")
    page = serializers.IntegerField(source="page.number")
    pages = serializers.IntegerField(source="page.paginator.num_pages")
    results = PublicationSerializer(source="publications", many=True)


class LibraryTagSerializer(Plain):
    name = serializers.CharField()
    decks = serializers.IntegerField()


class PreviewQuery(Plain):
    note = serializers.IntegerField(min_value=1, default=1)


class PreviewSerializer(Plain):
    note = serializers.IntegerField(source="page.number")
    notes = serializers.IntegerField(source="page.paginator.count")
    cards = serializers.ListField(
        child=serializers.DictField(), help_text="As a card's `display`: a stranger's HTML."
    )


class RatingSerializer(Plain):
    stars = serializers.IntegerField(min_value=1, max_value=MOST_STARS)


class SubscribeSerializer(Plain):
    """Give one of the two."""

    link = serializers.SlugField(default="", help_text="The code at the end of a deck's link.")
    publication = serializers.IntegerField(min_value=0, max_value=LARGEST_ID, default=0)


class SubscriptionSerializer(serializers.ModelSerializer[Subscription]):
    followed = serializers.BooleanField(
        read_only=True, help_text="False once the deck has been withdrawn from this learner."
    )
    filling = serializers.BooleanField(
        source="wants_all", read_only=True, help_text="Its cards are still on their way."
    )

    class Meta:
        model = Subscription
        fields = [
            *("publication", "deck", "share_tags", "followed", "filling", "version"),
            "subscribed_at",
        ]
        read_only_fields = ["publication", "deck", "version", "subscribed_at"]


class GroupSerializer(serializers.ModelSerializer[Group]):
    owner = serializers.CharField(read_only=True)
    code = serializers.SerializerMethodField(help_text="To join with. Only its owner is shown it.")
    new_code = serializers.BooleanField(write_only=True, required=False)

    class Meta:
        model = Group
        fields = ["id", "name", "owner", "code", "new_code"]

    def get_code(self, group: Group) -> str | None:
        return group.code if group.owner_id == learner_of(self.context["request"]).pk else None


class InvitationSerializer(Plain):
    name = serializers.CharField()
    owner = serializers.CharField()
    notice = serializers.SerializerMethodField(help_text="Show this before joining.")

    def get_notice(self, group: Group) -> str:
        return str(groups.WHAT_THE_OWNER_SEES)


class MemberSerializer(Plain):
    id = serializers.IntegerField(source="pk")
    name = serializers.CharField(source="user.username")


class AssignmentSerializer(serializers.ModelSerializer[Assignment]):
    title = serializers.CharField(source="publication.title")

    class Meta:
        model = Assignment
        fields = ["id", "group", "publication", "title", "deadline"]


class AssignSerializer(Plain):
    """Give one of your decks, which this shares with the group, or a publication."""

    group = serializers.IntegerField(source="group_id", min_value=0, max_value=LARGEST_ID)
    deck = OwnedField("decks", required=False)
    publication = serializers.IntegerField(
        source="publication_id", min_value=0, max_value=LARGEST_ID, required=False
    )
    deadline = serializers.DateField()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("deck" in attrs) == ("publication_id" in attrs):
            raise serializers.ValidationError("Give either a deck or a publication.")
        return attrs


class MemberProgressSerializer(Plain):
    id = serializers.IntegerField()
    name = serializers.CharField()
    started = serializers.IntegerField()
    learned = serializers.IntegerField(help_text="Cards that are past their learning steps.")
    last_studied = serializers.DateTimeField(allow_null=True)


class HardCardSerializer(Plain):
    front = serializers.CharField()
    back = serializers.CharField()
    ordinal = serializers.IntegerField()
    people = serializers.IntegerField()
    answers = serializers.IntegerField()
    misses = serializers.IntegerField()


class GroupProgressSerializer(Plain):
    assignment = AssignmentSerializer()
    cards = serializers.IntegerField()
    members = MemberProgressSerializer(many=True)
    hardest = HardCardSerializer(many=True)
