"""CSV that a spreadsheet opens without running anything, and that Cairn reads back."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from flashcards.exchange.tables.layout import EXPORT_TITLES

FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def write_csv(path: Path, rows: Iterable[list[str]], field_titles: list[str]) -> None:
    """Each row is a note's guid, note type, deck and tags, then its fields."""
    titles = EXPORT_TITLES + field_titles
    # Excel takes a file for UTF-8 only when it starts with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(map(guard, titles))
        writer.writerows([*map(guard, row), *[""] * (len(titles) - len(row))] for row in rows)


def guard(cell: str) -> str:
    """A leading apostrophe makes a spreadsheet take a would-be formula as text."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell
