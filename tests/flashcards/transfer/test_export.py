import csv
import hashlib
import zipfile
from pathlib import Path
from uuid import uuid4

import pytest
from django.utils import timezone

from benchmarks.harness import import_into_anki
from flashcards.study.answering import answer_card
from flashcards.transfer.report import NOTES_UNCHANGED
from tests.anki_library import old_collection
from tests.factories import make_note
from tests.packages import card, note


@pytest.fixture
def in_anki(tmp_path):
    """What the official library holds after importing a package."""

    def load(package):
        folder = tmp_path / uuid4().hex
        folder.mkdir()
        anki = old_collection(folder / "collection.anki2")
        import_into_anki(anki, package)
        notes = [anki.get_note(key) for key in anki.find_notes("")]
        for home in anki.decks.all():
            if home["dyn"]:
                anki.sched.empty_filtered_deck(home["id"])
        found = {
            "notes": {n.guid: (n.id, n.fields, sorted(n.tags)) for n in notes},
            "cards": {
                (n.guid, c.ord): (
                    *(
                        c.id,
                        anki.decks.name(c.did),
                        c.type,
                        c.queue,
                        c.due,
                        c.ivl,
                        c.factor,
                        c.reps,
                    ),
                    *(c.lapses, c.flags, c.memory_state, c.question(), c.answer()),
                )
                for n in notes
                for c in n.cards()
            },
            "reviews": anki.db.all(
                "SELECT id, cid, ease, ivl, lastIvl, factor, time, type FROM revlog ORDER BY id"
            ),
            "media": {
                file.name: hashlib.sha1(file.read_bytes()).hexdigest()
                for file in Path(anki.media.dir()).iterdir()
            },
        }
        anki.close()
        return found

    return load


@pytest.mark.parametrize(
    "name",
    [
        "made-sampler.apkg",
        "stock-types.apkg",
        "media-history.apkg",
        "latex-history.apkg",
        "prettify.apkg",
    ],
)
def test_anki_finds_in_an_export_what_went_in(bring, decks, export, in_anki, name):
    bring(decks / name)

    assert in_anki(export("apkg")) == in_anki(decks / name)


def test_anki_takes_cards_made_and_studied_here(learner, export, in_anki):
    made = make_note(learner, "{{c1::uno}} {{c2::dos}}", "", stock="cloze", deck="A::B", tags=["t"])
    for grade in (1, 4):
        first = made.cards.get(ordinal=0)
        answer_card(
            learner=learner, card_id=first.pk, answer_id=uuid4(), grade=grade, now=timezone.now()
        )

    found = in_anki(export("apkg"))

    assert found["notes"][made.guid][1:] == (made.fields, ["t"])
    assert [state[1:4] for state in found["cards"].values()] == [("A::B", 2, 2), ("A::B", 0, 0)]
    assert [(row[2], row[3] > 0) for row in found["reviews"]] == [(1, False), (4, True)]


def test_one_deck_goes_with_only_its_media_and_no_progress(bring, package, export, in_anki):
    notes = [note(1, '<img src="a.png">', ""), note(2, '<img src="b.png">', "")]
    cards = [card(1, type=2, queue=2), card(2, did=21)]
    names = {"20": {"name": "A::In"}, "21": {"name": "B"}}
    bring(package(notes, cards, [{"id": 5, "cid": 1}], {"a.png": b"a", "b.png": b"b"}, decks=names))

    path = export("apkg", "--deck", "a", "--no-progress")

    found = in_anki(path)
    assert [state[1:3] for state in found["cards"].values()] == [("A::In", 0)]
    assert found["reviews"] == []
    assert zipfile.ZipFile(path).read("media") == b'{"0":"a.png"}'


@pytest.mark.parametrize("extension", ["apkg", "csv"])
def test_an_export_adds_nothing_to_the_collection_it_came_from(bring, decks, export, extension):
    bring(decks / "made-sampler.apkg")

    report = bring(export(extension))

    assert {label: count for label, count in report.items() if "titles" not in label} == {
        NOTES_UNCHANGED: 14
    }


def test_csv_holds_no_formula_and_reads_back_exactly(learner, stranger, bring, export):
    made = make_note(learner, "=1+1", "-ing,\n<b>@</b>", deck="+Deck", tags=["@home"])

    path = export("csv")
    bring(path, into=stranger)

    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    copy = stranger.cards.get()
    assert (copy.note.guid, copy.note.fields) == (made.guid, made.fields)
    assert (copy.deck.name, copy.note.tag_names) == ("+Deck", ["@home"])
