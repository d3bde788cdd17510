"""A backup is a folder that holds `cairn.sqlite3` and `media/`, like a data folder."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from cairn.backups.databases import load_database, save_database
from cairn.stored_files import stored_names
from flashcards.errors import Refused

DATABASE, MEDIA = "cairn.sqlite3", "media"


def back_up(folder: Path) -> Iterator[str]:
    """Yields each file as it is done. The folder appears only once it is complete."""
    if folder.exists():
        raise Refused(f"{folder} exists already. Name a new folder.")
    unfinished = folder.with_name(f".{folder.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(mode=0o700, parents=True)
    try:
        # The database first: a file is stored before any row names it.
        save_database(unfinished / DATABASE)
        yield DATABASE
        for name in stored_names():
            # One that has just been deleted is no longer needed.
            with suppress(FileNotFoundError):
                _save_file(name, unfinished / MEDIA / name)
            yield name
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _save_file(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(default_storage, FileSystemStorage):
        # Stored files never change, so on one disk all the backups can share them.
        with suppress(OSError):
            return path.hardlink_to(default_storage.path(name))
    with default_storage.open(name) as stored, path.open("wb") as copy:
        return shutil.copyfileobj(stored, copy)


def restore(folder: Path) -> None:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        database = Path(scratch) / DATABASE
        _checked_copy(folder / DATABASE, database)
        for path in (folder / MEDIA).rglob("*"):
            name = path.relative_to(folder / MEDIA).as_posix()
            if path.is_file() and not default_storage.exists(name):
                with path.open("rb") as content:
                    default_storage.save(name, File(content))
        load_database(database)


def _checked_copy(source: Path, copy: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as saved:
            saved.execute("SELECT 1 FROM flashcards_learner")
            # This reads every page, so damage shows here and not after the site is replaced.
            saved.execute("VACUUM INTO ?", [str(copy)])
    except sqlite3.Error as error:
        raise Refused(f"{source} is not a whole Cairn database: {error}.") from error
