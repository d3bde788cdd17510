"""Splitting text into rows and cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import chardet

from flashcards.exchange import limits
from flashcards.exchange.cleaning import clean_text
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from flashcards.exchange.tables.table import Row, Table

NAMED_SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "comma": ",",
    "pipe": "|",
    "colon": ":",
    "space": " ",
}
# Where several split the rows equally well, the one that is rarer in ordinary writing wins.
CANDIDATES = ("\t", ";", "|", " :: ", " - ", " – ", " — ", " = ", ",", "=", "::", ":")
HEADER = re.compile(
    r"#\s*(separator|html|tags|columns|notetype|deck|if matches|match scope"
    r"|(?:guid|notetype|deck|tags) column)\s*:(.*)",
    re.IGNORECASE,
)
EXCEL_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
FENCE = re.compile(r"```\w*\s*")
TABLE_RULE = re.compile(r"[-: ]*\|[-:| ]*\n")
MAX_RULE_LINE = 5
SAMPLE_LINES = 400

csv.field_size_limit(limits.NOTE_CHARACTERS)


def read_text(path: Path, *, separator: str = "", row_separator: str = "") -> Table:
    limits.check_size(path.stat().st_size, limits.TABLE_BYTES, gettext_noop("The text"))
    raw = path.read_bytes()
    encoding = chardet.detect(
        raw,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(raw) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise UnreadableFile(
            gettext_noop(
                "Cairn does not know this kind of file. It reads Anki packages, text, CSV, "
                "xlsx, Mnemosyne databases and its own backups."
            )
        )
    text = raw.decode(encoding, errors="replace")
    return split_text(text, separator=separator, row_separator=row_separator)


def split_text(text: str, *, separator: str = "", row_separator: str = "") -> Table:
    """`separator` and `row_separator` are worked out from the text unless given."""
    text = clean_text(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    limits.check_count(text.count("\n"), 10 * limits.NOTES, gettext_noop("lines"))
    lines = [line + "\n" for line in text.split("\n")]
    if "```" in text or "---" in text:
        _blank_markdown(lines)
    headers, start = _read_headers(lines)
    separator = spelled_separator(separator or headers.get("separator", ""))
    row_separator = spelled_separator(row_separator) or _guess_row_separator(
        lines[start:], separator
    )

    if row_separator != "\n":
        lines, start = "".join(lines[start:]).split(row_separator), 0
        lines = [line.strip("\n") + "\n" for line in lines]
    separator = separator or _guess_separator(lines[start : start + SAMPLE_LINES])
    split = _splitter(separator) if row_separator == "\n" else _literal_rows
    rows = list(islice(split(lines, start, separator), limits.NOTES + 1))
    limits.check_count(len(rows), limits.NOTES, limits.WHAT_NOTES)
    return Table(rows, separator, headers)


def spelled_separator(spelling: str) -> str:
    """A separator as people type it: by name, as an escape, or as itself."""
    named = NAMED_SEPARATORS.get(spelling.strip().lower())
    return named or spelling.replace("\\t", "\t").replace("\\n", "\n")


def _blank_markdown(lines: list[str]) -> None:
    """Lists copied from chats come in a code fence, or as a table with a rule under its titles."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if FENCE.fullmatch(lines[filled[0]]) and FENCE.fullmatch(lines[filled[-1]]):
        lines[filled[0]] = lines[filled[-1]] = "\n"
    for number in filled[1:MAX_RULE_LINE]:
        if TABLE_RULE.fullmatch(lines[number]) and "---" in lines[number]:
            lines[number] = "\n"


def _read_headers(lines: list[str]) -> tuple[dict[str, str], int]:
    headers = {}
    for number, line in enumerate(lines):
        if match := HEADER.match(line.lstrip('"')):
            key, value = match[1].lower(), match[2]
            # A spreadsheet pads these lines with separators when it saves the file again.
            headers[key] = value.strip(' \t,;"') or value[:1]
        elif match := EXCEL_SEPARATOR_HINT.fullmatch(line):
            headers["separator"] = match[1]
        elif line.strip():
            return headers, number
    return headers, len(lines)


def _guess_row_separator(lines: list[str], separator: str) -> str:
    """Quizlet can put a whole set on one line, with a semicolon between cards."""
    filled = list(islice(filter(str.strip, lines), 2))
    if len(filled) == 1 and len(cards := filled[0].strip().strip(";").split(";")) > 2:
        for candidate in [separator] if separator else CANDIDATES:
            if sum(candidate in card for card in cards) >= 0.8 * len(cards):
                return ";"
    return "\n"


def _guess_separator(sample: list[str]) -> str:
    def merit(separator: str) -> float:
        rows = [row.cells for row in _splitter(separator)(sample, 0, separator)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        if not widths:
            return 0
        evenness = max(widths.values()) / widths.total()
        stray_quotes = sum(any(cell.count('"') % 2 for cell in cells) for cells in rows)
        # "a, b" is more likely a list inside a cell than two cells; a tab is never prose.
        prose = sum(cells[1][:1] == " " for cells in rows if len(cells) > 1)
        doubt = 0 if separator == "\t" else 0.2 * (1 - evenness) + 0.1 + 0.1 * prose / len(rows)
        return widths.total() / len(rows) * (1 - doubt) * (1 - 0.3 * stray_quotes / len(rows))

    best = max(CANDIDATES, key=merit)
    return best if merit(best) > 0.3 else "\t"


def _splitter(separator: str) -> Callable[[list[str], int, str], Iterator[Row]]:
    return _quoted_rows if len(separator) == 1 and separator not in '"\r\n' else _literal_rows


def _literal_rows(lines: list[str], start: int, separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines[start:], start + 1):
        if line.replace(separator, "").strip():
            yield Row(number, line.removesuffix("\n").split(separator))


def _quoted_rows(lines: list[str], start: int, separator: str) -> Iterator[Row]:
    """CSV quoting, except that a stray quote is a character and swallows no other line."""
    # Typed as `a, "b, c"`. Otherwise the space is kept: it tells prose from a new cell.
    sample = lines[start : start + SAMPLE_LINES]
    opened = re.compile(rf'(?:"[^"]*"|[^"{re.escape(separator)}]*){re.escape(separator)} "')
    spaced = separator != " " and any(map(opened.match, sample))
    reread_allowance = 10 * len(lines)
    while start < len(lines):
        remaining = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(remaining, delimiter=separator, strict=True, skipinitialspace=spaced)
        used = 0
        try:
            for cells in reader:
                if len(cells) == 1 and reader.line_num - used > 1 and separator in cells[0]:
                    raise csv.Error("two stray quotes paired up across rows")
                if "".join(cells).strip():
                    yield Row(start + used + 1, cells)
                used = reader.line_num
            return
        except csv.Error:
            reread_allowance -= reader.line_num - used
            start += used
            end = start + 1 if reread_allowance > 0 else len(lines)
            for row in _literal_rows(lines[start:end], 0, separator):
                yield Row(start + row.line, row.cells)
            start = end
