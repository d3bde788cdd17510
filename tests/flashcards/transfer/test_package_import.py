import gc
import hashlib
from datetime import date
from uuid import uuid4

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from benchmarks import collection
from flashcards import jobs
from flashcards.days import DAY_MS
from flashcards.exchange import inserts
from flashcards.library.bin import bin_deck
from flashcards.library.decks import ensure_deck
from flashcards.models import Card, Deck, MediaFile, Note, OpenBatch, Phase, Review
from flashcards.study.answering import answer_card
from flashcards.study.log import rebuild_cards, set_due_days
from flashcards.transfer import batch, history, notes
from flashcards.transfer import report as labels
from flashcards.transfer.imports import import_now
from tests.factories import make_cards
from tests.packages import CREATED, card, model, note

DOG, CAT = note(1, "perro", "dog", tags=" animal "), note(2, "gato", "cat")
STUDIED = card(1, type=2, queue=2, due=40, ivl=30, reps=2)
ANSWER = {"id": CREATED * 1000, "cid": 1}


def contents(learner):
    return [one.fields for one in learner.notes.order_by("pk")]


def test_cards_keep_their_due_dates_and_order(learner, bring, package):
    learner.time_zone = "Pacific/Auckland"
    learner.save()

    bring(package([DOG, CAT, note(3, "a", "b")], [STUDIED, card(2, due=9), card(3, due=4)]))

    studied = learner.cards.get(phase=Phase.REVIEW)
    assert date.fromordinal(learner.calendar.day_of(studied.due_ms)) == date(2023, 12, 25)
    assert studied.strength == pytest.approx(30, rel=0.5)
    waiting = learner.cards.filter(phase=Phase.NEW).order_by("position")
    assert [one.note.sort_text for one in waiting] == ["a", "gato"]


def test_progress_can_be_left_behind(learner, bring, package):
    bring(package([DOG], [STUDIED], [ANSWER]), progress=False)

    assert learner.cards.get().phase == Phase.NEW
    assert not learner.log.exists()


def test_history_proposes_a_newcomers_minutes(learner, bring, package):
    learner.welcomed = False
    learner.save()
    answers = [
        {"id": CREATED * 1000 + day * DAY_MS + n, "cid": 1, "time": 60_000}
        for day in (0, 1, 5)
        for n in range(25)
    ]

    bring(package([DOG], [STUDIED], answers))

    assert learner.minutes_per_day == 25


def test_a_chosen_retention_becomes_a_higher_recall_target(learner, bring, package):
    bring(package([DOG], dconf={"1": {"desiredRetention": 0.85}}))

    assert 0.87 < learner.cards.get().deck.recall_target < 0.95


def test_a_newer_version_updates_notes_and_keeps_progress(learner, bring, package):
    bring(package([DOG], [STUDIED], [ANSWER]))
    learner.decks.filter(name="Spanish::Words").update(name="Spanish::Mine", key="spanish::mine")
    before = learner.cards.values().get()

    report = bring(package([note(1, "el perro", "dog", mod=2000, tags="noun"), CAT]))

    assert (report[labels.NOTES_UPDATED], report[labels.NOTES_ADDED]) == (1, 1)
    assert contents(learner) == [["el perro", "dog"], ["gato", "cat"]]
    assert learner.notes.get(guid="guid1").tag_names == ["animal", "noun"]
    assert learner.cards.values().get(pk=before["id"]) == before
    assert {one.deck.name for one in learner.cards} == {"Spanish::Mine"}


def test_a_learners_later_edit_is_kept_and_reported(learner, bring, package):
    bring(package([DOG]))
    learner.notes.update(content="perro\x1fhound", modified_ms=9_000_000)

    report = bring(package([note(1, "el perro", "dog", mod=2000)]))

    assert contents(learner) == [["perro", "hound"]]
    assert report[notes.KEPT_YOURS] == 1


def test_new_fields_and_templates_join_the_learners_own(learner, bring, package):
    bring(
        package(
            [note(1, "perro", "dog", "mine"), note(2, "gato", "cat", "")],
            [STUDIED, card(2)],
            models={"10": model(("Front", "Back", "Mine"))},
        )
    )
    newer = model(("Sound", "Front", "Back"), ("Listen", "Forward"), mod=2000)

    bring(
        package(
            [note(1, "woof", "perro", "dog", mod=2000)],
            [card(1), card(5, nid=1, ord=1)],
            models={"10": newer},
        )
    )

    note_type = learner.note_types.get()
    assert note_type.field_names == ["Front", "Back", "Mine", "Sound"]
    assert contents(learner) == [["perro", "dog", "mine", "woof"], ["gato", "cat", "", ""]]
    cards = learner.cards.filter(note__guid="guid1")
    phases = {note_type.templates[one.ordinal]["name"]: one.phase for one in cards}
    assert phases == {"Forward": Phase.REVIEW, "Listen": Phase.NEW}


def test_an_unrelated_deck_with_the_same_ids_changes_nothing_here(learner, bring, package):
    first, second = note(1, '<img src="a.png">', ""), note(1, '<img src="a.png">', "", guid="other")
    bring(package([first], media={"a.png": b"one"}))

    bring(package([second], media={"a.png": b"two"}, models={"10": model(css="b {}", mod=2000)}))

    shown = [
        (one.note_type.css, default_storage.open(file.storage_path).read())
        for one in learner.notes.order_by("pk")
        for file in learner.media
        if f'"{file.name}"' in one.content
    ]
    assert shown == [(".card {}", b"one"), ("b {}", b"two")]


def test_later_study_in_anki_is_merged_unless_cairn_has_later_still(learner, bring, package):
    bring(package([DOG, CAT], [STUDIED, card(2)], [ANSWER]))
    here = learner.cards.get(note__guid="guid2")
    set_due_days(learner=learner, days={here.pk: 800_000}, now=timezone.now())
    later = [{"id": ANSWER["id"] + DAY_MS + cid, "cid": cid} for cid in (1, 2)]
    cards = [card(key, type=2, queue=2, due=41, ivl=40, reps=3) for key in (1, 2)]

    report = bring(package([DOG, CAT], cards, [ANSWER, *later]))

    assert (report[labels.REVIEWS_ADDED], report[labels.CARDS_UPDATED]) == (2, 1)
    days = [learner.calendar.day_of(one.due_ms) for one in learner.cards.order_by("pk")]
    assert days == [date(2023, 12, 26).toordinal(), 800_000]


def test_a_deck_in_the_bin_comes_back(learner, bring, package):
    bring(package([DOG], [STUDIED]))
    bin_deck(learner=learner, deck=learner.decks.get(name="Spanish"), now=timezone.now())

    bring(package([DOG]))

    assert learner.cards.get().phase == Phase.REVIEW
    assert learner.decks.count() == 2


def test_a_note_without_cards_gets_one(learner, bring, package):
    bring(package([DOG, CAT], [card(1)]))

    assert learner.cards.get(note__guid="guid2").deck.name == "Default"


def test_nothing_shows_until_the_end(learner, package):
    seen = []

    def look(share, message):
        learner.refresh_from_db()
        seen.append((share, learner.cards.count() + learner.decks.count() + learner.log.count()))

    import_now(learner=learner, path=package([DOG], [STUDIED], [ANSWER]), progress=look)

    assert seen == sorted(seen)
    assert {count for _, count in seen} == {0}
    assert learner.cards.count() == 1


@pytest.mark.parametrize("damage", ["cut", "media", "nesting"])
def test_a_bad_file_gets_a_clear_error_and_changes_nothing(learner, package, damage):
    name = "::".join("a" * (30 if damage == "nesting" else 1))
    media = {"a.png": f"first of {damage}".encode(), "b.png": b"second"}
    path = package([DOG], media=media, decks={"20": {"name": name}})
    data = path.read_bytes()
    if damage == "cut":
        path.write_bytes(data[:-200])
    elif damage == "media":
        end = data.index(b"PK\x01\x02")
        path.write_bytes(data[: end - 4] + b"XXXX" + data[end:])

    with pytest.raises(CommandError, match=r"damaged|at most 20 levels"):
        call_command("import", path, "--user", "owner")

    for table in (Note, Card, Deck, MediaFile, OpenBatch):
        assert not table.objects.exists()
    sha1 = hashlib.sha1(media["a.png"]).hexdigest()
    assert not default_storage.exists(MediaFile(owner=learner, sha1=sha1).storage_path)


@pytest.mark.parametrize("then", ["another import", "the chore"])
def test_what_a_crash_left_is_swept(learner, bring, package, monkeypatch, then):
    def die(share, message):
        if message == "Finishing":
            raise KeyboardInterrupt

    with monkeypatch.context() as killed:
        killed.setattr(batch, "sweep", lambda mark: None)
        with pytest.raises(KeyboardInterrupt):
            import_now(learner=learner, path=package([DOG], [STUDIED], [ANSWER]), progress=die)
        gc.collect()
    assert Review.objects.exists()
    ensure_deck(learner=learner, name="Spanish")

    if then == "the chore":
        jobs.run(jobs.enqueue("sweep_imports", None).pk)
    else:
        bring(package([CAT], decks={"20": {"name": "Spanish"}}))

    assert not Review.objects.exists()
    assert not Note.objects.filter(guid="guid1").exists()
    assert [deck.name for deck in Deck.objects.all()] == ["Spanish"]


def test_an_import_makes_way_for_someone_who_is_studying(
    learner, stranger, bring, package, monkeypatch
):
    pauses = []
    monkeypatch.setattr(batch.time, "sleep", pauses.append)
    monkeypatch.setattr(inserts, "VALUES_PER_STATEMENT", 10)
    words = [note(key, f"word {key}", "") for key in range(1, 9)]
    (theirs,) = make_cards(stranger, 1)
    answer_card(learner=stranger, card_id=theirs.pk, answer_id=uuid4(), grade=3, now=timezone.now())

    bring(package(words))

    assert bool(pauses) == (connection.vendor == "sqlite")
    assert {one.source_id: one.note.sort_text for one in learner.cards} == {
        key: f"word {key}" for key in range(1, 9)
    }


def test_history_and_cards_beyond_one_step_stay_together(learner, bring, tmp_path, monkeypatch):
    monkeypatch.setattr(notes, "NOTES_PER_STEP", 7)
    monkeypatch.setattr("flashcards.transfer.cards.CARDS_PER_STEP", 7)
    monkeypatch.setattr(history, "ENTRIES_PER_STEP", 70)
    bring(collection.write_package(tmp_path / "a.apkg", notes=40, reviews=300))
    imported = list(
        learner.cards.order_by("pk").values("reps", "due_ms", "introduced_ms", "strength")
    )

    rebuild_cards(learner=learner, card_ids=learner.cards.values_list("pk", flat=True))

    rebuilt = learner.cards.order_by("pk").values("reps", "due_ms", "introduced_ms", "strength")
    assert [pytest.approx(row, abs=1e-3) for row in rebuilt] == imported
    assert (
        learner.reviews.filter(kind=Review.Kind.ANSWER).count()
        == sum(row["reps"] for row in imported)
        == 300
    )
