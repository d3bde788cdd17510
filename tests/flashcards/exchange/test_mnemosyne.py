import shutil
import sqlite3
from contextlib import closing

from flashcards.exchange import mnemosyne


def test_cloze_markup_and_unknown_types_are_carried_over(shared, tmp_path):
    path = shutil.copyfile(shared / "data/decks/mnemosyne.db", tmp_path / "default.db")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """UPDATE cards SET card_type_id = '5::Mine', fact_view_id = '5::Mine.1',
                extra_data = '{''index'': ' || (3 - _id) || '}' WHERE _fact_id = 2;
            INSERT INTO data_for_fact VALUES (2, 'text', '[Rome:city] is <$>a[0]</$>
in [Italy]');
            UPDATE cards SET card_type_id = '4', active = 0 WHERE _id = 1;"""
        )

    found = mnemosyne.read_mnemosyne(path)

    other, cloze = found.notes[:2]
    assert cloze.fields == "{{c1::Rome::city}} is [$]a[0][/$]<br>in {{c2::Italy}}"
    assert [card.ordinal for card in found.cards if card.note_id == cloze.id] == [1, 0]
    assert (other.fields, found.cards[0].suspended) == ("front\x1fback", True)
    assert found.notices[mnemosyne.OTHER_TYPE].count == 1
