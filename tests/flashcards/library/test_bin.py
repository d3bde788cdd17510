from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.library import bin
from flashcards.library.cards import move_cards
from flashcards.library.decks import ensure_deck
from flashcards.study.answering import answer_card
from tests.factories import make_note


def empty_expired(days_later=0):
    with time_machine.travel(timezone.now() + timedelta(days=days_later)):
        job = jobs.enqueue("empty-bin", None)
        jobs.run(job.pk)
    job.refresh_from_db()
    assert job.state == "done"


def bin_deck(learner, name):
    return bin.bin_deck(learner=learner, deck=learner.decks.get(name=name), now=timezone.now())


def bin_note(learner, note):
    return bin.bin_notes(learner=learner, note_ids=[note.pk], now=timezone.now())


def restore(learner, deletion):
    bin.restore(learner=learner, deletion_id=deletion.pk, now=timezone.now())


def visible(learner):
    return sorted(deck.name for deck in learner.decks), learner.notes.count(), learner.cards.count()


@pytest.fixture
def split_note(learner):
    """One card in A::B and one in C."""
    note = make_note(learner, stock="reversed", deck="A::B")
    elsewhere = ensure_deck(learner=learner, name="C")
    move_cards(learner=learner, card_ids=[note.cards.last().pk], deck=elsewhere)
    return note


def test_a_deck_goes_with_those_below_it_and_comes_back_whole(learner, split_note):
    make_note(learner, deck="A")
    before = visible(learner)

    deletion = bin_deck(learner, "A")

    assert visible(learner) == (["C"], 1, 1)
    assert [(d.cards, d.decks) for d in bin.contents(learner, timezone.now())] == [(2, 2)]
    restore(learner, deletion)
    assert (visible(learner), learner.deletions.count()) == (before, 0)


def test_restoring_a_note_brings_back_the_deck_that_it_needs(learner):
    deletion = bin_note(learner, make_note(learner, deck="A::B"))
    make_note(learner, deck="A::B")
    bin_deck(learner, "A")

    restore(learner, deletion)

    assert visible(learner) == (["A", "A::B"], 1, 1)


def test_erasing_one_trip_leaves_another_whole(learner, split_note):
    lone = bin_note(learner, make_note(learner, deck="C"))
    first, second = bin_deck(learner, "A"), bin_deck(learner, "C")

    bin.erase(learner=learner, deletion_id=second.pk, now=timezone.now())
    empty_expired()
    restore(learner, first), restore(learner, lone)

    assert visible(learner) == (["A", "A::B", "C"], 2, 2)


def test_the_bin_keeps_things_for_30_days_and_their_answers_for_ever(learner):
    note, kept = make_note(learner), make_note(learner)
    card = note.cards.get()
    answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=3, now=timezone.now())
    bin_note(learner, note)

    empty_expired(days_later=29)
    assert learner.all_notes.count() == 2
    empty_expired(days_later=31)

    assert (list(learner.all_notes.all()), learner.deletions.count()) == ([kept], 0)
    assert list(learner.reviews.values_list("card", "former_card")) == [(None, card.pk)]


def test_a_stranger_can_neither_delete_nor_restore(learner, stranger):
    note = make_note(learner)
    with pytest.raises(Refused):
        bin_note(stranger, note)
    deletion = bin_note(learner, note)
    with pytest.raises(Refused):
        restore(stranger, deletion)
