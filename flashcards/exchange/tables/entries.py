"""A table's rows as the makings of notes."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from flashcards.exchange.problems import Notices, gettext_noop
from flashcards.exchange.records import FIELD_SEPARATOR
from flashcards.exchange.tables.layout import Layout, Role, is_export
from flashcards.exchange.tables.table import Row, Table
from flashcards.exchange.tables.writer import unguard

HEADING = gettext_noop("Skipped a line above the table")
TITLE_ROW = gettext_noop("Read a row as the columns’ titles")
COMMENT = gettext_noop("Skipped a comment")
EMPTY_FRONT = gettext_noop("Skipped a row with nothing in its front column")
UNREADABLE = gettext_noop("The row has characters that could not be read, shown as �")
_NOT_PLAIN = re.compile(r"[<>&\n\x1f]")


class Entry(NamedTuple):
    row: Row
    fields: list[str]
    """As HTML, the front first."""
    tags: str
    deck: str
    note_type: str
    guid: str


def describe(row: Row) -> str:
    return f"{row.line}: {' · '.join(filter(None, row.cells))}"


def read_entries(table: Table, layout: Layout, notices: Notices) -> Iterator[Entry]:
    """Every row becomes an entry or a notice."""
    for index, row in enumerate(table.rows[: layout.first_row]):
        notices.add(HEADING if index < layout.heading_rows else TITLE_ROW, describe(row))

    width, columns = len(layout.roles), layout.field_columns
    # A role that no column has reads the empty cell that is added after the last one.
    deck, note_type, guid = (
        layout.roles.index(role) if role in layout.roles else width
        for role in (Role.DECK, Role.NOTE_TYPE, Role.GUID)
    )
    tag_columns = [index for index, role in enumerate(layout.roles) if role == Role.TAGS]
    as_field = _from_html if layout.html else _from_plain_text
    guarded = is_export(layout.titles)

    for row in table.rows[layout.first_row :]:
        cells = list(map(unguard, row.cells)) if guarded else row.cells
        if len(cells) == 1 < width and cells[0].startswith("#"):
            notices.add(COMMENT, describe(row))
            continue
        if len(cells) > width:
            cells = [*cells[: width - 1], table.separator.join(cells[width - 1 :])]
        cells = cells + [""] * (width + 1 - len(cells))
        fields = [as_field(cells[column]) for column in columns]
        if not fields or not (fields[0] or (cells[guid] and any(fields))):
            notices.add(EMPTY_FRONT, describe(row))
            continue
        if "\ufffd" in "".join(fields):
            notices.add(UNREADABLE, describe(row))
        tags = " ".join([_tags(cells[column]) for column in tag_columns])
        yield Entry(
            row, fields, tags, cells[deck].strip(), cells[note_type].strip(), cells[guid].strip()
        )


def _from_html(cell: str) -> str:
    return cell.strip().replace(FIELD_SEPARATOR, " ")


def _from_plain_text(cell: str) -> str:
    if not _NOT_PLAIN.search(cell):
        return cell.strip()
    return html.escape(_from_html(cell), quote=False).replace("\n", "<br>")


def _tags(cell: str) -> str:
    """Anki puts spaces between tags; people often type commas."""
    if ", " not in cell:
        return cell
    return " ".join("_".join(tag.split()) for tag in cell.split(","))
