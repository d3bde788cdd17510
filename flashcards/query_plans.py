"""Fixed statistics for SQLite's query planner.

Without statistics it takes `owner = ?` to match ten rows, and walks a learner's whole collection
rather than look up a few ids. Measured statistics would be wrong after the first big import, and
would give each site its own query plans. These describe a large collection, and suit a small one.
"""

from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

# SQLite uses a partial index only for a query that spells its condition as Django did.
_FALSE = "0" if connections[DEFAULT_DB_ALIAS].vendor == "sqlite" else "FALSE"
IN_ROTATION = f"suspended = {_FALSE} AND deletion_id IS NULL"

_ROWS = 1_000_000
_ROWS_PER_VALUE = {"owner_id": 500_000, "deck_id": 2000, "tag_id": 1000, "note_type_id": 100_000}
_LARGE_TABLES = ("flashcards_card", "flashcards_note", "flashcards_notetag", "flashcards_review")
_INDEXES = """
    SELECT list.name, list."unique", info.name, (SELECT COUNT(*) FROM pragma_index_info(list.name))
    FROM pragma_index_list(%s) AS list, pragma_index_info(list.name) AS info WHERE info.seqno = 0
"""


def describe_indexes(using: str, **kwargs: Any) -> None:
    connection = connections[using]
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        # Analysing the schema table makes `sqlite_stat1`, and later has it read again.
        cursor.execute("ANALYZE sqlite_master")
        for table in _LARGE_TABLES:
            cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
            cursor.execute(_INDEXES, [table])
            for name, unique, first_column, width in cursor.fetchall():
                if first_column in _ROWS_PER_VALUE:
                    # All rows, then those that share a value of the first 1, 2, ... columns.
                    counts = [
                        _ROWS,
                        _ROWS_PER_VALUE[first_column],
                        *[1 if unique else 10] * (width - 1),
                    ]
                    row = [table, name, " ".join([*map(str, counts), "noskipscan"])]
                    cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", row)
        cursor.execute("ANALYZE sqlite_master")
