"""One of everything that a learner can own, for tests that visit every route."""

import re
from datetime import timedelta
from uuid import uuid4

from django.apps import apps
from django.core.files.base import ContentFile
from django.urls import URLResolver, get_resolver
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from cairn.accounts.models import Invitation
from flashcards.actions import act_on_cards
from flashcards.library.bin import bin_notes
from flashcards.library.media import add_media
from flashcards.models import DaysOff, Exam, Job
from flashcards.study.answering import answer_card
from flashcards.transfer.parcels import store_parcel
from recommender.related.links import judge
from tests.factories import make_note
from tests.landmarks.events import make_event
from tests.landmarks.history import furnish_timeline
from tests.recommender.tags.furniture import furnish_tags
from tests.sharing import furnish_sharing

SECRET = "zqxsecret"
FILE_NAME = "picture.png"


def furnish(learner):
    """Gives the value for each URL argument. Every text that the learner owns holds `SECRET`."""
    now = timezone.now()
    add_media(learner=learner, name=FILE_NAME, file=ContentFile(SECRET.encode()))
    note = make_note(learner, f"{SECRET} front", SECRET, deck=f"{SECRET} deck", tags=[SECRET])
    card = note.cards.get()
    note.note_type.name = f"{SECRET} type"
    note.note_type.save()
    answer = answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=1, now=now)
    binned = make_note(learner, f"{SECRET} binned", deck=card.deck.name)
    furnish_tags(learner, note, card.deck, SECRET)
    kin = make_note(learner, f"{SECRET} linked", deck=card.deck.name)
    table = ContentFile(f"{SECRET},{SECRET}".encode())
    parcel = store_parcel(learner=learner, name=f"{SECRET}.csv", file=table)
    soon = now.date() + timedelta(days=20)
    event = make_event(learner, f"{SECRET} trip", now.date() - timedelta(days=3), location=SECRET)
    return {
        "deck_id": card.deck_id,
        "note_id": note.pk,
        "card_id": card.pk,
        "note_type_id": note.note_type_id,
        "ordinal": 0,
        "tag_id": note.tags.get().pk,
        "answer_id": answer.answer_id,
        "name": FILE_NAME,
        "deletion_id": bin_notes(learner=learner, note_ids=[binned.pk], now=now).pk,
        "exam_id": Exam.objects.create(owner=learner, title=SECRET, deck=card.deck, date=soon).pk,
        "days_off_id": DaysOff.objects.create(
            owner=learner, title=SECRET, first=soon, last=soon
        ).pk,
        "invitation_id": Invitation.objects.create(created_by=learner.user).pk,
        "action_name": "suspend",
        "change_id": act_on_cards(
            learner=learner, action="flag", card_ids=[card.pk], arguments={"flag": 1}, now=now
        ).pk,
        "savedsearch_id": learner.saved_searches.create(name=SECRET, query=SECRET).pk,
        "parcel_id": parcel.pk,
        "calendar_id": event.calendar_id,
        "event_id": event.pk,
        **furnish_timeline(learner, event, card.deck, SECRET),
        "goal_id": learner.goals.create(text=SECRET, first_set_at=now, set_at=now).pk,
        "note_link_id": judge(learner=learner, note_id=note.pk, other_id=kin.pk, related=True).pk,
        **furnish_sharing(learner, card.deck, SECRET),
        "job_id": Job.objects.create(
            owner=learner, kind="import", state="failed", message=SECRET, arguments={"name": SECRET}
        ).pk,
        "uidb64": urlsafe_base64_encode(str(learner.pk).encode()),
        "token": "not-a-token",
        "code": "not-an-invitation",
    }


def routes(patterns=None, prefix=""):
    """Every route outside Django's admin, as its name and its pattern."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(entry.pattern)
        if not isinstance(entry, URLResolver):
            yield entry.name, pattern
        elif entry.namespace != "admin":
            yield from routes(entry.url_patterns, pattern)


def address(pattern, arguments):
    def value(argument):
        assert argument[1] in arguments, f"give furnish() a {argument[1]} for {pattern}"
        return str(arguments[argument[1]])

    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", value, pattern)


def all_rows():
    return {
        (model._meta.label, row[model._meta.pk.attname]): row
        for model in apps.get_models()
        for row in model._base_manager.values()
    }
