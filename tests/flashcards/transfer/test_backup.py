import json
import zipfile
from datetime import date
from uuid import uuid4

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.utils import timezone

from flashcards.library.bin import bin_notes
from flashcards.models import Exam, Job, Learner, Note
from flashcards.study.answering import answer_card
from flashcards.study.log import undo_entries
from flashcards.transfer import sections
from flashcards.transfer.imports import import_now
from flashcards.transfer.report import NOTES_UNCHANGED
from tests.factories import make_note


def answer(learner, card):
    answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=3, now=timezone.now())


@pytest.fixture
def lived_in(learner, bring, decks):
    bring(decks / "made-sampler.apkg")
    bring(decks / "collection.colpkg")
    card = make_note(learner).cards.get()
    answer(learner, card)
    answer(learner, card)
    undo_entries(learner=learner, entry_ids=[card.log.latest("pk").pk], now=timezone.now())
    bin_notes(learner=learner, note_ids=[make_note(learner, "Gone").pk], now=timezone.now())
    Exam.objects.create(owner=learner, title="Finals", date=date(2040, 6, 1), deck=card.deck)
    learner.minutes_per_day, learner.time_zone = 42, "Asia/Tokyo"
    learner.save(update_fields=["minutes_per_day", "time_zone"])


def everything(learner):
    """Every row, with each link given as its target's place in its table."""
    learner.refresh_from_db()
    order = {"flashcards.mediafile": "name"}
    rows = {
        s.model: list(s.rows_of(learner).order_by(order.get(s.label, "pk")))
        for s in sections.included
    }
    places = {model: {row.pk: n for n, row in enumerate(found)} for model, found in rows.items()}

    def value(row, field):
        stored = getattr(row, field.attname)
        return places[field.related_model].get(stored) if field.is_relation else stored

    return {
        s.label: [[value(row, field) for field in s.fields] for row in rows[s.model]]
        for s in sections.included
    } | {
        "bytes": {f.name: default_storage.open(f.storage_path).read() for f in learner.media},
        "settings": (learner.minutes_per_day, learner.time_zone),
    }


def test_every_table_that_a_learner_owns_is_in_the_backup_or_says_why_not():
    owned = {Learner}
    for _depth in range(5):
        owned |= {
            model
            for model in apps.get_models(include_auto_created=True)
            if any(field.related_model in owned for field in model._meta.concrete_fields)
        }

    declared = {section.model for section in sections.included} | sections.left_out.keys()

    assert owned - declared == {Learner}


@pytest.mark.usefixtures("lived_in")
def test_a_backup_restores_whole_and_only_once(learner, stranger, bring, export):
    path = export("zip")

    bring(path, into=stranger)
    again = bring(path, into=stranger)

    assert everything(stranger) == everything(learner)
    assert again == {NOTES_UNCHANGED: 22}


def test_a_backup_merges_into_a_collection_in_use(learner, stranger, bring, export):
    card = make_note(learner, "Shared").cards.get()
    bring(export("zip"), into=stranger)
    make_note(stranger, "Mine")
    answer(learner, card)

    bring(export("zip"), into=stranger)

    reps = {one.note.sort_text: one.reps for one in stranger.cards}
    assert reps == {"Shared": 1, "Mine": 0}


@pytest.fixture
def edited(learner, export, tmp_path):
    def edit(table, column, value):
        make_note(learner)
        path = tmp_path / "edited.zip"
        with zipfile.ZipFile(export("zip")) as old, zipfile.ZipFile(path, "w") as new:
            for name in old.namelist():
                page = json.loads(old.read(name))
                if name == table:
                    (page if column in page else page["settings"])[column] = value
                elif f".{table}/" in name:
                    page["rows"][0][page["columns"].index(column)] = value
                new.writestr(name, json.dumps(page))
        return path

    return edit


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("cairn.json", "format", 2), "newer Cairn"),
        (("cairn.json", "time_zone", "Mars"), "damaged"),
        (("card", "phase", 9), "damaged"),
        (("card", "due_ms", "soon"), "damaged"),
        (("note", "content", None), "damaged"),
        (("notetype", "templates", [1]), "damaged"),
    ],
)
def test_a_backup_that_cannot_be_trusted_changes_nothing(stranger, edited, edit, message):
    job = import_now(learner=stranger, path=edited(*edit))

    assert job.state == Job.State.FAILED
    assert message in job.message
    assert not stranger.all_notes.exists()


def test_a_backup_cannot_point_at_another_learners_rows(site_admin, stranger, bring, edited):
    theirs = make_note(site_admin)

    bring(edited("card", "note", theirs.pk), into=stranger)

    assert Note.objects.get(pk=theirs.pk).cards.count() == 1
