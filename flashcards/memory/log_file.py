"""Review logs as CSV files, plain or gzipped, for evaluating the model and fitting its prior."""

import csv
import gzip
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet
import numpy as np

from flashcards.memory.log import UNKNOWN, Grade, Ints, ReviewLog

LARGEST_BYTES = 500_000_000
REQUIRED = ("card_id", "review_time", "review_rating")
COLUMNS = (*REQUIRED, "review_duration", "note_id", "deck_id")
HEADER = re.compile(r"review[ _-]?rating", re.IGNORECASE)
SEPARATORS = ",;\t|"
# From 1973 to 2286: a time in seconds or in microseconds falls outside.
TIMES_MS = range(10**11, 10**13)
# Spreadsheets add ".0" and group thousands. They also round to "1.7E+12", which cannot be undone.
WHOLE_NUMBER = re.compile(
    r"(-?\d{1,18}|-?\d{1,3}([,. '\xa0\u202f])\d{3}(?:\2\d{3}){0,4})([.,]00?)?"
)
BLANKS = {"", "na", "n/a", "nan", "null", "none", "-"}


class UnreadableLog(ValueError):
    """The message names the file and the cause."""


def read_log(path: Path) -> tuple[ReviewLog, Ints]:
    """The log in time order, and for each of its rows, which of the file's reviews that is."""
    try:
        reviews = list(_reviews(_text(path)))
        if not reviews:
            raise ValueError("it has no reviews")
    except OSError as error:
        raise UnreadableLog(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, EOFError, csv.Error, zlib.error) as error:
        raise UnreadableLog(f"Cannot read {path}: {error}.") from error
    card, time_ms, grade, duration_ms, note, deck = np.array(reviews, dtype=np.int64).T
    order = np.argsort(time_ms, kind="stable")
    duration = np.where(duration_ms < 0, math.nan, duration_ms)
    columns = (card, time_ms, grade, duration, note, deck)
    return ReviewLog.of(*(column[order] for column in columns)), order


def _text(path: Path) -> str:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        raw = file.read(LARGEST_BYTES + 1)
    if len(raw) > LARGEST_BYTES:
        raise ValueError(f"it holds more than {LARGEST_BYTES // 10**6} MB")
    encoding = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if encoding is None:
        raise ValueError("it is not text, and only a name ending in .gz is unpacked")
    return raw.decode(encoding, errors="replace")


def _reviews(text: str) -> Iterator[list[int]]:
    lines = text.splitlines()
    start = next((number for number, line in enumerate(lines) if HEADER.search(line)), None)
    if start is None:
        raise ValueError(f"no line names the columns {', '.join(REQUIRED)}")
    separator = max(SEPARATORS, key=lines[start].count)
    rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    names = [re.sub(r"[ -]", "_", name.strip().lower()) for name in next(rows)]
    for name in COLUMNS:
        if names.count(name) > 1 or (name in REQUIRED and name not in names):
            raise ValueError(f"it needs exactly one column called {name}")
    for cells in rows:
        if not "".join(cells).strip():
            continue
        try:
            if "".join(cells[len(names) :]).strip():
                raise ValueError("there are more cells than columns")
            row = dict(zip(names, cells, strict=False))
            yield [_number(name, row.get(name, "").strip()) for name in COLUMNS]
        except ValueError as error:
            raise ValueError(f"on line {start + rows.line_num}, {error}") from error


def _number(column: str, cell: str) -> int:
    if cell.isdecimal() and len(cell) <= 18:
        number = int(cell)
    elif match := WHOLE_NUMBER.fullmatch(cell):
        number = int(re.sub(r"[^\d-]", "", match[1]))
    elif column not in REQUIRED and cell.lower() in BLANKS:
        return UNKNOWN
    else:
        raise ValueError(f"{column} must be a whole number written in full, not {cell[:40]!r}")
    if column == "review_rating" and not Grade.AGAIN <= number <= Grade.EASY:
        raise ValueError(f"review_rating must be 1, 2, 3 or 4, not {number}")
    if column == "review_time" and number not in TIMES_MS:
        raise ValueError(f"review_time must be Unix time in milliseconds, not {number}")
    return number
