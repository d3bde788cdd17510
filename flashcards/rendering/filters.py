"""What each `{{filter:Field}}` does to a field's HTML."""

import html
import re
from dataclasses import dataclass

from flashcards.rendering import cloze
from flashcards.rendering.text import is_empty, strip_tags

# A base starts only after a boundary, so a long run without a reading is scanned once.
_READING = re.compile(r" ?(?<![^ >\]])([^ >\[\]]+)\[([^\[\]]+)\]")
_READING_FORMS = {
    "furigana": r"<ruby><rb>\1</rb><rt>\2</rt></ruby>",
    "kanji": r"\1",
    "kana": r"\2",
}


@dataclass(frozen=True, slots=True)
class Place:
    """Where a field is being inserted."""

    field_name: str
    card_number: int
    question: bool


def apply_filter(name: str, value: str, place: Place) -> str:
    """Unknown filters belong to add-ons, and pass the field through."""
    if name == "cloze":
        return cloze.render(value, place.card_number, question=place.question)
    if name == "cloze-only":
        return ", ".join(cloze.active_texts(value, place.card_number, question=place.question))
    if name == "text":
        return strip_tags(value)
    if name == "hint":
        return _hint(value, place.field_name)
    if name in _READING_FORMS:
        return _readings(value, _READING_FORMS[name])
    if name.startswith("tts "):
        return f"[anki:tts lang={name[4:].strip()}]{value}[/anki:tts]"
    return value


def _hint(value: str, label: str) -> str:
    if is_empty(value):
        return ""
    return (
        f' <a class="hint" href="#" role="button" data-hint>{html.escape(label)}</a>'
        f'<div class="hint" style="display:none">{value}</div> '
    )


def _readings(value: str, form: str) -> str:
    return _READING.sub(
        lambda found: found[0] if found[2].startswith("sound:") else found.expand(form),
        value.replace("&nbsp;", " "),
    )
