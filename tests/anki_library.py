"""Anki's own library, as the reference."""

from anki.collection import Collection

AGE_SECONDS = 20 * 365 * 86_400


def old_collection(path):
    """In a new one today is day 0, and Anki takes a filtered card due on day 0 to have no date."""
    anki = Collection(str(path))
    anki.crt -= AGE_SECONDS
    anki.close()
    return Collection(str(path))
