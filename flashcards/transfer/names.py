"""The decks and tags that an import needs, found by name or made hidden."""

from collections.abc import Iterable
from functools import partial

from flashcards.bulk import chunks
from flashcards.exchange import limits
from flashcards.exchange.cleaning import clean_text
from flashcards.exchange.records import DeckRecord
from flashcards.leitner import target_for
from flashcards.library.decks import ensure_deck, name_levels
from flashcards.models import LEVEL_SEPARATOR, Deck, Tag
from flashcards.models.library import name_key
from flashcards.study.memories import mind_of
from flashcards.transfer.batch import HiddenBatch

ANKI_DEFAULT_PASS_RATE = 0.9
LOWEST_TARGET, HIGHEST_TARGET = 0.8, 0.99


def tidy_name(name: str) -> str:
    return LEVEL_SEPARATOR.join(name_levels(name))


def import_decks(batch: HiddenBatch, records: list[DeckRecord]) -> dict[int, int]:
    """Each record's deck. One that the learner has already keeps its settings."""
    learner = batch.learner
    names = dict(learner.all_decks.values_list("key", "name"))
    binned = set(learner.all_decks.exclude(deletion=None).values_list("key", flat=True))
    keys = {record.id: name_key(tidy_name(record.name)) for record in records}
    described = {keys[record.id]: record for record in records}
    targets = _recall_targets(batch, records)

    made = []
    for record in records:
        above: list[str] = []
        for level in name_levels(record.name):
            name = LEVEL_SEPARATOR.join([*above, level])
            key = name_key(name)
            if key not in names:
                names[key] = name
                own = described.get(key, DeckRecord(0, name))
                deck = Deck(name=name, key=key, description=own.description, **batch.hidden)
                deck.options, deck.recall_target = own.options, targets.get(own.pass_rate)
                made.append(deck)
            elif key in binned:
                binned.remove(key)
                batch.at_publication(partial(ensure_deck, learner=learner, name=name))
            above = [names[key]]
    with batch.writing():
        Deck.objects.bulk_create(made, batch_size=500, ignore_conflicts=True)
    ids = dict(learner.all_decks.values_list("key", "pk"))
    return {record_id: ids[key] for record_id, key in keys.items()}


def _recall_targets(batch: HiddenBatch, records: list[DeckRecord]) -> dict[float | None, float]:
    """Where Anki's default was left alone, decks follow the learner's own target."""
    pass_rates = {record.pass_rate for record in records if record.pass_rate}
    if pass_rates <= {ANKI_DEFAULT_PASS_RATE}:
        return {}
    model = mind_of(batch.learner).model
    return {
        rate: min(max(round(target_for(model, rate), 2), LOWEST_TARGET), HIGHEST_TARGET)
        for rate in pass_rates
    }


def import_tags(batch: HiddenBatch, tag_lists: Iterable[str]) -> dict[str, set[int]]:
    """The tags in each space-separated list."""
    words = {text: text.split() for text in dict.fromkeys(tag_lists)}
    spellings = dict.fromkeys(word for listed in words.values() for word in listed)
    limits.check_count(len(spellings), limits.NOTES, limits.WHAT_TAGS)
    names = {w: tidy_name(w) for w in spellings if clean_text(w).replace(LEVEL_SEPARATOR, "")}
    if not names:
        return {text: set() for text in words}
    known = set(batch.learner.all_tags.values_list("key", flat=True))
    missing: dict[str, str] = {}
    for name in names.values():
        if name_key(name) not in known:
            missing.setdefault(name_key(name), name)
    for part in chunks(missing.items()):
        batch.insert(Tag, ["key", "name"], part, fixed=batch.hidden)
    by_key = dict(batch.learner.all_tags.values_list("key", "pk"))
    ids = {word: by_key[name_key(name)] for word, name in names.items()}
    return {text: {ids[word] for word in listed if word in ids} for text, listed in words.items()}
