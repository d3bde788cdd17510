"""Writing a package in the oldest layout, which every version of Anki opens."""

import hashlib
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson

from flashcards.exchange.anki import definitions, rows
from flashcards.exchange.inserts import Rows, insert_statements
from flashcards.exchange.records import (
    DAY_MS,
    DEFAULT_DECK,
    FIELD_SEPARATOR,
    CardRecord,
    Collection,
    DeckRecord,
    Phase,
    Reviews,
)
from flashcards.rendering import plain_text

SCHEMA_VERSION = 11
DEFAULT_DECK_ID = 1
TABLES = {
    "col": "id crt mod scm ver dty usn ls conf: models: decks: dconf: tags:",
    "notes": "id guid: mid mod usn tags: flds: sfld csum flags data:",
    "cards": "id nid did ord mod usn type queue due ivl factor reps lapses left odue odid flags"
    " data:",
    "revlog": "id cid usn ease ivl lastIvl factor time type",
    "graves": "usn oid type",
}


def write_package(
    collection: Collection, path: Path, *, now_ms: int, scratch: Path | None = None
) -> None:
    """Ids must be unique within each kind of record; Anki shows a note’s as its creation time."""
    with TemporaryDirectory(dir=scratch) as folder:
        database_path = Path(folder, "collection")
        with closing(sqlite3.connect(database_path)) as database:
            _write_database(database, collection, now_ms)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(database_path, "collection.anki2")
            names = {str(index): media.name for index, media in enumerate(collection.media)}
            archive.writestr("media", orjson.dumps(names))
            for index, media in enumerate(collection.media):
                # Stored as they are: pictures and sound are compressed already.
                with archive.open(zipfile.ZipInfo(str(index)), "w") as entry:
                    entry.writelines(media.chunks())


def distinct(values: np.ndarray) -> np.ndarray:
    """The same integers, each raised by as little as makes them all differ."""
    order = np.argsort(values, kind="stable")
    steps = np.arange(len(values))
    raised = np.empty(len(values), np.int64)
    raised[order] = np.maximum.accumulate(values[order] - steps) + steps
    return raised


def _write_database(database: sqlite3.Connection, collection: Collection, now_ms: int) -> None:
    def insert(table: str, row: str, values: Rows) -> None:
        for statement in insert_statements(f"INSERT INTO {table}", row, values):
            database.execute(*statement)

    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    for table, columns in TABLES.items():
        database.execute(f"CREATE TABLE {table} ({', '.join(map(_column, columns.split()))})")

    # Anki keeps due values below zero for filtered decks.
    due_days = [card.due_day for card in collection.cards if card.due_day is not None]
    first_day = min([now_ms // DAY_MS - 1, *due_days])
    shift = -min([0, *(card.position for card in collection.cards)])
    now = now_ms // 1000
    created = first_day * rows.DAY_SECONDS + rows.ROLLOVER_SECONDS
    insert(
        "col",
        f"(1, {created}, {now_ms}, {now_ms}, {SCHEMA_VERSION}, 0, 0, 0, ?, ?, ?, ?, '{{}}')",
        [_catalog(collection)],
    )
    insert("notes", "(?, ?, ?, ?, -1, ?, ?, ?, ?, 0, '')", _note_rows(collection))
    insert(
        "cards",
        f"(?, ?, ?, ?, {now}, -1, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, ?, ?)",
        (_card_row(card, first_day, shift) for card in collection.cards),
    )
    insert("revlog", "(?, ?, -1, ?, ?, ?, ?, ?, ?)", _review_rows(collection.reviews))
    database.commit()


def _column(spelling: str) -> str:
    """A colon marks a text column."""
    name = spelling.removesuffix(":")
    kind = "text" if name != spelling else "integer"
    return f'"{name}" {kind} {"PRIMARY KEY" if name == "id" else "NOT NULL"}'


def _catalog(collection: Collection) -> list[str]:
    decks = collection.decks
    if all(deck.id != DEFAULT_DECK_ID for deck in decks):
        decks = [DeckRecord(DEFAULT_DECK_ID, DEFAULT_DECK), *decks]
    deck_ids = {deck.name: deck.id for deck in decks}
    note_types = {
        str(note_type.id): definitions.write_note_type(note_type, deck_ids)
        for note_type in collection.note_types
    }
    last_position = max((card.position for card in collection.cards), default=0)
    config = {"schedVer": 2, "sched2021": True, "creationOffset": 0, "nextPos": last_position + 1}
    parts = (config, note_types, *definitions.write_decks(decks))
    return [orjson.dumps(part).decode() for part in parts]


def _note_rows(collection: Collection) -> Iterator[tuple[Any, ...]]:
    sort_fields = {note_type.id: note_type.sort_field for note_type in collection.note_types}
    for note in collection.notes:
        fields = note.fields.split(FIELD_SEPARATOR)
        first = plain_text(fields[0])
        sort_field = min(sort_fields[note.note_type_id], len(fields) - 1)
        yield (
            *(note.id, note.guid, note.note_type_id, note.modified_ms // 1000),
            f" {note.tags} " if note.tags else "",
            note.fields,
            plain_text(fields[sort_field]) if sort_field else first,
            int.from_bytes(hashlib.sha1(first.encode()).digest()[:4]),
        )


def _card_row(card: CardRecord, first_day: int, shift: int) -> tuple[Any, ...]:
    if card.due_day is not None:
        due = card.due_day - first_day
        queue = rows.REVIEW_QUEUE if card.phase == Phase.REVIEW else rows.DAY_LEARNING_QUEUE
    elif card.due_ms is not None:
        due, queue = card.due_ms // 1000, rows.LEARNING_QUEUE
    else:
        due, queue = card.position + shift, 0
    if card.suspended or card.buried:
        queue = rows.SUSPENDED_QUEUE if card.suspended else rows.BURIED_QUEUE
    return (
        *(card.id, card.note_id, card.deck_id, card.ordinal, int(card.phase), queue, due),
        *(card.interval_days, card.ease, card.reps, card.lapses, card.steps_left, card.flag),
        card.data,
    )


def _review_rows(reviews: Reviews) -> np.ndarray:
    names = ("card_id", "grade", "interval", "last_interval", "factor", "duration_ms", "type")
    # An entry's time is its key in Anki.
    return np.column_stack([distinct(reviews["time_ms"]), *(reviews[name] for name in names)])
