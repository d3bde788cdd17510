import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from flashcards.exchange.problems import Notices, UnreadableFile
from flashcards.exchange.tables.entries import read_entries
from flashcards.exchange.tables.layout import guess_layout
from flashcards.exchange.tables.spreadsheet import read_workbook
from flashcards.exchange.tables.text import read_text, split_text
from flashcards.exchange.tables.writer import guard, unguard

WORDS = [["niño", "boy, child"], ["año", "year"], ["corazón", "heart"]]


def entries(table, notices=None):
    return list(read_entries(table, guess_layout(table), Notices() if notices is None else notices))


def fields(text, **separators):
    return [entry.fields for entry in entries(split_text(text, **separators))]


@pytest.mark.parametrize(
    "text",
    [
        "niño\tboy, child\naño\tyear\ncorazón\theart",
        'niño,"boy, child"\r\naño,year\r\ncorazón,heart\r\n',
        "niño,boy, child\naño,year\ncorazón,heart",
        "niño;boy, child;;\n;;;\naño;year;;\ncorazón;heart;;",
        "niño - boy, child\n\naño - year\n\ncorazón - heart",
        "niño | boy, child\raño | year\rcorazón | heart",
        "niño\tboy, child;año\tyear;corazón\theart;",
        "My words;\n\nFront;Back\nniño;boy, child\naño;year\ncorazón;heart",
        "Week 3\nniño\tboy, child\naño\tyear\ncorazón\theart",
        "ANSWER\tQuestion \nboy, child\tniño\nyear\taño\nheart\tcorazón",
        "```csv\nniño;boy, child\n# nouns\naño;year\ncorazón;heart\n```",
        "| Word | Meaning |\n|---|:--|\n| niño | boy, child |\n| año | year |\n| corazón | heart |",
        'niño, "boy, child"\naño, year\ncorazón, heart',
        "sep=;\nnin\u0303o;boy, child\naño;year\ncorazón;heart",
        "#separator:Pipe\n#html:false\nniño|boy, child\naño|year\ncorazón|heart",
    ],
)
def test_the_same_words_however_they_were_saved(text):
    assert fields(text) == WORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings(tmp_path, encoding):
    path = tmp_path / "words.txt"
    path.write_text("\n".join(map("\t".join, WORDS)), encoding)

    assert [entry.fields for entry in entries(read_text(path))] == WORDS


def test_any_separators_can_be_named():
    text = "a=>1\nmore##b=>2"

    assert fields(text, separator="=>", row_separator="##") == [["a", "1<br>more"], ["b", "2"]]


def test_a_stray_quote_swallows_nothing():
    text = '"open\t1\nplain\t2\ninch\t5"\n"To be" or not\t3\n#hash\t4'

    assert [front for front, _ in fields(text)] == [
        '"open',
        "plain",
        "inch",
        '"To be" or not',
        "#hash",
    ]


def test_markup_is_kept_only_where_the_file_is_html():
    assert fields("a<b\tList<T>")[0] == ["a&lt;b", "List&lt;T&gt;"]
    assert fields("<b>a</b>\tone<br>two")[0] == ["<b>a</b>", "one<br>two"]
    assert fields("#html:false\n<b>a</b>\tb")[0] == ["&lt;b&gt;a&lt;/b&gt;", "b"]


def test_a_numbering_column_is_not_the_question():
    assert fields("No.,English,German\n1,dog,Hund\n2,cat,Katze")[0] == ["dog", "Hund", "1"]


def test_a_third_column_is_tags_only_if_it_looks_like_them():
    (tagged, _), (explained, _) = (
        entries(split_text(f"a\t1\t{third}\nb\t2\t{third}")) for third in ("unit_1", "Quite so.")
    )

    assert (tagged.fields, tagged.tags) == (["a", "1"], "unit_1")
    assert (explained.fields, explained.tags) == (["a", "1", "Quite so."], "")


def test_cells_of_a_workbook_read_as_they_are_shown(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (
        ["Term", "Definition"],
        [],
        [1914, 0.1 + 0.2],
        ["D-Day", datetime.date(1944, 6, 6)],
    ):
        workbook.active.append(row)
    workbook.create_sheet("Empty")
    workbook.save(tmp_path / "a.xlsx")

    (table,) = read_workbook(tmp_path / "a.xlsx").values()

    assert [entry.fields for entry in entries(table)] == [["1914", "0.3"], ["D-Day", "1944-06-06"]]


@pytest.mark.parametrize("text", ["", " \n\n", "Front,Back\n"])
def test_a_table_without_cards_says_so(text):
    with pytest.raises(UnreadableFile, match="no cards"):
        fields(text)


@given(st.text('xy"\t,;\n #', max_size=60))
def test_every_row_becomes_a_note_or_a_notice(text):
    table, notices = split_text(text), Notices()
    assume(table.rows)

    count = len(entries(table, notices))

    assert count + sum(notice.count for notice in notices.values()) == len(table.rows)


@given(
    st.lists(st.lists(st.from_regex(r'[ab][ab",;\n ]*', fullmatch=True), min_size=2, max_size=2))
)
def test_proper_csv_is_read_exactly(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)

    table = split_text(f"#separator:comma\n{file.getvalue()}")

    assert [row.cells for row in table.rows] == rows


@given(st.text("'=+-@\t a", max_size=5))
def test_a_guarded_cell_is_no_formula_and_comes_back(cell):
    assert not guard(cell).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
    assert unguard(guard(cell)) == cell
