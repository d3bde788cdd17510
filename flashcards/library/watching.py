"""How other apps follow a learner's notes, and offer things that connect them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from django.dispatch import Signal

from flashcards.models import Learner

# Both are sent with `learner`, inside the transaction of the change, so a receiver should do no
# more than write a row or enqueue a job. The first also has `note_ids`.
notes_changed = Signal()
connections_changed = Signal()
# Sent with `learner` and `decks`, inside the transaction that puts those in the bin.
decks_binned = Signal()


def announce_notes(learner: Learner, note_ids: Collection[int] | None = None) -> None:
    """These notes came, went, or changed in text, tags or decks. None stands for any of them."""
    if note_ids is None or note_ids:
        notes_changed.send(Learner, learner=learner, note_ids=note_ids)


@dataclass(frozen=True)
class Connection:
    """An event or a person that some of a learner's notes have in common."""

    kind: Literal["event", "person"]
    # The same from one call to the next.
    key: str
    label: str
    note_ids: Collection[int]


type Provider = Callable[[Learner], Iterable[Connection]]
_providers: list[Provider] = []


def offers_connections(provider: Provider) -> Provider:
    """The worker calls it. Send `connections_changed` when its answer is no longer the same."""
    _providers.append(provider)
    return provider


def connections_of(learner: Learner) -> list[Connection]:
    return [connection for provider in _providers for connection in provider(learner)]
