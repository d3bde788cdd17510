"""Suggesting tags for the note in the editor, and hearing that one does not suit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from flashcards.days import to_ms
from flashcards.library.decks import tidy_name
from flashcards.library.tags import tags_in_use
from flashcards.models import Deck, Learner
from flashcards.models.library import name_key
from flashcards.sharing.shared_tags import shared_tags
from recommender.meanings import meaning_of
from recommender.models.tags import DeckTag, TagDismissal
from recommender.tags.core.activation import Activation
from recommender.tags.core.inventing import next_in_series
from recommender.tags.core.posts import Draft
from recommender.tags.core.suggesting import CHIPS, Dismissal, Kind, Suggestion, suggest
from recommender.tags.notes import HOUSEKEEPING
from recommender.tags.recall import memory_of

_DISMISSALS_HEEDED = 200
_DISMISSAL_TEXT = 400


@dataclass(frozen=True)
class Writing:
    """A note as it stands in the editor. The note and the deck are the learner's own."""

    text: str
    tags: Sequence[str] = ()
    note_id: int | None = None
    deck: Deck | None = None


def suggest_tags(
    *,
    learner: Learner,
    writing: Writing,
    typed: str = "",
    without: Sequence[str] = (),
    count: int = CHIPS,
    now: datetime,
) -> list[Suggestion]:
    """With `typed`, completions of it. Whatever was dismissed can still be typed and completed."""
    note_id, deck = writing.note_id, writing.deck
    draft = Draft(
        text=writing.text,
        seconds=now.timestamp(),
        key=note_id or -1,
        deck=deck.pk if deck else -1,
        vector=meaning_of(writing.text),
        shared=shared_tags(learner=learner, note_id=note_id) if note_id else {},
    )
    dismissed = [*without, *HOUSEKEEPING]
    if note_id:
        dismissed += learner.tag_dismissals.filter(note=note_id).values_list("name", flat=True)
    # Five people agree on a shared tag, which says more than the ranker's public sets can teach.
    favoured = [*inherited_tags(learner, deck), *draft.shared]
    dismissals = recent_dismissals(learner)
    with memory_of(learner) as memory:
        chosen = [memory.history.spelling(name) for name in writing.tags]
        # A new note starts with the last one's tags. What follows "unit-4" takes its place.
        earlier = {} if note_id else {new: old for old in chosen for new in next_in_series(old)}
        draft = replace(draft, tags=[name for name in chosen if name not in earlier.values()])
        found = suggest(
            Activation(memory.history, draft),
            memory.ranker,
            count,
            typed=typed,
            timeless=not typed and memory.history.ends_in_bulk_elsewhere(draft.deck),
            dismissals=dismissals,
            favoured=favoured,
            without=chosen if typed else [*chosen, *dismissed],
        )
    if not typed:
        return [replace(each, replaces=earlier.get(each.name)) for each in found]
    if len(found) < count:
        # The history leaves out Anki's marks and, just after a large change, the older tags.
        shown = {name_key(name) for name in [*chosen, *(each.name for each in found)]}
        others = tags_in_use(learner, typed).exclude(key__in=shown)[: count - len(found)]
        found += [Suggestion(tag.name, Kind.KNOWN, 0.0) for tag in others]
    return found


def dismiss_tag(*, learner: Learner, writing: Writing, name: str, kind: str, now: datetime) -> None:
    dismissal(learner, writing, tidy_name(name), kind, now).save()


def dismissal(
    learner: Learner, writing: Writing, name: str, kind: str, now: datetime
) -> TagDismissal:
    text = writing.text[:_DISMISSAL_TEXT]
    return TagDismissal(
        owner=learner, name=name, kind=kind, note_id=writing.note_id, text=text, made_ms=to_ms(now)
    )


def recent_dismissals(learner: Learner) -> list[Dismissal]:
    rows = learner.tag_dismissals.order_by("-pk").values_list("name", "kind", "text", "made_ms")
    recent = rows[:_DISMISSALS_HEEDED]
    return [Dismissal(name, kind, text, ms / 1000) for name, kind, text, ms in recent]


def inherited_tags(learner: Learner, deck: Deck | None) -> list[str]:
    """The deck's own tags, and those of the decks above it."""
    if deck is None:
        return []
    above = learner.decks.filter(key__in=deck.lineage_keys)
    tags = DeckTag.objects.filter(deck__in=above, wanted=True)
    return list(tags.values_list("name", flat=True))
