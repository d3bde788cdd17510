from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from flashcards import jobs
from flashcards.library.bin import bin_notes
from flashcards.library.cards import bury_cards, flag_cards, suspend_cards
from flashcards.library.notes import update_note
from flashcards.models import Job, Note
from flashcards.search import SearchError, find_cards, index, keyword, registry
from flashcards.search.listing import page_of
from flashcards.search.syntax import DEEPEST_NESTING, MOST_TERMS
from flashcards.study.answering import answer_card, undo_answer
from flashcards.study.log import set_due_days
from tests.factories import make_cards, make_note


def found(learner, query):
    cards = find_cards(learner=learner, query=query, now=timezone.now())
    return sorted(cards.values_list("note__sort_text", flat=True))


def build_index():
    jobs.run(Job.objects.create(kind="index-notes").pk)


@pytest.fixture(params=["before indexing", "indexed"])
def words(request, learner, stranger):
    for front, back in [
        ("dog", "der Hund"),
        ("<b>hot</b>dog", ""),
        ("dogma", "Straße über"),
        ("МОСКВА", "ΟΔΟΣ"),
        ("黒猫", "猫舌です"),
        ("山", "100% a_b"),
        ("picture", '<img src="cat.png">3:30 &lt;x&gt;'),
    ]:
        make_note(learner, front, back)
        make_note(stranger, front, back)
    make_note(learner, "the {{c1::capital::hint}} of Peru", "", stock="cloze")
    if request.param == "indexed":
        build_index()


def test_words_are_found_in_every_script_and_case(learner, words):
    cloze = "the {{c1::capital::hint}} of Peru"
    expected = {
        "DOG": ["dog", "dogma", "hotdog"],
        "hotdog": ["hotdog"],
        "w:dog": ["dog"],
        "w:dog*": ["dog", "dogma"],
        "d_g -ma": ["dog", "hotdog"],
        "h*dog": ["hotdog"],
        "москва": ["МОСКВА"],
        "οδος": ["МОСКВА"],
        "STRASSE": ["dogma"],
        "u\u0308ber": ["dogma"],
        "uber": [],
        "nc:UBER": ["dogma"],
        "猫": ["黒猫"],
        "す": ["黒猫"],
        "です": ["黒猫"],
        "山": ["山"],
        "犬": [],
        "%": ["山"],
        r"\_": ["山"],
        r"3\:30": ["picture"],
        "cat.png": ["picture"],
        "<img": ["picture"],
        "<x>": ["picture"],
        "src": [],
        "front:dog": ["dog"],
        "FR*:*dog": ["dog", "hotdog"],
        "back:": ["hotdog"],
        "back:*<img*": ["picture"],
        "back:nc:*uber": ["dogma"],
        "back:re:^der": ["dog"],
        "re:^москва": ["МОСКВА"],
        r"re:\d{3}%": ["山"],
        r"re:\p{Han}{2}": ["黒猫"],
        '"capital of"': [],
        '"sc:capital of"': [cloze],
        "sc:hint": [],
        "sc:hund": ["dog"],
        "nofield:dog or 山": ["山"],
        "-nofield:x -o -c -山 -猫": ["МОСКВА"],
    }
    assert {query: found(learner, query) for query in expected} == expected


def test_the_index_follows_edits_deletions_and_additions(learner):
    edited, erased = make_note(learner, "walrus"), make_note(learner, "narwhal")
    build_index()

    update_note(learner=learner, note=edited, fields=["penguin", "鳥"], now=timezone.now())
    Note.objects.filter(pk=erased.pk).delete()
    make_note(learner, "penguins")

    assert found(learner, "walrus or narwhal") == []
    assert found(learner, "penguin") == ["penguin", "penguins"]
    assert found(learner, "鳥") == ["penguin"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="the index is SQLite's")
def test_the_index_spares_a_search_from_reading_other_notes(learner):
    wanted = make_note(learner, "walrus 猫")
    make_note(learner, "narwhal")
    build_index()

    for text in ("walrus", "wa", "猫"):
        assert list(Note.objects.filter(index.narrowed([text], "pk"))) == [wanted]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="the index is SQLite's")
def test_the_index_starts_again_after_a_migration_drops_its_triggers(learner):
    note = make_note(learner, "walrus")
    build_index()
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER note_index_update")
    update_note(learner=learner, note=note, fields=["penguin"], now=timezone.now())

    index.install("default")

    assert found(learner, "penguin") == ["penguin"]


@pytest.mark.parametrize("few", [1, 1000])
def test_decks_and_tags_include_those_below(learner, monkeypatch, few):
    monkeypatch.setattr("flashcards.search.names.COMMON", few)
    make_note(learner, "a", deck="Языки", tags=["Verb::Past", "x"])
    make_note(learner, "b", deck="Языки::My French", tags=["verbs", "x"])
    make_note(learner, "c", deck="Языки2", stock="reversed")
    expected = {
        "deck:языки": ["a", "b"],
        'deck:"языки::my french"': ["b"],
        "deck:*french": ["b"],
        "deck:french": [],
        "-deck:nowhere card:1": ["a", "b", "c"],
        "tag:verb": ["a"],
        "tag:verb*": ["a", "b"],
        "tag:x": ["a", "b"],
        "-tag:x": ["c", "c"],
        "tag:none": ["c", "c"],
        "tag:re:past$": ["a"],
        '"note:both ways"': ["c", "c"],
        "card:2": ["c"],
        "card:backward": ["c"],
        "-card:nothing -note:nothing tag:x": ["a", "b"],
    }
    assert {query: found(learner, query) for query in expected} == expected


def test_cards_are_found_by_their_state_and_history(learner):
    now = timezone.now()
    with time_machine.travel(now - timedelta(days=3)):
        ids = [card.pk for card in make_cards(learner, 6)]
        answer_card(learner=learner, card_id=ids[1], answer_id=uuid4(), grade=4, now=timezone.now())
    answer_card(learner=learner, card_id=ids[2], answer_id=uuid4(), grade=1, now=now)
    undone = answer_card(learner=learner, card_id=ids[0], answer_id=uuid4(), grade=1, now=now)
    undo_answer(learner=learner, answer_id=undone.answer_id, now=now)
    today = learner.calendar.today(now)
    set_due_days(learner=learner, days={ids[1]: today + 7, ids[3]: today}, now=now)
    suspend_cards(learner=learner, card_ids=ids[4:5])
    bury_cards(learner=learner, card_ids=ids[5:], now=now)
    flag_cards(learner=learner, card_ids=ids[5:], flag=4)
    expected = {
        "is:new": "045",
        "is:learn": "2",
        "is:review": "13",
        "is:due -is:learn": "3",
        "-is:due -is:learn": "0145",
        "is:suspended": "4",
        "is:buried": "5",
        "flag:4 flag:blue": "5",
        "added:3": "",
        "added:4": "012345",
        "rated:1": "2",
        "rated:4": "12",
        "rated:4:4": "1",
        "prop:rated=-3": "1",
        "introduced:1": "2",
        "-introduced:1": "01345",
        "resched:1": "13",
        "prop:due=7": "1",
        "prop:due>7": "",
        "-prop:due>=7": "02345",
        "prop:ivl>=9": "1",
        "prop:reps>0": "12",
        "prop:reps=0": "0345",
        "prop:r>0": "12",
        "prop:s>0": "12",
        "prop:d>=0": "12",
        f"cid:{ids[0]},{ids[3]}": "03",
    }
    numbers = {query: "".join(text[1] for text in found(learner, query)) for query in expected}
    assert numbers == expected


def test_the_bin_is_not_searched(learner):
    bin_notes(learner=learner, note_ids=[make_note(learner, "dog").pk], now=timezone.now())
    assert found(learner, "dog or re:dog or front:dog") == []


@pytest.mark.parametrize(
    "term",
    [
        *("is:old", "flag:9", "added:x", "rated:1:5", "prop:size>1", "prop:reps", "cid:1,"),
        *(r"a\q", "re:[a", '"re:(?R)"', '"re:((a{999}){999}){999}"', '"re:(?x)a{9 9}"'),
    ],
)
def test_a_bad_term_is_pointed_at(learner, term):
    query = f"dog {term} cat"
    with pytest.raises(SearchError) as caught:
        found(learner, query)
    assert caught.value.split(query) == ("dog ", term, " cat")


def test_a_pattern_that_would_run_for_ever_is_stopped(learner, monkeypatch):
    monkeypatch.setattr(registry, "MOST_SECONDS", 0.1)
    make_note(learner, "a" * 60 + "!")
    with pytest.raises(SearchError, match="too long"):
        found(learner, '"re:^(a|aa)+$"')


@pytest.mark.parametrize("term", ["dog", "tag:x", "prop:rated<=-1", "prop:ease!=2", "sc:<b"])
def test_the_largest_searches_allowed_do_run(learner, term):
    make_note(learner, "cat", tags=["x"])
    nested = term
    for _ in range(DEEPEST_NESTING):
        nested = f"cat or {term} -({nested})"
    assert found(learner, nested) == ["cat"]
    assert found(learner, " or ".join(["cat", *[term] * (MOST_TERMS - 1)])) == ["cat"]


def test_another_app_can_add_a_term(learner, monkeypatch):
    monkeypatch.setitem(registry.keywords, "longer", None)
    keyword("longer", "longer:3", "")(lambda scope, value: Q(note__sort_text__gt=value))
    make_cards(learner, 3)
    assert found(learner, "LONGER:Q1") == ["Q2"]


def test_text_sorts_by_number_and_without_case(learner):
    for front in ["b", "10", "Яма", "A", "9", "арка", "C"]:
        make_note(learner, front)
    page = page_of(learner=learner, query="", sort="text", start=0, size=9, now=timezone.now())
    assert [row.title for row in page.rows] == ["9", "10", "A", "b", "C", "арка", "Яма"]
