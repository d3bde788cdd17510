"""Reading SQLite files from strangers."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flashcards.exchange import limits
from flashcards.exchange.problems import UnreadableFile, gettext_noop

MAGIC = b"SQLite format 3\0"


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """A read-only connection. Any database error inside the block becomes `UnreadableFile`."""
    try:
        uri = f"{path.resolve().as_uri()}?immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            database.create_collation("unicase", _compare_folded)
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("PRAGMA cell_size_check = ON")
            _refuse_computed_rows(database)
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise UnreadableFile(
            gettext_noop("The database in this file is damaged (%(cause)s)."), cause=error
        ) from error


def table_names(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}


def check_rows(database: sqlite3.Connection, table: str, limit: int, what: str) -> None:
    (count,) = database.execute(f"SELECT count(*) FROM {table}").fetchone()
    limits.check_count(count, limit, what)


def integers(*columns: str) -> str:
    """A select list that gives integers, whatever SQLite let the file's author store."""
    return ", ".join(f"CAST(ifnull({column}, 0) AS INTEGER)" for column in columns)


def bounded(*columns: str, low: int = 0, high: int = 2**31 - 1) -> str:
    return ", ".join(f"min(max({integers(column)}, {low}), {high})" for column in columns)


def texts(*columns: str) -> str:
    return ", ".join(f"CAST(ifnull({column}, '') AS TEXT)" for column in columns)


def _compare_folded(left: str, right: str) -> int:
    left, right = left.casefold(), right.casefold()
    return (left > right) - (left < right)


def _refuse_computed_rows(database: sqlite3.Connection) -> None:
    """A view or a generated column could yield endless data from a tiny file."""
    computed = database.execute(
        """SELECT 1 FROM sqlite_master WHERE type = 'view'
           UNION ALL
           SELECT 1 FROM sqlite_master AS stored, pragma_table_xinfo(stored.name)
           WHERE stored.type = 'table' AND stored.rootpage > 0 AND hidden > 1"""
    )
    if computed.fetchone():
        raise sqlite3.DatabaseError("it holds computed rows")
