from uuid import uuid4

import pytest
from django.utils import timezone

from flashcards.library.notes import update_note
from flashcards.study.answering import answer_card
from flashcards.study.look_alikes import keep_apart
from flashcards.study.packs import stock_pack
from recommender.related.links import judge
from tests.factories import make_note
from tests.recommender.related.conftest import CARDS, work


@pytest.fixture
def notes(learner):
    order = ["sodium", "lithium", *(name for name in CARDS if name not in ("sodium", "lithium"))]
    return {name: make_note(learner, *CARDS[name]) for name in order}


def dealt(learner):
    return stock_pack(learner=learner, have=frozenset(), now=timezone.now())["cards"]


def distance(learner, notes):
    order = [card["note"] for card in dealt(learner)]
    return order.index(notes["lithium"].pk) - order.index(notes["sodium"].pk)


def test_look_alikes_are_dealt_apart_and_the_device_is_told(learner, notes):
    assert distance(learner, notes) == 1
    work()
    assert distance(learner, notes) > 5
    assert dealt(learner)[0]["look_alikes"] == [notes["lithium"].pk]


def test_a_look_alike_of_the_card_just_answered_waits(learner, notes):
    work()
    card = notes["sodium"].cards.get()
    answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=4, now=timezone.now())
    assert notes["lithium"].pk not in [card["note"] for card in dealt(learner)[:5]]


@pytest.mark.parametrize("change", ["rewritten", "called unrelated"])
def test_notes_stop_being_look_alikes(learner, notes, online, change):
    work()
    sodium, lithium = notes["sodium"], notes["lithium"]
    if change == "rewritten":
        update_note(learner=learner, note=lithium, fields=["Peru", "Lima"], now=timezone.now())
    else:
        judge(learner=learner, note_id=sodium.pk, other_id=lithium.pk, related=False)
    work()
    assert distance(learner, notes) == 1
    assert not learner.look_alikes.exists()


def test_a_strangers_notes_are_left_alone(learner, stranger, notes):
    list(keep_apart(learner=stranger, pairs=[(notes["dog"].pk, notes["kidney"].pk)]))
    assert not stranger.look_alikes.exists()
    assert not learner.look_alikes.exists()
