"""Notes written and cards studied on chosen days."""

from datetime import UTC, datetime, time, timedelta
from io import BytesIO
from uuid import uuid4

import time_machine
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image

from flashcards.library.media import add_media
from flashcards.study.answering import answer_card
from tests.factories import make_note
from tests.landmarks.events import make_event


def noon(day):
    return datetime.combine(day, time(12), UTC)


def write(learner, front, day, *, studied=None, back="Back", deck="Deck"):
    with time_machine.travel(noon(day)):
        card = make_note(learner, front, back, deck=deck).cards.get()
    if studied:
        study(learner, card, studied)
    return card


def study(learner, card, day):
    answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=3, now=noon(day))


def picture(learner, name, *colours):
    """The tag for a new picture in equal stripes."""
    image = Image.new("RGB", (600, 400))
    for at, colour in enumerate(colours):
        image.paste(colour, (600 * at // len(colours), 0, 600, 400))
    image.save(file := BytesIO(), "PNG")
    add_media(learner=learner, name=name, file=ContentFile(file.getvalue()))
    return f'<img src="{name}">'


def furnish_timeline(learner, event, deck, secret):
    """A pin, a picture, and a planned exam whose event is gone."""
    note = make_note(learner, secret, picture(learner, f"{secret}.png", "red"), deck=deck.name)
    media = learner.media.get(name=f"{secret}.png")
    soon = timezone.localdate() + timedelta(days=30)
    exam = learner.exams.create(title=secret, deck=deck, date=soon)
    make_event(learner, f"{secret} exam", soon + timedelta(days=1), subject="exam")
    lost = learner.decisions.create(title=secret, exam=exam, first_day=1, last_day=1)
    return {
        "anchor_id": learner.anchors.create(deck=deck, event=event).pk,
        "burst_id": learner.bursts.create(day=1, notes=1, signature=0, note=note, media=media).pk,
        "decision_id": lost.pk,
    }
