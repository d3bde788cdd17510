"""Cairn's own backup: a zip of JSON pages, a folder to a table, and media by its digest.

cairn.json                      {"format": 1, "made": ..., "settings": {...}}
tables/flashcards.note/0.json   {"columns": [...], "rows": [[...], ...]}
media/<sha1>
"""

import base64
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from flashcards.exchange import limits
from flashcards.exchange.archive import Archive
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from flashcards.exchange.records import Json

# Raised whenever an older Cairn would misread a backup. New tables and columns do not raise it.
FORMAT = 1
MANIFEST = "cairn.json"
PAGE_BYTES = 10 * limits.MB


def damaged(part: str) -> UnreadableFile:
    return UnreadableFile(gettext_noop("This backup is damaged, at “%(part)s”."), part=part)


class BackupWriter:
    def __init__(self, file: zipfile.ZipFile, manifest: Json) -> None:
        self._file = file
        self._pages = 0
        file.writestr(MANIFEST, orjson.dumps({"format": FORMAT, **manifest}))

    def add_rows(self, table: str, columns: list[str], rows: Sequence[Sequence[Any]]) -> None:
        page = orjson.dumps({"columns": columns, "rows": rows}, default=_as_json)
        if len(page) > PAGE_BYTES and len(rows) > 1:
            self.add_rows(table, columns, rows[: len(rows) // 2])
            self.add_rows(table, columns, rows[len(rows) // 2 :])
        else:
            self._file.writestr(f"tables/{table}/{self._pages:07}.json", page)
            self._pages += 1

    def add_media(self, sha1: str, chunks: Iterable[bytes]) -> None:
        with self._file.open(zipfile.ZipInfo(f"media/{sha1}"), "w") as entry:
            entry.writelines(chunks)


class BackupReader:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.manifest = self._read_object(MANIFEST)
        if self.manifest.get("format") != FORMAT:
            raise UnreadableFile(
                gettext_noop("This backup comes from a newer Cairn. Update this one to restore it.")
            )
        self.pages: dict[str, list[str]] = defaultdict(list)
        for name in sorted(archive.names()):
            if name.startswith("tables/") and name.endswith(".json"):
                self.pages[name.split("/")[1]].append(name)

    def columns(self, table: str) -> Iterator[dict[str, Sequence[Any]]]:
        """Each page of a table, as the values of each column."""
        for name in self.pages.get(table, []):
            page = self._read_object(name)
            try:
                columns = dict(zip(page["columns"], zip(*page["rows"], strict=True), strict=True))
            except (KeyError, TypeError, ValueError) as error:
                raise damaged(name) from error
            yield columns

    def media_chunks(self, sha1: str) -> Iterator[bytes]:
        return self._archive.chunks(f"media/{sha1}", limit=limits.MEDIA_FILE_BYTES)

    def has_media(self, sha1: str) -> bool:
        return f"media/{sha1}" in self._archive

    def _read_object(self, name: str) -> Json:
        try:
            parsed = orjson.loads(self._archive.read(name))
        except orjson.JSONDecodeError as error:
            raise damaged(name) from error
        if not isinstance(parsed, dict):
            raise damaged(name)
        return parsed


def _as_json(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
