"""Limits on one file, all far above real use. docs/import-export.md states them."""

from flashcards.exchange.problems import UnreadableFile, gettext_noop

MB = 1000**2
GB = 1000**3

UPLOAD_BYTES = 20 * GB
UNPACKED_BYTES = 40 * GB
# Pictures and sound barely compress and databases about tenfold, so more than this is a bomb.
UNPACKED_RATIO = 200
UNPACKED_ALLOWANCE_BYTES = 200 * MB
ARCHIVE_ENTRIES = 500_000
DATABASE_BYTES = 2 * GB
MEDIA_FILE_BYTES = 1 * GB
LISTING_BYTES = 100 * MB
TABLE_BYTES = 200 * MB
TABLE_COLUMNS = 200
NOTES = 1_000_000
CARDS = 2_000_000
REVIEWS = 10_000_000
NOTE_CHARACTERS = 10_000_000
NAMED_THINGS = 50_000

WHAT_NOTES = gettext_noop("notes")
WHAT_TAGS = gettext_noop("tags")
WHAT_CARDS = gettext_noop("cards")
WHAT_REVIEWS = gettext_noop("reviews")


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableFile(
            gettext_noop(
                "This file holds more than %(limit)s %(what)s, the most that Cairn takes."
            ),
            limit=f"{limit:,}",
            what=what,
        )


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise UnreadableFile(
            gettext_noop("“%(name)s” is over %(limit)s MB when unpacked, which is too large."),
            name=name,
            limit=f"{limit // MB:,}",
        )
