"""Small media files for the card and editor tests."""

import io
import wave

import segno
from django.core.files.base import ContentFile

from flashcards.library.media import add_media


def png():
    """A square, 290 pixels a side."""
    file = io.BytesIO()
    segno.make_qr("cairn").save(file, kind="png", scale=10)
    return file.getvalue()


def wav():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 400)
    return file.getvalue()


def store(learner, name, content):
    return add_media(learner=learner, name=name, file=ContentFile(content))
