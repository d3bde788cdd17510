"""Checking the values in a backup, which anyone may have edited."""

import base64
from collections.abc import Sequence
from typing import Any
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Field

from flashcards.memory import RecallModel, pack
from flashcards.models import Card, Review
from flashcards.models.learners import MOST_MINUTES

# Beyond this no date can be made of a time.
LAST_MS = 2**47
BAD_VALUE = (ValidationError, ValueError, TypeError, KeyError, AttributeError, OverflowError)


def checked(field: Field[Any, Any], values: Sequence[Any]) -> Sequence[Any]:
    """A column as Python values. Raises one of `BAD_VALUE`."""
    given = [value for value in values if value is not None]
    if len(given) < len(values) and not field.null:
        raise ValueError(field.name)
    if not given:
        return values
    if isinstance(field, models.IntegerField | models.FloatField):
        _check_numbers(field, given)
        return values
    if isinstance(field, models.BinaryField):
        return _checked_bytes(field, values)
    if isinstance(field, models.JSONField):
        for value in given:
            _check_json(field, value)
        return values
    blank = {""} if field.blank else set()
    if field.name == "time_zone" and not set(given) - blank <= available_timezones():
        raise ValueError(field.name)
    if field.choices or isinstance(field, models.CharField):
        for value in set(given) - {""}:
            field.clean(value, None)
    if any("\0" in value for value in given if isinstance(value, str)):
        raise ValueError(field.name)
    return [value if value is None else field.to_python(value) for value in values]


def _check_numbers(field: Field[Any, Any], numbers: list[Any]) -> None:
    allowed = {int, float} if isinstance(field, models.FloatField) else {int}
    if not set(map(type, numbers)) <= allowed:
        raise TypeError(field.name)
    extremes = {min(numbers), max(numbers)}
    if field.name.endswith("_ms") and max(map(abs, extremes)) > LAST_MS:
        raise ValueError(field.name)
    for number in set(numbers) if field.choices else extremes:
        field.clean(number, None)


def _checked_bytes(field: Field[Any, Any], values: Sequence[Any]) -> list[bytes | None]:
    decoded = [
        None if value is None else base64.b64decode(value, validate=True) for value in values
    ]
    if field.model not in (Card, Review):
        return decoded
    # Another version's memories mean nothing here, and the refit after a restore makes new ones.
    (blank,) = pack(RecallModel.prior().new(1))
    return [memory if memory and len(memory) == len(blank) else None for memory in decoded]


def _check_json(field: Field[Any, Any], value: Any) -> None:
    """Only the shapes that pages rely on."""
    match field.model.__name__, field.name:
        case "NoteType", "fields":
            fits = bool(value) and all(isinstance(part["name"], str) for part in value)
        case "NoteType", "templates":
            texts = [part[key] for part in value for key in ("name", "front", "back")]
            fits = bool(texts) and all(isinstance(text, str) for text in texts)
        case "Learner", "weekday_minutes":
            fits = len(value) in (0, 7) and all(0 <= minutes <= MOST_MINUTES for minutes in value)
        case "Review", "state":
            fits = all(isinstance(value[count], int) for count in ("reps", "lapses"))
        case "Card" | "Deck" | "NoteType", _:
            fits = isinstance(value, dict)
        case _:
            fits = True
    if not fits:
        raise ValueError(field.name)
