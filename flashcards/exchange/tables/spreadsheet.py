"""Rows from an xlsx workbook."""

import warnings
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from flashcards.exchange import limits
from flashcards.exchange.archive import DAMAGE, open_archive
from flashcards.exchange.cleaning import clean_text
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from flashcards.exchange.tables.table import Row, Table

WORKBOOK_ENTRY = "xl/workbook.xml"
EXCEL_ROWS = 1_048_576


def read_workbook(path: Path) -> dict[str, Table]:
    """Each sheet that holds anything, by name."""
    import openpyxl  # A fifth of a second that the site's start-up need not pay.

    with open_archive(path) as archive:
        limits.check_size(
            archive.stated_size(), 2 * limits.TABLE_BYTES, gettext_noop("The workbook")
        )
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {sheet.title: list(_rows(sheet)) for sheet in workbook.worksheets}
    except (*DAMAGE, KeyError, IndexError, TypeError, SyntaxError) as error:
        raise UnreadableFile(
            gettext_noop("This workbook is damaged and cannot be read.")
        ) from error
    limits.check_count(sum(map(len, sheets.values())), limits.NOTES, limits.WHAT_NOTES)
    return {name: Table(rows) for name, rows in sheets.items() if rows}


def _rows(sheet: Any) -> Iterator[Row]:
    # Programs other than Excel often state a wrong size.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(max_row=EXCEL_ROWS), 1):
        texts = [_as_shown(cell) for cell in cells]
        while texts and not texts[-1].strip():
            texts.pop()
        limits.check_count(len(texts), limits.TABLE_COLUMNS, gettext_noop("columns"))
        if texts:
            yield Row(number, texts)


def _as_shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if "%" in cell.number_format:
            return f"{value * 100:.12g}%"
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return clean_text(str(value))
