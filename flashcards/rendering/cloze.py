"""Cloze deletions: `{{c1::text::hint}}`, nested and shared between cards."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MAX_DEPTH = 10
MAX_NUMBER = 500

_TOKEN = re.compile(r"\{\{c([0-9][0-9,]{0,200})::|\}\}")
# The hidden text travels in an attribute, where later steps must not see maths or sounds.
_INERT = str.maketrans({"\\": "&#92;", "[": "&#91;"})


@dataclass(slots=True)
class Deletion:
    numbers: frozenset[int]
    opener: str
    parts: list[str | Deletion] = field(default_factory=list)
    hint: str | None = None

    @property
    def text(self) -> str:
        return _revealed(self.parts)


type Parts = list[str | Deletion]


def parse(text: str) -> Parts:
    """Deletions left open, or nested past the limit, stay as the text that they were typed as."""
    stack = [Deletion(frozenset(), "")]
    position = 0
    for token in _TOKEN.finditer(text):
        opens = token[1] is not None
        if len(stack) > MAX_DEPTH if opens else len(stack) == 1:
            continue
        stack[-1].parts.append(text[position : token.start()])
        position = token.end()
        if opens:
            numbers = frozenset(int(number) for number in token[1].split(",") if number)
            stack.append(Deletion(numbers, token[0]))
        else:
            closed = _split_hint(stack.pop())
            stack[-1].parts.append(closed)
    parts = stack[0].parts
    for unclosed in stack[1:]:
        parts += [unclosed.opener, *unclosed.parts]
    return [*parts, text[position:]]


def deletions(parts: Parts) -> Iterator[Deletion]:
    for part in parts:
        if isinstance(part, Deletion):
            yield part
            yield from deletions(part.parts)


def numbers_in(text: str) -> set[int]:
    """The numbers that make cards: `c0` makes none."""
    if "{{c" not in text:
        return set()
    return {number for found in deletions(parse(text)) for number in found.numbers if number}


def render(text: str, number: int, *, question: bool) -> str:
    parts = parse(text)
    if not any(number in found.numbers for found in deletions(parts)):
        return ""
    return _html(parts, number, question)


def active_texts(text: str, number: int, *, question: bool = False) -> list[str]:
    return [
        (found.hint or "...") if question else found.text
        for found in deletions(parse(text))
        if number in found.numbers
    ]


def without_cloze(text: str) -> str:
    """The text with every deletion revealed and no hints."""
    return _revealed(parse(text)) if "{{c" in text else text


def _split_hint(deletion: Deletion) -> Deletion:
    for index, part in enumerate(deletion.parts):
        if isinstance(part, str) and "::" in part and not part.startswith("image-occlusion:"):
            deletion.parts[index], hint = part.split("::", 1)
            deletion.hint = deletion.hint or hint
    return deletion


def _revealed(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in parts)


def _html(parts: Parts, number: int, question: bool) -> str:
    return "".join(
        part if isinstance(part, str) else _span(part, number, question) for part in parts
    )


def _span(deletion: Deletion, number: int, question: bool) -> str:
    ordinal = f'data-ordinal="{",".join(map(str, sorted(deletion.numbers)))}"'
    if number not in deletion.numbers:
        inside = _html(deletion.parts, number, question)
        return f'<span class="cloze-inactive" {ordinal}>{inside}</span>'
    answer = _html(deletion.parts, number, question=False)
    if not question:
        return f'<span class="cloze" {ordinal}>{answer}</span>'
    hidden = html.escape(answer).translate(_INERT)
    shown = "..." if deletion.hint is None else deletion.hint
    return f'<span class="cloze" data-cloze="{hidden}" {ordinal}>[{shown}]</span>'
