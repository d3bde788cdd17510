"""SQLite's trigram index over the notes' text, which narrows a search before it is checked.

Indexing would double the time of an import, so it follows in the background. A mark says up to
which id notes are indexed: triggers keep those true, and a search reads the rest one by one. The
results are thus the same however far the index has come. PostgreSQL reads the learner's notes.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import connection, connections, transaction
from django.db.models import Q
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.models import Job

# With more candidates than this, reading notes in order fills a page sooner.
FEW = 4000
NOTES_PER_STEP = 500
MOST_TRIGRAMS = 6
MOST_CONTINUATIONS = 200
# One or two characters that are in this many of the newest thousand notes need no index.
PLENTY = 40

_MARK = "(SELECT through FROM note_index_mark)"
# Padded, so that the last two characters each begin a trigram too.
_ADD = "INSERT INTO note_index(rowid, text) VALUES (new.id, new.search_text || '  ');"
_DROP = """INSERT INTO note_index(note_index, rowid, text)
    VALUES ('delete', old.id, old.search_text || '  ');"""
_SCHEMA = [
    """CREATE VIRTUAL TABLE IF NOT EXISTS note_index USING fts5(
        text, content='', detail=none, columnsize=0, tokenize='trigram case_sensitive 1')""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS note_trigrams USING fts5vocab(note_index, instance)",
    "CREATE TABLE IF NOT EXISTS note_index_mark AS SELECT 0 AS through",
    # Whatever changed while the triggers were missing is not in the index.
    "INSERT INTO note_index(note_index) VALUES ('delete-all')",
    "UPDATE note_index_mark SET through = 0",
    f"""CREATE TRIGGER IF NOT EXISTS note_index_insert AFTER INSERT ON flashcards_note
        WHEN new.id <= {_MARK} BEGIN {_ADD} END""",
    f"""CREATE TRIGGER IF NOT EXISTS note_index_delete AFTER DELETE ON flashcards_note
        WHEN old.id <= {_MARK} BEGIN {_DROP} END""",
    f"""CREATE TRIGGER IF NOT EXISTS note_index_update AFTER UPDATE OF search_text
        ON flashcards_note WHEN old.id <= {_MARK} BEGIN {_DROP} {_ADD} END""",
]
_CANDIDATES = f"""SELECT rowid FROM note_index WHERE note_index MATCH %s
    UNION ALL SELECT id FROM flashcards_note WHERE id > {_MARK}"""
_LATELY = """SELECT count(*)
    FROM (SELECT search_text FROM flashcards_note ORDER BY id DESC LIMIT 1000)
    WHERE instr(search_text, %s)"""
# Hops from one trigram to the next, without reading which notes hold them.
_CONTINUATIONS = f"""WITH RECURSIVE found(term) AS (
        SELECT (SELECT term FROM note_trigrams WHERE term >= %s LIMIT 1)
        UNION ALL
        SELECT (SELECT t.term FROM note_trigrams t WHERE t.term >= found.term || char(1) LIMIT 1)
        FROM found WHERE found.term < %s LIMIT {MOST_CONTINUATIONS + 1}
    ) SELECT term FROM found WHERE term < %s"""


def install(using: str, **kwargs: Any) -> None:
    """Runs after migrations, since one that rebuilds the notes' table drops its triggers."""
    database = connections[using]
    if database.vendor != "sqlite":
        return
    with transaction.atomic(using), database.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master")
        names = {name for (name,) in cursor.fetchall()}
        if "flashcards_note" in names and "note_index_update" not in names:
            for statement in _SCHEMA:
                cursor.execute(statement)


def _in_use() -> bool:
    return connection.vendor == "sqlite"


def request_indexing() -> None:
    """Call after adding many notes."""
    if _in_use():
        jobs.enqueue("index-notes", None)


@jobs.handles("index-notes", every=timedelta(hours=1))
def index_notes(job: Job) -> jobs.Steps:
    while _in_use() and (share := _index_some()) is not None:
        yield share, _("Indexing notes")


@transaction.atomic
def _index_some() -> float | None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT max(id), (SELECT max(id) FROM flashcards_note) FROM (
                SELECT id FROM flashcards_note WHERE id > {_MARK} ORDER BY id LIMIT %s)""",
            [NOTES_PER_STEP],
        )
        through, last = cursor.fetchone()
        if through is None:
            return None
        cursor.execute(
            f"""INSERT INTO note_index(rowid, text) SELECT id, search_text || '  '
                FROM flashcards_note WHERE id > {_MARK} AND id <= %s""",
            [through],
        )
        cursor.execute("UPDATE note_index_mark SET through = %s", [through])
    return float(through / last)


def narrowed(literals: Iterable[str], column: str) -> Q:
    """A quick condition on a note id that every note holding all of `literals` meets."""
    if not _in_use() or (match := _match(list(literals))) is None:
        return Q()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({_CANDIDATES} LIMIT {FEW})", [match])
        (count,) = cursor.fetchone()
    return Q(**{f"{column}__in": RawSQL(_CANDIDATES, [match])}) if count < FEW else Q()


def _match(literals: list[str]) -> str | None:
    trigrams = [text[at : at + 3] for text in literals for at in range(len(text) - 2)]
    if trigrams:
        spread = trigrams[:: -(-len(trigrams) // MOST_TRIGRAMS)]
        return " AND ".join(map(_quoted, spread))
    if not literals:
        return None
    start = max(literals, key=len)
    end = start + chr(0x10FFFF)
    with connection.cursor() as cursor:
        cursor.execute(_LATELY, [start])
        if cursor.fetchone()[0] >= PLENTY:
            return None
        cursor.execute(_CONTINUATIONS, [start, end, end])
        continued = [term for (term,) in cursor.fetchall()]
    if len(continued) > MOST_CONTINUATIONS:
        return None
    return " OR ".join(map(_quoted, continued or [start.ljust(3)]))


def _quoted(trigram: str) -> str:
    return '"' + trigram.replace('"', '""') + '"'
