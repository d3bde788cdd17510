"""Working out what a table's rows and columns mean."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from flashcards.exchange import limits
from flashcards.exchange.problems import UnreadableFile, gettext_noop
from flashcards.exchange.tables.table import Row, Table

SAMPLE_ROWS = 2000
MAX_HEADING_ROWS = 10
MARKUP = re.compile(
    r"<(?:br|hr)\s*/?>|<(?:img|audio|video)\s[^<>]*src=|&(?:nbsp|amp|lt|gt|quot);"
    r"|<(b|i|u|p|a|em|strong|div|span|font|sub|sup|ul|ol|li|ruby|table|code|pre)\b[^<>]*>[^<]",
    re.IGNORECASE,
)
CLOSING_MARKUP = re.compile(r"</[a-z]+>|<(?:br|hr|img)\b|&[a-z]+;", re.IGNORECASE)
TAG_WORD = re.compile(r"[\w:.#+/-]*\w[\w:#+/-]*")


class Role(StrEnum):
    FRONT = "front"
    BACK = "back"
    EXTRA = "extra"
    TAGS = "tags"
    DECK = "deck"
    GUID = "guid"
    NOTE_TYPE = "notetype"
    SKIP = "skip"


FIELD_ROLES = (Role.FRONT, Role.BACK, Role.EXTRA)
TITLES = {
    Role.FRONT: """
        front frontside fronttext side1 question questions q term terms word words
        prompt expression phrase vocab vocabulary vorderseite frage begriff wort
        recto mot pregunta palabra anverso frente pergunta domanda вопрос слово 単語
        表面 问题 单词 正面""",
    Role.BACK: """
        back backside backtext side2 answer answers a definition definitions meaning
        meanings translation response rückseite antwort bedeutung übersetzung verso
        réponse définition traduction respuesta definición traducción significado
        reverso resposta risposta ответ перевод 意味 裏面 答案 释义 背面""",
    Role.TAGS: """
        tags tag labels schlagwörter étiquettes etiquetas теги タグ 标签""",
    Role.DECK: "deck deckname stapel paquet mazo",
    Role.GUID: "guid",
    Role.NOTE_TYPE: "notetype",
    Role.EXTRA: """
        id no nr number index rank reading example examples sentence note notes
        extra hint text comment description explanation pronunciation ipa audio
        image picture category topic level lesson chapter unit type gender pos
        partofspeech source target field1 field2 kanji kana romaji furigana hanzi
        pinyin simplified traditional character country capital name symbol english
        spanish french german italian portuguese dutch russian polish swedish
        finnish greek latin turkish arabic hebrew hindi japanese chinese korean
        vietnamese deutsch englisch español inglés français anglais italiano""",
}
ROLE_BY_TITLE = {title: role for role, titles in TITLES.items() for title in titles.split()}
NUMBERING_TITLES = {"", "id", "no", "nr", "number", "index", "rank"}
EXPORT_TITLES = ["guid", "note type", "deck", "tags"]


@dataclass
class Layout:
    roles: list[Role]
    html: bool = False
    heading_rows: int = 0
    """Rows above the table, such as its name."""
    title_row: bool = False
    titles: list[str] = field(default_factory=list)

    @property
    def first_row(self) -> int:
        return self.heading_rows + self.title_row

    @property
    def field_columns(self) -> list[int]:
        return [i for role in FIELD_ROLES for i, given in enumerate(self.roles) if given == role]


def guess_layout(table: Table, *, title_row: bool | None = None) -> Layout:
    if not table.rows:
        raise UnreadableFile(gettext_noop("There are no cards in this file."))
    # A file with Anki's headers says all there is to know about itself.
    declared = bool(table.headers.keys() - {"separator"})
    heading_rows = 0 if declared else _count_heading_rows(table.rows)
    first = table.rows[heading_rows].cells
    if title_row is None:
        title_row = not declared and _are_titles(first)
    titles = first if title_row else []
    if not titles and "columns" in table.headers:
        titles = table.headers["columns"].split(table.separator)
    body = table.rows[heading_rows + title_row :]
    if not body:
        raise UnreadableFile(gettext_noop("This file has column titles, but no cards."))
    width = _width(body, table.separator, len(titles), declared=declared)
    titles = [title.strip() for title in titles[:width]] + [""] * (width - len(titles))

    html = table.headers.get("html", "").lower()
    return Layout(
        roles=_roles(table.headers, titles, body, declared=declared or is_export(titles)),
        html=html == "true" if html else is_export(titles) or _has_markup(body),
        heading_rows=heading_rows,
        title_row=title_row,
        titles=titles,
    )


def is_export(titles: list[str]) -> bool:
    return titles[: len(EXPORT_TITLES)] == EXPORT_TITLES


def _key(title: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", title[:100].casefold())


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _are_titles(cells: list[str]) -> bool:
    keys = {_key(cell) for cell in cells if cell.strip()}
    known = keys & ROLE_BY_TITLE.keys()
    telling = known & {"tags", "guid", "deck", "front", "definition", "translation", "meaning"}
    short = all(len(cell) <= 40 for cell in cells)
    return short and (len(known) >= 2 or (bool(telling) and len(keys) > 2))


def _count_heading_rows(rows: list[Row]) -> int:
    """Lone cells at the top, when column titles or a gap follow or they hold no separator."""
    sample = rows[:SAMPLE_ROWS]
    count = next((i for i, row in enumerate(sample) if _filled(row.cells) > 1), 0)
    for index, row in enumerate(sample[1:MAX_HEADING_ROWS], 1):
        above = sample[:index]
        if _are_titles(row.cells) and all(_filled(one.cells) < _filled(row.cells) for one in above):
            return index
    if not 0 < count <= MAX_HEADING_ROWS or any("{{c" in row.cells[0] for row in rows[:count]):
        return 0
    gap = rows[count].line > rows[count - 1].line + 1
    return count if gap or all(len(row.cells) == 1 for row in rows[:count]) else 0


def _width(rows: list[Row], separator: str, titled: int, *, declared: bool) -> int:
    widths = Counter(len(row.cells) for row in rows)
    width = max([titled, *widths])
    if not declared and separator not in ("", "\t") and len(widths.keys() - {1}) > 1:
        # Uneven rows come from unquoted separators in the text, which stay in the last column.
        later = [cell for row in rows[:SAMPLE_ROWS] for cell in row.cells[2:]]
        prose = len(separator) > 1 or sum(cell[:1] == " " for cell in later) > len(later) / 2
        width = titled or (2 if prose else width)
    limits.check_count(width, limits.TABLE_COLUMNS, gettext_noop("columns"))
    return width


def _roles(
    headers: dict[str, str], titles: list[str], rows: list[Row], *, declared: bool
) -> list[Role]:
    def column(index: int) -> list[str]:
        return [_cell(row, index) for row in rows[:SAMPLE_ROWS]]

    roles: dict[int, Role] = {}
    for role in (Role.GUID, Role.NOTE_TYPE, Role.DECK, Role.TAGS):
        number = headers.get(f"{role} column", "")
        if number.isdecimal() and len(number) < 5 and 1 <= int(number) <= len(titles):
            roles[int(number) - 1] = role
    for index, title in enumerate(titles):
        titled = ROLE_BY_TITLE.get(_key(title), Role.EXTRA)
        in_order = declared and titled in FIELD_ROLES
        if titled != Role.EXTRA and titled not in roles.values() and not in_order:
            roles.setdefault(index, titled)
        elif not (declared or title or any(_cell(row, index) for row in rows)):
            roles[index] = Role.SKIP

    free = [index for index in range(len(titles)) if index not in roles]
    if not declared and len(free) > 2 and not any(titles) and _are_tags(column(free[-1])):
        roles[free.pop()] = Role.TAGS
    numbered = free and _key(titles[free[0]]) in NUMBERING_TITLES and _is_numbering(column(free[0]))
    if numbered and not declared and len(free) > 2:
        free.append(free.pop(0))
    for role in (Role.FRONT, Role.BACK):
        if role not in roles.values() and free:
            roles[free.pop(0)] = role
    return [roles.get(index, Role.EXTRA) for index in range(len(titles))]


def _cell(row: Row, index: int) -> str:
    return row.cells[index].strip() if index < len(row.cells) else ""


def _are_tags(cells: list[str]) -> bool:
    """Words that look like labels, or a few single words that keep coming back."""
    filled = list(filter(None, cells))
    words = [word for cell in filled for word in cell.split()]
    if not words or not all(TAG_WORD.fullmatch(word[:200]) for word in words):
        return False
    labels = sum("_" in word or "::" in word for word in words)
    repeating = len(set(words)) <= len(filled) / 3 and len(words) <= 3 * len(filled)
    return labels > len(words) / 2 or repeating


def _is_numbering(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cell.isdecimal() for cell in cells)


def _has_markup(rows: list[Row]) -> bool:
    cells = (cell for row in rows for cell in row.cells if "<" in cell or "&" in cell)
    return any(CLOSING_MARKUP.search(cell) and MARKUP.search(cell) for cell in cells)
