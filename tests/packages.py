"""Small Anki packages for tests, written by hand so that they owe nothing to Cairn's writer."""

import json
import sqlite3
import zipfile
from contextlib import closing

CREATED = 1_700_020_800  # 2023-11-15 04:00 UTC
CREATED_DAY = 19_676
NOTE = {"id": 0, "guid": "", "mid": 10, "mod": 1000, "tags": "", "flds": ""}
CARD = dict.fromkeys(
    ["id", "nid", "ord", "type", "queue", "due", "ivl", "factor", "reps", "lapses", "left"], 0
) | {"did": 20, "odue": 0, "odid": 0, "flags": 0, "data": ""}
REVIEW = {"id": 0, "cid": 0, "ease": 3, "ivl": 1, "lastIvl": 0, "factor": 2500, "time": 5000}
REVIEW |= {"type": 1}


def model(fields=("Front", "Back"), templates=("Forward",), **changes):
    return {
        "name": "Words",
        "type": 0,
        "mod": 1000,
        "css": ".card {}",
        "flds": [{"name": name, "ord": index} for index, name in enumerate(fields)],
        "tmpls": [
            {"name": name, "ord": index, "qfmt": f"{{{{{fields[index]}}}}}", "afmt": "{{Back}}"}
            for index, name in enumerate(templates)
        ],
    } | changes


def note(key, *fields, **changes):
    return {"id": key, "guid": f"guid{key}", "flds": "\x1f".join(fields)} | changes


def card(key, **changes):
    return {"id": key, "nid": key, "due": key} | changes


def write_package(path, notes, cards=None, reviews=(), media=None, sql="", **catalog):
    """Without `cards`, each note gets one new card. `sql` runs last, to do any damage."""
    catalog = {
        "conf": {"schedVer": 2, "creationOffset": 0},
        "models": {"10": model()},
        "decks": {"20": {"name": "Spanish::Words", "conf": 1}},
        "dconf": {},
    } | catalog
    row = {"crt": CREATED} | {key: json.dumps(value) for key, value in catalog.items()}
    cards = [card(one["id"]) for one in notes] if cards is None else cards
    tables = {
        "col": (row, [row]),
        "notes": (NOTE, notes),
        "cards": (CARD, cards),
        "revlog": (REVIEW, reviews),
    }
    with closing(sqlite3.connect(":memory:")) as database:
        for table, (defaults, rows) in tables.items():
            database.execute(f"CREATE TABLE {table} ({', '.join(f'[{c}]' for c in defaults)})")
            marks = ", ".join(f":{column}" for column in defaults)
            database.executemany(
                f"INSERT INTO {table} VALUES ({marks})", [defaults | one for one in rows]
            )
        database.executescript(sql)
        content = database.serialize()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("collection.anki2", content)
        archive.writestr("media", json.dumps(dict(enumerate(media or {}))))
        for index, data in enumerate((media or {}).values()):
            if data is not None:
                archive.writestr(str(index), data)
    return path
