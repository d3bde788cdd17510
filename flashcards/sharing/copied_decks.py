"""Where the author's decks are in a subscriber's collection."""

from contextlib import suppress

from django.db import transaction

from flashcards.errors import Refused
from flashcards.exchange.records import DeckRecord, Json
from flashcards.library.decks import describe_deck, ensure_deck, rename_deck
from flashcards.models import LEVEL_SEPARATOR, Deck, Subscription
from flashcards.models.library import name_key


class CopiedDecks:
    def __init__(self, subscription: Subscription, root: Deck, records: list[Json]) -> None:
        self.subscription, self.learner, self.root = subscription, subscription.owner, root
        self.records = {record["id"]: DeckRecord(**record) for record in records}
        # By the author's id: the copy's id, and the name and description that it was given.
        self._given: dict[str, Json] = subscription.places.setdefault("decks", {})
        self._homes: dict[int, Deck] = {}

    def given_id(self, deck_id: int) -> int | None:
        record = self.records.get(deck_id)
        is_root = record is not None and not record.name
        return self.root.pk if is_root else self._given.get(str(deck_id), {}).get("copy")

    def home(self, deck_id: int) -> Deck:
        """Made when a card first needs it, so one that they deleted stays away until then."""
        if deck_id not in self._homes:
            record = self.records[deck_id]
            with transaction.atomic():
                deck = self._copy_of(record)
                if deck is None:
                    deck = ensure_deck(learner=self.learner, name=self._whole(record.name))
                    self._describe(deck, record, was="")
                    self._remember(deck, record)
            self._homes[deck_id] = deck
        return self._homes[deck_id]

    @transaction.atomic
    def follow(self) -> None:
        """Names and descriptions follow the author's, unless the subscriber has changed them."""
        for record in self.records.values():
            given = self._given.get(str(record.id), {"name": "", "description": ""})
            if (given["name"], given["description"]) == (record.name, record.description):
                continue
            deck = self._copy_of(record)
            if deck is None:
                continue
            if record.name != given["name"] and deck.key == name_key(self._whole(given["name"])):
                with suppress(Refused):
                    rename_deck(learner=self.learner, deck=deck, name=self._whole(record.name))
            self._describe(deck, record, was=given["description"])
            self._remember(deck, record)

    def _copy_of(self, record: DeckRecord) -> Deck | None:
        pk = self.given_id(record.id)
        return self.learner.decks.filter(pk=pk).first() if pk else None

    def _whole(self, name: str) -> str:
        return LEVEL_SEPARATOR.join(filter(None, [self.root.name, name]))

    def _describe(self, deck: Deck, record: DeckRecord, *, was: str) -> None:
        if deck.description == was != record.description:
            describe_deck(learner=self.learner, deck=deck, description=record.description)

    def _remember(self, deck: Deck, record: DeckRecord) -> None:
        given = {"copy": deck.pk, "name": record.name, "description": record.description}
        self._given[str(record.id)] = given
        Subscription.objects.filter(pk=self.subscription.pk).update(places=self.subscription.places)
