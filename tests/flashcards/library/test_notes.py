from uuid import uuid4

import pytest
from django.utils import timezone

from flashcards.errors import Refused
from flashcards.library.decks import ensure_deck
from flashcards.library.note_types import stock_note_type
from flashcards.library.notes import (
    add_note,
    change_note_type,
    duplicates_of,
    empty_cards,
    update_note,
)
from flashcards.models import Card
from flashcards.study.answering import answer_card
from tests.factories import make_note


def edit(note, **changes):
    return update_note(learner=note.owner, note=note, now=timezone.now(), **changes)


def studied(card):
    answer_card(learner=card.owner, card_id=card.pk, answer_id=uuid4(), grade=3, now=timezone.now())
    return Card.objects.values().get(pk=card.pk)


def ordinals(note):
    return sorted(note.cards.values_list("ordinal", flat=True))


@pytest.mark.parametrize(
    ("stock", "fields", "expected"),
    [
        ("basic", ["a", "b"], [0]),
        ("reversed", ["a", "b"], [0, 1]),
        ("reversed", ["a", "<br>"], [0]),
        ("typed", ["a", "b"], [0]),
        ("cloze", ["{{c1::a}} {{c3::b}}", ""], [0, 2]),
        ("occlusion", ["{{c1::image-occlusion:rect:left=0}}", "<img src=a.png>"], [0]),
    ],
)
def test_each_stock_type_makes_its_cards(learner, stock, fields, expected):
    assert ordinals(make_note(learner, *fields, stock=stock)) == expected


@pytest.mark.parametrize(("stock", "front"), [("basic", " <br>"), ("cloze", "no gaps")])
def test_a_note_with_nothing_to_ask_is_refused(learner, stock, front):
    with pytest.raises(Refused):
        make_note(learner, front, stock=stock)
    assert not learner.all_notes.exists()


def test_a_resent_note_counts_once(learner):
    parts = {
        "note_type": stock_note_type(learner=learner, stock="basic"),
        "deck": ensure_deck(learner=learner, name="Deck"),
    }
    for _ in range(2):
        add_note(learner=learner, fields=["a"], guid="same", now=timezone.now(), **parts)

    assert learner.cards.count() == 1


def test_a_field_cannot_spill_into_the_next(learner):
    assert make_note(learner, "a\x1fb\x00\ud800", "c").fields == ["ab", "c"]


def test_editing_keeps_progress_and_adds_the_new_card_beside_its_sibling(learner):
    note = make_note(learner, "{{c1::a}} b", stock="cloze", deck="Far")
    before = studied(note.cards.get())

    edit(note, fields=["{{c1::changed}} {{c2::b}}"])

    assert note.cards.values().get(ordinal=0) == before
    assert note.cards.get(ordinal=1).deck.name == "Far"


def test_a_card_outlives_its_deletion_and_is_whole_when_that_returns(learner):
    note = make_note(learner, "{{c1::a}} {{c2::b}}", stock="cloze")
    before = studied(note.cards.get(ordinal=1))

    edit(note, fields=["{{c1::a}} b"])
    assert [card.ordinal for card in empty_cards(learner, note)] == [1]
    edit(note, fields=["{{c1::a}} {{c2::b}}"])

    assert note.cards.values().get(ordinal=1) == before


def test_two_devices_editing_different_fields_both_count(learner):
    note = make_note(learner, "a", "b", tags=["kept"])
    on_phone = learner.notes.get()

    edit(note, fields=["A", None])
    edit(on_phone, fields=[None, "B"])

    assert (learner.notes.get().fields, on_phone.tag_names) == (["A", "B"], ["kept"])


def test_a_template_s_own_deck_wins(learner):
    note_type = stock_note_type(learner=learner, stock="reversed")
    note_type.templates[1]["deck"] = "Backwards"
    note_type.save()

    cards = make_note(learner, stock="reversed").cards.order_by("ordinal")

    assert [card.deck.name for card in cards] == ["Deck", "Backwards"]


def test_changing_the_type_keeps_progress_and_every_word(learner):
    note = make_note(learner, "a", "b")
    before = studied(note.cards.get())
    both_ways = stock_note_type(learner=learner, stock="reversed")
    both_ways.fields = [{"name": "Front"}]
    both_ways.templates[1]["front"] = "again {{Front}}"
    both_ways.save()

    change_note_type(learner=learner, note=note, note_type=both_ways, now=timezone.now())

    assert (note.fields, ordinals(note)) == (["a<br>b"], [0, 1])
    assert note.cards.values().get(ordinal=0) == before


def test_duplicates_ignore_case_and_formatting_but_not_more_words(learner, stranger):
    twin = make_note(learner, "<b>Été</b>&nbsp;chaud")
    make_note(learner, "été chaud et sec")
    make_note(stranger, "été chaud")

    assert list(duplicates_of(learner, "ÉTÉ chaud")) == [twin]
    assert not duplicates_of(learner, "<br>")
