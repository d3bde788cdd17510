"""A collection's settings, note types and decks, in the JSON form of schema 11."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import orjson

from flashcards.exchange import limits
from flashcards.exchange.anki import blobs
from flashcards.exchange.database import check_rows, integers, table_names, texts
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from flashcards.exchange.records import Json

MAX_INTEGER = 2**62
WHAT = gettext_noop("decks or note types")


@dataclass
class Catalog:
    created_seconds: int
    config: Json
    note_types: dict[int, Json]
    decks: dict[int, Json]
    presets: dict[int, Json]


def read_catalog(database: sqlite3.Connection) -> Catalog:
    columns = f"{integers('crt')}, {texts('conf', 'models', 'decks', 'dconf')}"
    row = database.execute(f"SELECT {columns} FROM col").fetchone()
    if row is None:
        raise UnreadableFile(gettext_noop("This package holds no collection."))
    if "notetypes" in table_names(database):
        return _from_tables(database, created_seconds=row[0])
    config, note_types, decks, presets = map(parse_object, row[1:])
    return Catalog(row[0], config, _by_id(note_types), _by_id(decks), _by_id(presets))


def parse_object(text: str | bytes) -> Json:
    try:
        loose = json.loads(text or "{}", strict=False, parse_constant=lambda _: None)
        # A second pass drops half emoji and NULs, which Python accepts and databases do not.
        parsed = orjson.loads(
            json.dumps(_without_nuls(loose), ensure_ascii=False).encode(errors="ignore")
        )
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(
            gettext_noop("This package is damaged: its settings cannot be read.")
        ) from error
    return parsed if isinstance(parsed, dict) else {}


def as_integer(value: Any, default: int = 0) -> int:
    """Generators write numbers as strings, floats, booleans and null."""
    try:
        number = int(value)
    except TypeError, ValueError, OverflowError:
        return default
    return number if abs(number) < MAX_INTEGER else default


def _without_nuls(value: Any) -> Any:
    if isinstance(value, dict):
        return {_without_nuls(key): _without_nuls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nuls(item) for item in value]
    return value.replace("\0", "") if isinstance(value, str) else value


def _by_id(objects: Json) -> dict[int, Json]:
    limits.check_count(len(objects), limits.NAMED_THINGS, WHAT)
    return {
        as_integer(value.get("id"), as_integer(key)): value
        for key, value in objects.items()
        if isinstance(value, dict)
    }


def _from_tables(database: sqlite3.Connection, created_seconds: int) -> Catalog:
    def rows(table: str, key: str, other: str, blob: str = "config") -> sqlite3.Cursor:
        check_rows(database, table, limits.NAMED_THINGS, WHAT)
        columns = f"{integers(key, other)}, {texts('name')}, CAST(ifnull({blob}, '') AS BLOB)"
        return database.execute(f"SELECT {columns} FROM {table}")

    def parts(table: str, message: Any) -> dict[int, list[Json]]:
        found = defaultdict(list)
        for owner, ordinal, name, blob in rows(table, "ntid", "ord"):
            found[owner].append({"name": name, "ord": ordinal, **_decode(message, blob)})
        return found

    fields, templates = parts("fields", blobs.NoteField), parts("templates", blobs.Template)
    note_types = {
        str(key): {"name": name, "mod": modified, "flds": fields[key], "tmpls": templates[key]}
        | _decode(blobs.NoteType, blob)
        for key, modified, name, blob in rows("notetypes", "id", "mtime_secs")
    }
    decks = {
        str(key): {"name": name, **_decode(blobs.DeckKind, blob).get("normal", {"dyn": 1})}
        for key, _, name, blob in rows("decks", "id", "mtime_secs", blob="kind")
    }
    presets = {
        str(key): {"id": key, "name": name, **blobs.decode(blobs.Preset, blob).as_json()}
        for key, _, name, blob in rows("deck_config", "id", "mtime_secs")
    }
    config = dict(database.execute(f"SELECT {texts('key', 'val')} FROM config"))
    return Catalog(
        created_seconds,
        config,
        *(_by_id(parse_object(orjson.dumps(found))) for found in (note_types, decks, presets)),
    )


def _decode(message: Any, blob: bytes) -> Json:
    decoded = asdict(blobs.decode(message, blob))
    return {key: value for key, value in decoded.items() if value is not None}
