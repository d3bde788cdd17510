"""What importing a table would give, before anything is written."""

from dataclasses import dataclass
from typing import NamedTuple

from flashcards.errors import Refused
from flashcards.exchange.problems import Notices
from flashcards.exchange.tables.entries import read_entries
from flashcards.exchange.tables.layout import Role
from flashcards.models import Parcel
from flashcards.rendering import plain_text
from flashcards.transfer.imports import refusing_bad_files
from flashcards.transfer.options import Options
from flashcards.transfer.parcels import local_copy
from flashcards.transfer.tables import Sheet, check_sheet, read_sheets

SAMPLES = 3
SAMPLE_LENGTH = 200


class Column(NamedTuple):
    title: str
    role: Role
    samples: list[str]


@dataclass
class Preview:
    sheets: list[Sheet]
    columns: list[Column]
    cards: list[list[str]]
    """The first notes' fields, as plain text."""
    notes: int
    notices: Notices
    problem: str
    """Why it cannot be imported with these options, if it cannot."""


def preview_table(parcel: Parcel, options: Options) -> Preview:
    with local_copy(parcel) as path, refusing_bad_files():
        sheets = read_sheets(path, parcel.name, options)
    notices = Notices()
    entries = [entry for one in sheets for entry in read_entries(one.table, one.layout, notices)]
    layout = sheets[0].layout
    rows = sheets[0].table.rows[layout.first_row :][:SAMPLES]
    columns = [
        Column(
            title,
            role,
            [cell[:SAMPLE_LENGTH] for row in rows for cell in row.cells[i : i + 1] if cell],
        )
        for i, (title, role) in enumerate(zip(layout.titles, layout.roles, strict=True))
    ]
    cards = [[plain_text(f)[:SAMPLE_LENGTH] for f in entry.fields] for entry in entries[:SAMPLES]]
    problem = ""
    try:
        check_sheet(sheets[0], options)
    except Refused as refusal:
        problem = str(refusal)
    return Preview(sheets, columns, cards, len(entries), notices, problem)
