import hashlib
import json
from collections import Counter

import pytest
from django.core.files.storage import default_storage

from flashcards.models import Card, Phase, Review
from flashcards.rendering import plain_text, render_card
from flashcards.study.log import rebuild_cards
from flashcards.transfer.report import NOTES_UNCHANGED
from flashcards.transfer.row_types import UNKNOWN_TYPE

PACKAGES = [
    *("system-design.apkg", "prettify.apkg", "latex-history.apkg", "stock-types.apkg"),
    *("gcse-chemistry.apkg", "math.apkg", "media-history.apkg", "made-sampler.apkg"),
    "collection.colpkg",
]
TABLES = ["quizlet-sauna.txt", "arabic.csv", "jlpt-n5.csv", "math-notes.txt"]


@pytest.fixture
def expected(decks):
    return json.loads((decks / "expected.json").read_text())


def summary(learner):
    history = learner.log.exclude(kind=Review.Kind.IMPORTED)
    return {
        "notes": learner.notes.count(),
        "cards": learner.cards.count(),
        "reviews": history.count(),
        "reviews_without_card": history.filter(card=None).count(),
        "decks": Counter(learner.cards.values_list("deck__name", flat=True)),
        "tags": sorted(learner.tags.values_list("name", flat=True)),
        "notetypes": Counter(learner.notes.values_list("note_type__name", flat=True)),
        "card_types": Counter(Phase(card.phase).name.lower() for card in learner.cards),
        "suspended": learner.cards.filter(suspended=True).count(),
        "media": {
            file.name: hashlib.sha1(default_storage.open(file.storage_path).read()).hexdigest()
            for file in learner.media
        },
    }


@pytest.mark.parametrize("name", PACKAGES + TABLES)
def test_a_file_gives_what_anki_finds_and_a_second_time_nothing(
    learner, bring, decks, expected, name
):
    bring(decks / name)
    first = summary(learner)
    wanted = {key: value for key, value in expected[name].items() if key in first}

    again = bring(decks / name)

    assert {key: first[key] for key in wanted} == wanted
    assert again[NOTES_UNCHANGED] == first["notes"]
    assert summary(learner) == first


@pytest.mark.parametrize(
    "name", ["latex-history.apkg", "made-sampler.apkg", "collection.colpkg", "mnemosyne.db"]
)
def test_imported_cards_are_what_their_log_says(learner, bring, decks, name):
    bring(decks / name)
    columns = ["phase", "due_ms", "pinned", "introduced_ms", "reps", "lapses", "last_review_ms"]
    imported = list(learner.cards.order_by("pk").values(*columns))

    rebuild_cards(learner=learner, card_ids=learner.cards.values_list("pk", flat=True))

    assert list(learner.cards.order_by("pk").values(*columns)) == imported
    assert not learner.cards.exclude(phase=Phase.NEW).filter(strength=None).exists()


def test_mnemosyne_comes_with_its_history(learner, bring, decks, expected):
    wanted = expected["mnemosyne.db"]

    bring(decks / "mnemosyne.db")

    found = summary(learner)
    assert found["reviews"] == wanted["in_file"]["reviews"]
    for key in ("notes", "cards", "decks", "tags", "card_types"):
        assert found[key] == wanted[key]
    for sample in wanted["samples"]:
        card = Card.objects.get(note__sort_text=sample["first_field"], ordinal=sample["ord"])
        shown = render_card(card.note.note_type, card.note.fields, card.ordinal)
        sides = [plain_text(shown.question.html), plain_text(shown.answer.html)]
        assert sides == [sample["question"], sample["answer"]]


def test_the_real_note_types_replace_those_that_stood_in(learner, bring, decks):
    report = bring(decks / "math-notes.txt")

    bring(decks / "math.apkg")

    assert report[UNKNOWN_TYPE] == 2
    assert learner.cards.count() == 385
    assert not learner.notes.filter(note_type__source_id=None).exists()
