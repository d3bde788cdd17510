"""Fill a card's two templates and finish them into HTML."""

import html
import re
from collections.abc import Container, Mapping, Sequence
from typing import Any

from flashcards.rendering import cloze, occlusion
from flashcards.rendering.filters import Place, apply_filter
from flashcards.rendering.generation import shows_a_field
from flashcards.rendering.latex import replace_latex
from flashcards.rendering.maths import replace_maths
from flashcards.rendering.media import scan_css, scan_html
from flashcards.rendering.records import (
    CardError,
    NoteTypeLike,
    RenderedCard,
    Side,
    Sound,
    Translate,
    TypedAnswer,
    gettext_noop,
)
from flashcards.rendering.sounds import extract_sounds
from flashcards.rendering.template import Insert, Template, inserts, parse
from flashcards.rendering.text import is_empty, plain_text

MAX_SIDE_LENGTH = 10_000_000

BUILT_IN_NAMES = frozenset(
    {"", "FrontSide", "Tags", "Deck", "Subdeck", "Card", "Type", "CardFlag", "CardID"}
)
_CARD_NUMBER = re.compile(r"c[0-9]+")
_TYPING_BOX = (
    '<input id="typeans" type="text" dir="auto" autocomplete="off" autocapitalize="off"'
    ' autocorrect="off" spellcheck="false" data-typed>'
)
_TYPING_RESULT = '<code id="typeans" dir="auto" data-typed-result></code>'


def render_card(
    note_type: NoteTypeLike,
    fields: Sequence[str],
    ordinal: int,
    *,
    tags: Sequence[str] = (),
    deck: str = "",
    flag: int = 0,
    card_id: int = 0,
    absent_media: Container[str] = (),
    translate: Translate = str,
) -> RenderedCard:
    """A card that cannot be shown says why on both sides, and in `error`; nothing is raised.

    LaTeX whose picture is in `absent_media` is drawn as maths instead.
    """
    try:
        template = _template_for(note_type, fields, ordinal)
        built_in = {
            "Tags": html.escape(" ".join(tags), quote=False),
            "Deck": html.escape(deck, quote=False),
            "Subdeck": html.escape(deck.rpartition("::")[2], quote=False),
            "Card": html.escape(template["name"], quote=False),
            "Type": html.escape(note_type.name, quote=False),
            "CardFlag": f"flag{flag}",
            "CardID": str(card_id),
            f"c{ordinal + 1}": "1",
        }
        filler = _Filler(note_type, fields, ordinal + 1, built_in)
        question = extract_sounds(filler.fill(template["front"], front_side=None), "q")
        answer = extract_sounds(filler.fill(template["back"], front_side=question.html), "a")
    except CardError as error:
        message = error.describe(translate)
        side = Side(f'<p class="card-error" role="alert">{html.escape(message)}</p>')
        return RenderedCard(side, side, error=message)
    answer = Side(answer.html.replace(_TYPING_BOX, _TYPING_RESULT), answer.sounds)
    return _finish(question, answer, filler.typed, note_type.css, absent_media)


def check_template(source: str, field_names: Container[str]) -> Template:
    """Parse a template, and raise `CardError` if it names a field that does not exist."""
    template = parse(source)
    for name in sorted(template.names - BUILT_IN_NAMES):
        if name not in field_names and not _CARD_NUMBER.fullmatch(name):
            raise CardError(
                gettext_noop("The template asks for “%(name)s”, but there is no such field."),
                name=name,
            )
    return template


def _template_for(
    note_type: NoteTypeLike, fields: Sequence[str], ordinal: int
) -> Mapping[str, Any]:
    index = ordinal if note_type.kind == "standard" else 0
    if not 0 <= index < len(note_type.templates):
        raise CardError(gettext_noop("This card's template no longer exists."))
    if note_type.kind != "standard" and not any(
        ordinal + 1 in cloze.numbers_in(field) for field in fields
    ):
        raise CardError(
            gettext_noop(
                "The note has no cloze deletion number %(number)d, so this card has nothing to"
                " ask. Edit the note to add one."
            ),
            number=ordinal + 1,
        )
    return note_type.templates[index]


class _Filler:
    """Fills the templates of one card, and notes the answer that it asks to be typed."""

    def __init__(
        self, note_type: NoteTypeLike, fields: Sequence[str], number: int, built_in: dict[str, str]
    ) -> None:
        self.names = [field["name"] for field in note_type.fields]
        self.fields = [*fields, *[""] * (len(self.names) - len(fields))]
        self.number = number
        self.built_in = built_in
        self.is_standard = note_type.kind == "standard"
        self.has_masks = not self.is_standard and any(occlusion.MARKER in f for f in fields)
        self.typed: TypedAnswer | None = None
        self.length = 0

    def fill(self, source: str, *, front_side: str | None) -> str:
        question = front_side is None
        fields = self.fields
        if self.has_masks:
            source = occlusion.without_drawing_hooks(source)
            fields = occlusion.with_masks(fields, self.number, question=question)
        values = {"FrontSide": front_side or "", **self.built_in}
        values.update(zip(self.names, fields, strict=False))
        template = check_template(source, values)
        filled = frozenset(name for name in template.names if not is_empty(values.get(name, "")))
        if question and self.is_standard and not shows_a_field(template, filled):
            raise CardError(
                gettext_noop("The front of this card is blank. Edit the note to fill it in.")
            )
        self.length = 0
        return "".join(
            node if isinstance(node, str) else self._insert(node, values, question)
            for node in inserts(template.nodes, filled.__contains__)
        )

    def _insert(self, node: Insert, values: dict[str, str], question: bool) -> str:
        value = self._counted(values.get(node.name, ""))
        if "type" in node.filters:
            return self._typing_box(node, value)
        for name in node.filters:
            value = apply_filter(name, value, Place(node.name, self.number, question))
            self._counted(value)
        return value

    def _typing_box(self, node: Insert, value: str) -> str:
        if "cloze" in node.filters:
            texts = cloze.active_texts(value, self.number)
            value = texts[0] if len(set(texts)) == 1 else ", ".join(texts)
        if not (expected := plain_text(value, media=False)):
            return ""
        self.typed = self.typed or TypedAnswer(expected, ignore_accents="nc" in node.filters)
        return _TYPING_BOX

    def _counted(self, value: str) -> str:
        self.length += len(value)
        if self.length > MAX_SIDE_LENGTH:
            raise CardError(gettext_noop("This card is too large to show."))
        return value


def _finish(
    question: Side, answer: Side, typed: TypedAnswer | None, css: str, absent: Container[str]
) -> RenderedCard:
    front, back = (replace_latex(side.html, absent) for side in (question, answer))
    found = [scan_html(front), scan_html(back), scan_css(css)]
    names = [sound.name for sound in question.sounds + answer.sounds if isinstance(sound, Sound)]
    return RenderedCard(
        question=Side(replace_maths(front), question.sounds),
        answer=Side(replace_maths(back), answer.sounds),
        typed=typed,
        media=tuple(dict.fromkeys(names + [name for each in found for name in each.names])),
        has_scripts=any(each.scripts for each in found),
        has_remote_images=any(each.remote_images for each in found),
    )
