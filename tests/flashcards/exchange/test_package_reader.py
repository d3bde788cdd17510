import zipfile
from compression import zstd
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from flashcards.exchange import limits, repair
from flashcards.exchange.anki import reader
from flashcards.exchange.problems import UnreadableFile
from flashcards.exchange.records import Event, Phase
from tests.packages import CREATED, CREATED_DAY, card, model, note, write_package

DOG = note(1, "perro", "dog")


@pytest.fixture
def read(tmp_path):
    def read(*args, **kwargs):
        with reader.open_package(write_package(tmp_path / "a.apkg", *args, **kwargs)) as found:
            return found

    return read


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"due": 7}, {"phase": Phase.NEW, "position": 7, "due_ms": None, "due_day": None}),
        ({"type": 2, "queue": 2, "due": 30}, {"due_day": CREATED_DAY + 30, "due_ms": None}),
        ({"type": 1, "queue": 1, "due": CREATED}, {"due_ms": CREATED * 1000, "due_day": None}),
        ({"type": 1, "queue": -1, "due": CREATED}, {"due_ms": CREATED * 1000, "suspended": True}),
        ({"type": 3, "queue": -2, "due": 4}, {"due_day": CREATED_DAY + 4, "buried": True}),
        ({"type": 2, "queue": 1, "due": CREATED}, {"phase": Phase.RELEARNING}),
        (
            {"type": 2, "did": 99, "odid": 20, "due": -100_000, "odue": 6},
            {"deck_id": 20, "due_day": CREATED_DAY + 6},
        ),
        (
            {"type": 2, "did": 99, "odid": 20, "due": -100_000, "odue": 0},
            {"deck_id": 20, "due_day": CREATED_DAY},
        ),
        ({"flags": 0b1011, "due": "12", "ivl": None}, {"flag": 3, "position": 12}),
    ],
)
def test_due_values_are_read_in_each_of_their_units(read, row, expected):
    (found,) = read([DOG], [card(1, **row)]).cards

    assert {name: getattr(found, name) for name in expected} == expected


def test_days_count_from_the_date_where_the_owner_lived(read):
    tokyo = {"crt": CREATED - 9 * 3600}
    cards = [card(1, type=2, due=0)]

    stated = read([DOG], cards, conf={"creationOffset": -540}, **tokyo)
    unstated = read([DOG], cards, conf={}, **tokyo)

    assert stated.cards[0].due_day == unstated.cards[0].due_day == CREATED_DAY


def test_history_tells_answers_from_other_entries(read):
    rows = [
        {"ease": 2},
        {"ease": 0, "type": 4, "factor": 0},
        {"ease": 0, "type": 4},
        {"ease": 3, "type": 3, "factor": 0},
        {"ease": 3, "type": 3},
    ]

    events = read([DOG], reviews=rows).reviews["event"].tolist()

    assert events == [Event.ANSWER, Event.RESET, Event.RESCHEDULE, Event.PRACTICE, Event.ANSWER]


def test_three_button_learning_grades_are_shifted(read):
    rows = [{"ease": ease, "type": kind} for kind in (0, 1) for ease in (1, 2, 3)]

    assert read([DOG], reviews=rows, conf={}).reviews["grade"].tolist() == [1, 3, 4, 1, 2, 3]


def test_odd_json_types_are_understood(read):
    odd = model(id="10", type="1", sortf=None, css=None, mod="x", name="Half \ud83d emoji\0")

    (note_type,) = read([DOG], models={"10": odd, "11": None}).note_types

    assert (note_type.id, note_type.kind, note_type.name) == (10, "cloze", "Half  emoji")


def test_loose_ends_are_mended_and_reported(read):
    notes = [
        note(1, "one"),
        note(2, "two", "2", "surplus"),
        note(3, "three", "3", guid="guid1"),
        note(4, "four", "4", "iv", mid=77),
        note(5, "five", "5"),
    ]
    cards = [card(1, did=404), card(2), card(3), card(4), card(5), card(6), card(7, nid=2)]
    damage = "UPDATE notes SET flds = CAST(x'66ff00651f35' AS TEXT) WHERE id = 5"

    found = read(notes, cards, media={"../up.png": b"x", "gone.png": None}, sql=damage)

    assert [one.fields.split("\x1f") for one in found.notes] == [
        ["one", ""],
        ["two", "2<br>surplus"],
        ["three", "3"],
        ["four", "4", "iv"],
        ["f\ufffde", "5"],
    ]
    assert len({one.guid for one in found.notes}) == len(found.cards) == 5
    assert found.media == []
    assert {reason: notice.count for reason, notice in found.notices.items()} == dict.fromkeys(
        [
            *(repair.NO_NOTE_TYPE, repair.EXTRA_FIELDS, repair.SHARED_GUID, repair.BROKEN_TEXT),
            *(repair.NO_NOTE, repair.REPEATED_CARD, repair.NO_DECK),
            *(reader.UNUSABLE_NAME, reader.MISSING_MEDIA),
        ],
        1,
    )


def test_an_endless_view_is_refused(read):
    endless = """DROP TABLE revlog; CREATE VIEW revlog AS
        WITH RECURSIVE r(id) AS (SELECT 1 UNION ALL SELECT id FROM r) SELECT id FROM r"""

    with pytest.raises(UnreadableFile, match="computed rows"):
        read([DOG], sql=endless)


def test_a_bomb_is_stopped_as_it_unpacks(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ALLOWANCE_BYTES", limits.MB)
    path = tmp_path / "bomb.apkg"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("collection.anki21b", zstd.compress(bytes(20 * limits.MB)))

    with pytest.raises(UnreadableFile, match="too large"), reader.open_package(path):
        pass


def test_a_future_package_says_what_to_do(tmp_path):
    path = write_package(tmp_path / "a.apkg", [DOG])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("meta", b"\x08\x04")

    with pytest.raises(UnreadableFile, match="newer Anki"), reader.open_package(path):
        pass


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=60), st.booleans())
def test_damage_gives_records_or_a_clear_error(shared, tmp_path, changes, inside):
    def damaged(data):
        data = bytearray(data)
        for place, value in changes:
            data[int(place * len(data))] = value
        return bytes(data)

    source, path = shared / "data/decks/made-sampler.apkg", tmp_path / "damaged.apkg"
    if inside:
        with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
            database = zstd.ZstdFile(old.open(reader.DATABASES[0]))
            new.writestr("collection.anki21", damaged(database.read()))
    else:
        path.write_bytes(damaged(source.read_bytes()))

    with suppress(UnreadableFile), reader.open_package(path) as found:
        assert {one.note_id for one in found.cards} <= {one.id for one in found.notes}
        assert all(b"".join(media.chunks()) for media in found.media)
