"""A learner's own decks as texts, so that someone who has only imported gets suggestions too."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Min, QuerySet
from django.utils import timezone

from flashcards import jobs
from flashcards.bulk import spread
from flashcards.models import LEVEL_SEPARATOR, Deck, Job, Learner
from flashcards.sharing.words import SAMPLED_NOTES, sample_of
from flashcards.transfer.gathering import cards_in
from recommender.decks.core.bags import deck_bag
from recommender.decks.core.content import Bag
from recommender.decks.training import current_model
from recommender.models.decks import OwnWords

KIND = "read own decks"
MOST_DECKS = 20
_RECOUNT_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class OwnDeck:
    name: str
    bag: Bag


def _newest(learner: Learner) -> QuerySet[Deck]:
    """Top-level decks. The copy of a subscription is in the catalogue already."""
    top = learner.decks.exclude(key__contains=LEVEL_SEPARATOR).filter(subscriptions=None)
    return top.order_by("-pk")[:MOST_DECKS]


def own_decks(*, learner: Learner, now: datetime) -> list[OwnDeck]:
    """Oldest first. One whose cards are yet to be read goes by its name."""
    names = {str(pk): name for pk, name in _newest(learner).values_list("pk", "name")}
    stored = OwnWords.objects.filter(owner=learner).first()
    bags = stored.bags if stored else {}
    if names.keys() != bags.keys() or (stored and stored.counted_at < now - _RECOUNT_AFTER):
        jobs.enqueue(KIND, learner)
    return [
        OwnDeck(name, bags.get(pk) or deck_bag(names=name)) for pk, name in reversed(names.items())
    ]


@jobs.handles(KIND)
def read_own_decks(job: Job) -> jobs.Steps:
    learner, model = job.learner, current_model()
    if model is None:
        return
    bags: dict[int, Bag] = {}
    for deck in _newest(learner):
        bag = deck_bag(names=deck.name, cards=_sample(learner, deck))
        bags[deck.pk] = model.catalogue.telling(bag)
        yield len(bags) / MOST_DECKS, ""
    OwnWords(owner=learner, bags=bags, counted_at=timezone.now()).save()


def _sample(learner: Learner, deck: Deck) -> str:
    """As an edition is sampled, so that the same deck in the library is seen to be the same."""
    notes = cards_in(learner, deck).values("note").annotate(first=Min("position"))
    ids = spread(
        list(notes.order_by("first", "note").values_list("note", flat=True)), SAMPLED_NOTES
    )
    contents = dict(learner.notes.filter(pk__in=ids).values_list("pk", "content"))
    return sample_of([contents.get(pk, "") for pk in ids])
