"""Opening a package of any of the three generations."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from flashcards.exchange import limits
from flashcards.exchange.anki import blobs, definitions, rows
from flashcards.exchange.anki.catalog import Catalog, parse_object, read_catalog
from flashcards.exchange.archive import Archive, open_archive
from flashcards.exchange.cleaning import clean_text, is_media_name
from flashcards.exchange.database import check_rows, open_database
from flashcards.exchange.problems import Notices, UnreadableFile, gettext_noop
from flashcards.exchange.records import Collection, MediaRecord, Reviews
from flashcards.exchange.repair import repair

# Newest first: the newer generations also hold an older database that only asks for an upgrade.
DATABASES = ("collection.anki21b", "collection.anki21", "collection.anki2")
NEWEST_VERSION = 3

MISSING_MEDIA = gettext_noop("Skipped a media file that is listed but not in the package")
UNUSABLE_NAME = gettext_noop("Skipped a media file whose name is not a plain file name")


@contextmanager
def open_package(path: Path, scratch: Path | None = None) -> Iterator[Collection]:
    """The package's records. Its media can be streamed until the block ends."""
    with open_archive(path) as archive:
        entry = _database_entry(archive)
        zstd = entry == DATABASES[0]
        with TemporaryDirectory(dir=scratch) as folder:
            unpacked = Path(folder, "collection")
            with unpacked.open("wb") as file:
                file.writelines(archive.chunks(entry, limit=limits.DATABASE_BYTES, zstd=zstd))
            collection = read_collection(unpacked)
        collection.media = _list_media(archive, collection.notices, zstd=zstd)
        yield collection


def read_collection(path: Path) -> Collection:
    """The records of a bare collection database."""
    with open_database(path) as database, ThreadPoolExecutor(1) as helper:
        check_rows(database, "notes", limits.NOTES, limits.WHAT_NOTES)
        check_rows(database, "cards", limits.CARDS, limits.WHAT_CARDS)
        check_rows(database, "revlog", limits.REVIEWS, limits.WHAT_REVIEWS)
        catalog = read_catalog(database)
        decks = definitions.read_decks(catalog)
        # SQLite lets go of the interpreter while it reads the history, so both cores work.
        reviews = helper.submit(_read_reviews, path, catalog)
        collection = Collection(
            note_types=list(definitions.read_note_types(catalog, decks).values()),
            decks=list(decks.values()),
            notes=rows.read_notes(database),
            cards=rows.read_cards(database, catalog),
            reviews=reviews.result(),
        )
    repair(collection)
    return collection


def _read_reviews(path: Path, catalog: Catalog) -> Reviews:
    with open_database(path) as database:
        return rows.read_reviews(database, catalog)


def _database_entry(archive: Archive) -> str:
    if (
        "meta" in archive
        and blobs.decode(blobs.Meta, archive.read("meta")).version > NEWEST_VERSION
    ):
        raise UnreadableFile(
            gettext_noop(
                "This package comes from a newer Anki than Cairn knows. "
                "Export it again with “Support older Anki versions” ticked."
            )
        )
    for entry in DATABASES:
        if entry in archive:
            return entry
    raise UnreadableFile(gettext_noop("This package holds no collection."))


def _list_media(archive: Archive, notices: Notices, *, zstd: bool) -> list[MediaRecord]:
    if "media" not in archive:
        return []
    listing = archive.read("media", zstd=zstd)
    if zstd:
        names = {
            str(index if item.entry is None else item.entry): item.name
            for index, item in enumerate(blobs.decode(blobs.MediaList, listing).entries)
        }
    else:
        names = parse_object(listing)
    media = {}
    for entry, listed_name in names.items():
        name = clean_text(str(listed_name))
        if not is_media_name(name):
            notices.add(UNUSABLE_NAME, name)
        elif entry not in archive:
            notices.add(MISSING_MEDIA, name)
        else:
            chunks = partial(archive.chunks, entry, limit=limits.MEDIA_FILE_BYTES, zstd=zstd)
            media[name] = MediaRecord(name, chunks)
    return list(media.values())
