import openpyxl
import pytest
from django.core.management import CommandError, call_command

from flashcards.exchange.tables import entries
from flashcards.transfer import report as labels


def contents(learner):
    learner.refresh_from_db()
    cards = learner.cards.filter(ordinal=0).order_by("position")
    return [(one.deck.name, *one.note.fields) for one in cards]


def test_anki_headers_place_and_tag_the_notes(learner, bring, table):
    text = (
        "#separator:semicolon\n#html:true\n#tags:all\n#notetype column:1\n#deck column:2\n"
        "Basic (and reversed card);A::B;<b>uno</b>;one\nCloze;C;{{c1::dos}} {{c2::tres}};\n"
    )

    bring(table(text))

    assert contents(learner) == [
        ("A::B", "<b>uno</b>", "one"),
        ("C", "{{c1::dos}} {{c2::tres}}", ""),
    ]
    assert learner.cards.filter(note__tags__name="all").count() == 4


def test_skipped_rows_are_reported(bring, table):
    report = bring(table("Week 1\n\nFront,Back\nuno,one\n,two"))

    assert report == {
        **{labels.NOTES_ADDED: 1, labels.CARDS_ADDED: 1},
        **{entries.HEADING: 1, entries.TITLE_ROW: 1, entries.EMPTY_FRONT: 1},
    }


@pytest.mark.parametrize(
    ("choice", "backs"),
    [("", ["one!", "two"]), ("keep", ["one", "two"]), ("add", ["one", "two", "one!"])],
)
def test_a_changed_row(learner, bring, table, choice, backs):
    bring(table("uno\tone\ndos\ttwo"))

    bring(table("uno\tone!\ndos\ttwo"), if_present=choice)

    assert [back for _, _, back in contents(learner)] == backs


def test_the_same_front_in_another_deck_is_another_note(learner, bring, table):
    bring(table("bank\tbanco", "Spanish.txt"))

    bring(table("bank\tUfer", "German.txt"))

    assert contents(learner) == [("Spanish", "bank", "banco"), ("German", "bank", "Ufer")]


def test_a_renamed_download_updates_its_deck(learner, bring, table):
    bring(table("a\t1\nb\t2\nc\t3"))

    bring(table("a\t1\nb\t2\nc\t4", "Words (1).txt"))

    assert contents(learner) == [("Words", "a", "1"), ("Words", "b", "2"), ("Words", "c", "4")]


def test_each_sheet_becomes_a_deck_with_all_its_columns(learner, bring, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Word", "Example", "Meaning"], ["ir", "Voy.", "to go"]):
        workbook.active.append(row)
    workbook.create_sheet("Nouns").append(["casa", "house"])
    workbook.save(tmp_path / "Spanish.xlsx")

    bring(tmp_path / "Spanish.xlsx", both_ways=True)

    assert contents(learner) == [
        ("Spanish::Sheet", "ir", "to go", "Voy."),
        ("Spanish::Nouns", "casa", "house"),
    ]
    assert learner.cards.count() == 4


def test_an_unknown_separator_is_asked_for(learner, table):
    path = table("uno<>one\ndos<>two")

    with pytest.raises(CommandError, match="Name the separator"):
        call_command("import", path, "--user", "owner")
    call_command("import", path, "--user", "owner", "--separator", "<>")

    assert contents(learner) == [("Words", "uno", "one"), ("Words", "dos", "two")]
