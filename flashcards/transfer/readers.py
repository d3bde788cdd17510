"""The kinds of file that can be imported. Other apps `register` theirs when Django starts."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.exchange.anki.reader import DATABASES, open_package, read_collection
from flashcards.exchange.archive import open_archive
from flashcards.exchange.database import MAGIC, open_database, table_names
from flashcards.exchange.mnemosyne import read_mnemosyne
from flashcards.exchange.records import Collection
from flashcards.exchange.tables.spreadsheet import WORKBOOK_ENTRY
from flashcards.jobs import Steps
from flashcards.models import Learner
from flashcards.transfer.merging import import_collection, without_progress
from flashcards.transfer.options import Options
from flashcards.transfer.tables import import_table

ZIP_MAGIC = b"PK"
ZIP_SUFFIXES = {".apkg", ".colpkg", ".zip", ".xlsx"}


@dataclass(frozen=True)
class Incoming:
    """A file to import. `name` is the learner's name for it, and never part of a path."""

    path: Path
    name: str

    @cached_property
    def start(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(1024)

    @cached_property
    def entries(self) -> list[str]:
        """The names inside a zip file; none for any other file."""
        zipped = self.start.startswith(ZIP_MAGIC) and self.start[2:3] in (b"\x03", b"\x05")
        if not (zipped or Path(self.name).suffix.lower() in ZIP_SUFFIXES):
            return []
        with open_archive(self.path) as archive:
            return archive.names() or [""]


@dataclass(frozen=True)
class Reader:
    recognises: Callable[[Incoming], bool]
    run: Callable[[Learner, Incoming, Options, datetime], Steps]
    """Steps of a job, which return a `Report`."""


_readers: list[Reader] = []


def register(reader: Reader) -> None:
    _readers.append(reader)


def reader_for(file: Incoming) -> Reader:
    """Goes by what the file holds, since phones and browsers rename downloads."""
    for reader in (*_readers, TABLE):
        if reader.recognises(file):
            return reader
    raise Refused(
        _(
            "This archive holds nothing that Cairn can import. "
            "Unpack it, and import the files inside."
        )
    )


def _import_records(
    source: AbstractContextManager[Collection], learner: Learner, options: Options, now: datetime
) -> Steps:
    with source as collection:
        if not (collection.notes or len(collection.reviews)):
            raise Refused(_("There are no cards in this file."))
        if not options.progress:
            without_progress(collection)
        return (yield from import_collection(learner=learner, collection=collection, now=now))


def _import_package(learner: Learner, file: Incoming, options: Options, now: datetime) -> Steps:
    package = open_package(file.path, scratch=Path(str(settings.FILE_UPLOAD_TEMP_DIR)))
    return _import_records(package, learner, options, now)


def _import_database(learner: Learner, file: Incoming, options: Options, now: datetime) -> Steps:
    with open_database(file.path) as database:
        tables = table_names(database)
    if not tables & {"revlog", "data_for_fact"}:
        raise Refused(_("This database is neither Anki’s nor Mnemosyne’s."))
    read = read_collection if "revlog" in tables else read_mnemosyne
    return _import_records(nullcontext(read(file.path)), learner, options, now)


def _import_table(learner: Learner, file: Incoming, options: Options, now: datetime) -> Steps:
    return import_table(learner=learner, path=file.path, name=file.name, options=options, now=now)


register(Reader(lambda file: any(entry in file.entries for entry in DATABASES), _import_package))
register(Reader(lambda file: file.start.startswith(MAGIC), _import_database))
TABLE = Reader(lambda file: not file.entries or WORKBOOK_ENTRY in file.entries, _import_table)
