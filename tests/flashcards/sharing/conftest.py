from uuid import uuid4

import pytest
from django.test import Client
from django.utils import timezone

from flashcards.library.notes import update_note
from flashcards.study.answering import answer_card
from tests.conftest import make_learner
from tests.sharing import settle


@pytest.fixture
def author(db):
    return make_learner("author")


@pytest.fixture
def edit():
    """Changes the note with that front, and lets the change travel."""

    def change(who, front, *fields, **options):
        note = who.notes.get(sort_text=front)
        update_note(learner=who, note=note, fields=fields or None, now=timezone.now(), **options)
        settle()

    return change


@pytest.fixture
def answer():
    def give(who, front, *grades):
        who.refresh_from_db()
        card = who.cards.get(note__sort_text=front, ordinal=0)
        for grade in grades:
            now = timezone.now()
            answer_card(learner=who, card_id=card.pk, answer_id=uuid4(), grade=grade, now=now)
        card.refresh_from_db()
        return card

    return give


@pytest.fixture
def notes_of():
    def fields(who):
        who.refresh_from_db()
        return sorted(note.fields for note in who.notes)

    return fields


@pytest.fixture
def web_of():
    def signed_in(who):
        client = Client()
        client.force_login(who.user)
        return client

    return signed_in
