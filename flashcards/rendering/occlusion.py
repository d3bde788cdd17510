"""Image occlusion: masks laid over a picture, in fractions of its size."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from flashcards.rendering import cloze
from flashcards.rendering.text import TAG_REST, unescape

MARKER = "image-occlusion:"
_ANGLE_STEPS_PER_TURN = 10_000

_PROPERTY = re.compile(r"(?:\\.|[^:\\])+", re.S)
_NUMBER = re.compile(r"-?(?:[0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)")
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}")
_PICTURE = re.compile(rf"<img\b{TAG_REST}", re.I)
_DRAWING_HOOK = re.compile(r"<(script|button|canvas)\b.*?(?:</\1\s*>|\Z)", re.S | re.I)
_CALLS_ANKI = re.compile(
    r"anki\.(?:imageOcclusion|setupImageCloze)|image-occlusion-canvas|id=.toggle\b"
)


@dataclass(frozen=True, slots=True)
class Shape:
    kind: str
    numbers: frozenset[int]
    properties: dict[str, str]

    def number(self, name: str, default: float = 0.0) -> float:
        found = _NUMBER.fullmatch(self.properties.get(name, ""))
        return float(found[0]) if found else default


def parse_shapes(field: str) -> list[Shape]:
    shapes = []
    for deletion in cloze.deletions(cloze.parse(field)):
        text = deletion.text
        if text.startswith(MARKER) and (items := _PROPERTY.findall(text.removeprefix(MARKER))):
            pairs = (re.sub(r"\\(.)", r"\1", item).partition("=")[::2] for item in items[1:])
            shapes.append(Shape(items[0], deletion.numbers, dict(pairs)))
    return shapes


def with_masks(fields: Sequence[str], number: int, *, question: bool) -> list[str]:
    """The note's fields with the shapes moved from their own field onto the picture."""
    shapes = [shape for field in fields if MARKER in field for shape in parse_shapes(field)]
    masks = "".join(_mask(shape, _state(shape, number, question)) for shape in shapes)
    toggle = "" if question else '<button type="button" data-toggle-masks></button>'
    drawn = ["" if MARKER in field else field for field in fields]
    for index, field in enumerate(drawn):
        if picture := _PICTURE.search(field):
            figure = f'<span class="occlusion">{picture[0]}<span>{masks}</span></span>{toggle}'
            drawn[index] = field[: picture.start()] + figure + field[picture.end() :]
            break
    return drawn


@lru_cache(maxsize=64)
def without_drawing_hooks(template: str) -> str:
    """Drop the parts of a template that ask Anki to draw the masks."""
    return _DRAWING_HOOK.sub(lambda hook: "" if _CALLS_ANKI.search(hook[0]) else hook[0], template)


def _state(shape: Shape, number: int, question: bool) -> str:
    if number in shape.numbers:
        return "asked" if question else "revealed"
    always = shape.kind == "text" or shape.numbers == {0}
    return "covered" if always or shape.properties.get("oi") == "1" else ""


def _mask(shape: Shape, state: str) -> str:
    if not state:
        return ""
    style = f"left:{shape.number('left'):.3%};top:{shape.number('top'):.3%};"
    if angle := shape.number("angle"):
        style += f"rotate:{angle / _ANGLE_STEPS_PER_TURN:.4f}turn;"
    if state == "covered" and _COLOUR.fullmatch(fill := shape.properties.get("fill", "")):
        style += f"--fill:{fill};"
    if shape.kind == "text":
        size = 100 * shape.number("fs", 0.05) * shape.number("scale", 1)
        label = html.escape(unescape(shape.properties.get("text", "")))
        return f'<i class="mask-label" style="{style}font-size:{size:.2f}cqh" title="{label}"></i>'
    if shape.kind == "polygon":
        return _polygon(shape, state, style)
    width, height = shape.number("width"), shape.number("height")
    if shape.kind == "ellipse":
        width, height = 2 * shape.number("rx") or width, 2 * shape.number("ry") or height
        style += "border-radius:50%;"
    return f'<i class="mask {state}" style="{style}width:{width:.3%};height:{height:.3%}"></i>'


def _polygon(shape: Shape, state: str, style: str) -> str:
    """A moved polygon keeps its points and changes only `left` and `top`."""
    values = [float(value) for value in _NUMBER.findall(shape.properties.get("points", ""))]
    points = list(zip(values[::2], values[1::2], strict=False))
    if not points:
        return ""
    left, top = min(x for x, _ in points), min(y for _, y in points)
    if "left" not in shape.properties:
        style += f"left:{left:.3%};top:{top:.3%};"
    outline = " ".join(f"{x - left:.4f},{y - top:.4f}" for x, y in points)
    return (
        f'<svg class="mask {state}" style="{style}" viewBox="0 0 1 1" preserveAspectRatio="none">'
        f'<polygon points="{outline}"/></svg>'
    )
