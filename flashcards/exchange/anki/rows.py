"""Notes, cards and history from a collection's tables."""

import sqlite3

import numpy as np

from flashcards.exchange.anki.catalog import Catalog, as_integer
from flashcards.exchange.cleaning import clean_text
from flashcards.exchange.database import bounded, integers, texts
from flashcards.exchange.records import (
    DAY_MS,
    REVIEW,
    CardRecord,
    Event,
    NoteRecord,
    Phase,
    Reviews,
)

DAY_SECONDS = 86_400
ROLLOVER_SECONDS = 4 * 3600
# A learning card's `due` is a count of days below this and a Unix time above it.
FIRST_TIMESTAMP = 1_000_000_000
LAST_MS = 2**43
LONGEST_INTERVAL_DAYS = 36_500
INT32 = 2**31 - 1

SUSPENDED_QUEUE = -1
LEARNING_QUEUE, REVIEW_QUEUE, DAY_LEARNING_QUEUE = 1, 2, 3
BURIED_QUEUE = -3
LEARNING_LOG, REVIEW_LOG, RELEARNING_LOG, FILTERED_LOG, MANUAL_LOG, RESCHEDULED_LOG = range(6)


def read_notes(database: sqlite3.Connection) -> list[NoteRecord]:
    # An id is the time of creation, except where a generator simply counted.
    created = bounded(f"iif(id > {FIRST_TIMESTAMP * 1000}, id, mod * 1000)", high=LAST_MS)
    rows = database.execute(
        f"""SELECT {integers("id", "mid")}, {created}, {bounded("mod * 1000", high=LAST_MS)},
        {texts("guid", "flds", "tags")} FROM notes"""
    )
    return [
        NoteRecord(key, guid, note_type, clean_text(fields), tags, created_ms, modified_ms)
        for key, note_type, created_ms, modified_ms, guid, fields, tags in rows
    ]


def read_cards(database: sqlite3.Connection, catalog: Catalog) -> list[CardRecord]:
    first_day = _creation_day(catalog)
    # In a filtered deck, the card's own deck and due value wait in `odid` and `odue`.
    deck = integers("iif(odid, odid, did)")
    due = bounded("iif(odid AND (odue OR due < 0), odue, due)", low=-INT32, high=2**32)
    # The first scheduler had no type for relearning.
    relearning = f"type = {Phase.REVIEW} AND queue IN ({LEARNING_QUEUE}, {DAY_LEARNING_QUEUE})"
    phase = bounded(f"iif({relearning}, {Phase.RELEARNING}, type)", high=Phase.RELEARNING)
    rows = database.execute(
        f"""SELECT {integers("id", "nid")}, {deck}, {bounded("ord", high=2**15 - 1)}, {phase},
            iif({phase}, 0, max({due}, 0)),
            iif({phase} AND {due} >= {FIRST_TIMESTAMP}, {due} * 1000, NULL),
            iif({phase} AND {due} < {FIRST_TIMESTAMP},
                {bounded(f"{first_day} + {due}", high=LAST_MS // DAY_MS)}, NULL),
            {integers(f"queue = {SUSPENDED_QUEUE}", f"queue < {SUSPENDED_QUEUE}", "flags & 7")},
            {bounded("ivl", high=LONGEST_INTERVAL_DAYS)},
            {bounded("reps", "lapses", "factor", '"left"')}, {texts("nullif(data, '{}')")}
        FROM cards"""
    )
    return list(map(CardRecord._make, rows))


def read_reviews(database: sqlite3.Connection, catalog: Catalog) -> Reviews:
    names = ("id", "cid", "ease", "time", "ivl", "lastIvl", "factor", "type")
    # A string per column takes half the time of a Python tuple per row.
    lists = ", ".join(f"ifnull(group_concat({integers(name)}), '')" for name in names)
    columns = database.execute(f"SELECT {lists} FROM revlog").fetchone()
    time_ms, card_id, grade, duration_ms, interval, last_interval, factor, log_type = (
        np.fromstring(column, np.int64, sep=",") for column in columns
    )

    if as_integer(catalog.config.get("schedVer"), 1) < 2:
        # The first scheduler showed no Hard button while a card was being learned.
        grade += np.isin(log_type, (LEARNING_LOG, RELEARNING_LOG)) & np.isin(grade, (2, 3))

    reviews = np.empty(len(time_ms), REVIEW)
    reviews["time_ms"] = time_ms.clip(0, LAST_MS)
    reviews["card_id"] = card_id
    reviews["grade"] = grade.clip(0, 4)
    reviews["duration_ms"] = duration_ms.clip(0, INT32)
    reviews["interval"] = interval.clip(-INT32, INT32)
    reviews["last_interval"] = last_interval.clip(-INT32, INT32)
    reviews["factor"] = factor.clip(0, INT32)
    reviews["type"] = log_type.clip(0, 127)
    reviews["event"] = np.select(
        [
            (log_type == MANUAL_LOG) & (factor == 0),
            (grade <= 0) | (log_type >= MANUAL_LOG),
            (log_type == FILTERED_LOG) & (factor == 0),
        ],
        [Event.RESET, Event.RESCHEDULE, Event.PRACTICE],
        Event.ANSWER,
    )
    return reviews


def _creation_day(catalog: Catalog) -> int:
    """The date, where its owner lived, from which the collection counts days."""
    minutes_west = catalog.config.get("creationOffset")
    if minutes_west not in (None, "null"):
        return (catalog.created_seconds - as_integer(minutes_west) * 60) // DAY_SECONDS
    # Older collections only tell that it was about 04:00 there.
    return round((catalog.created_seconds - ROLLOVER_SECONDS) / DAY_SECONDS)
