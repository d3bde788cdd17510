"""Finding the notes that a table's rows were imported as before."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from flashcards.exchange.cleaning import deck_name
from flashcards.exchange.tables.entries import Entry
from flashcards.models import FIELD_SEPARATOR, Learner
from flashcards.models.library import name_key
from flashcards.transfer.names import tidy_name


class Match(NamedTuple):
    guid: str
    note_type_id: int
    content: str
    deck_id: int | None
    """None for a note in the bin."""


def match_rows(
    learner: Learner, entries: list[Entry], deck: str, *, deck_is_a_guess: bool, by_front: bool
) -> tuple[dict[int, Match], str]:
    """Matches by the row's index, and the deck for rows that name none.

    A row is matched by its guid, else by all of its text, else by its front within its deck only:
    "bank" in another language's deck is another note.
    """
    homes = dict(learner.cards.values_list("note", "deck"))
    rows = learner.all_notes.order_by("pk").values_list("pk", "guid", "note_type", "content")
    free = {guid: Match(guid, kind, text, homes.get(pk)) for pk, guid, kind, text in rows}
    if not free:
        return {}, deck
    matches = {i: free.pop(entry.guid) for i, entry in enumerate(entries) if entry.guid in free}
    own_guids = {e.guid: i for i, e in reversed(list(enumerate(entries))) if e.guid}

    def pair_up(of_note: Callable[[Match], Hashable], of_row: Callable[[Entry], Hashable]) -> None:
        waiting: dict[Hashable, deque[str]] = defaultdict(deque)
        for note in free.values():
            if note.deck_id:
                waiting[of_note(note)].append(note.guid)
        for index, entry in enumerate(entries):
            has_own_guid = own_guids.get(entry.guid) == index
            if index not in matches and not has_own_guid and (guids := waiting.get(of_row(entry))):
                matches[index] = free.pop(guids.popleft())

    pair_up(
        lambda note: note.content.rstrip(FIELD_SEPARATOR),
        lambda entry: FIELD_SEPARATOR.join(entry.fields).rstrip(FIELD_SEPARATOR),
    )
    if deck_is_a_guess and matches:
        # The same list again, though the file or the deck has been renamed.
        ((home, count),) = Counter(note.deck_id for note in matches.values()).most_common(1)
        if home and count > len(entries) / 2:
            deck = learner.decks.get(pk=home).name
    if by_front:
        ids = dict(learner.decks.values_list("key", "pk"))
        names = {entry.deck or deck for entry in entries}
        deck_ids = {name: ids.get(name_key(tidy_name(deck_name(name)))) for name in names}
        pair_up(
            lambda note: (note.deck_id, note.content.partition(FIELD_SEPARATOR)[0]),
            lambda entry: (deck_ids[entry.deck or deck], entry.fields[0]),
        )
    return matches, deck
