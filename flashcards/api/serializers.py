"""How decks, notes and cards look in the API."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from rest_framework import serializers

from flashcards.api.base import InstantField, OwnedField, learner_of
from flashcards.leitner import box_of
from flashcards.library.display import CardPayload, card_payloads
from flashcards.models import Card, Deck, Note, NoteType
from flashcards.study.memories import recall_now


def _html_fields() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        help_text="HTML, in the order of the note type's fields.",
    )


class SearchSerializer(serializers.Serializer[Any]):
    search = serializers.CharField(
        required=False, allow_blank=True, help_text="As in the browser: `deck:Spanish is:due`."
    )


class DeckSerializer(serializers.ModelSerializer[Deck]):
    name = serializers.CharField(help_text="The whole path, as in `Spanish::Verbs`.")

    class Meta:
        model = Deck
        fields = ["id", "name", "description"]


class NoteTypeSerializer(serializers.ModelSerializer[NoteType]):
    field_names = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = NoteType
        fields = ["id", "name", "kind", "field_names", "templates", "css"]


def with_cards_and_tags(notes: QuerySet[Note]) -> QuerySet[Note]:
    cards = Card.objects.filter(deletion=None).only("note").order_by("ordinal")
    return notes.prefetch_related("tags", Prefetch("cards", cards))


class NoteSerializer(serializers.ModelSerializer[Note]):
    fields = _html_fields()  # type: ignore[assignment]
    tags = serializers.ListField(child=serializers.CharField(), source="tag_names")
    created = InstantField(source="created_ms")
    modified = InstantField(source="modified_ms")

    class Meta:
        model = Note
        fields = ["id", "guid", "note_type", "fields", "tags", "cards", "created", "modified"]
        read_only_fields = ["guid", "note_type", "cards"]


class NewNoteSerializer(serializers.Serializer[Any]):
    deck = OwnedField("decks")
    note_type = OwnedField("note_types", required=False)
    kind = serializers.ChoiceField(
        ["basic", "reversed", "cloze"], default="basic", help_text="Used when no `note_type` is."
    )
    fields = _html_fields()  # type: ignore[assignment]
    tags = serializers.ListField(child=serializers.CharField(), default=list)


class CardSerializer(serializers.ModelSerializer[Card]):
    deck = OwnedField("decks")
    due = InstantField(source="due_ms", allow_null=True)
    last_review = InstantField(source="last_review_ms", allow_null=True)
    buried_until = InstantField(source="buried_until_ms", allow_null=True)
    buried = serializers.BooleanField(write_only=True, help_text="Hide it until tomorrow.")
    recall = serializers.SerializerMethodField()
    box = serializers.SerializerMethodField()

    class Meta:
        model = Card
        read_only_fields = ["note", "ordinal", "phase", "position", "reps", "lapses", "strength"]
        fields = [
            *["id", "deck", "flag", "suspended", "buried", "buried_until"],
            *[*read_only_fields, "due", "last_review", "recall", "box"],
        ]

    def get_recall(self, card: Card) -> float | None:
        return recall_now(self.context["model"], card, self.context["now_ms"])

    def get_box(self, card: Card) -> int | None:
        return None if card.strength is None else int(box_of(card.strength))


class RenderedCardSerializer(CardSerializer):
    display = serializers.SerializerMethodField()

    class Meta(CardSerializer.Meta):
        fields = [*CardSerializer.Meta.fields, "display"]

    def get_display(self, card: Card) -> CardPayload:
        return card_payloads(learner=learner_of(self.context["request"]), cards=[card])[0]
