"""The older `[latex]`, `[$]` and `[$$]` tags, which packages ship as ready-made pictures."""

import hashlib
import html
import re
from collections.abc import Container

from flashcards.rendering import cloze
from flashcards.rendering.text import strip_tags, unescape

_TAG = re.compile(r"\[(latex|\$\$?)\](.*?)(\[/\1\]|\Z)", re.S | re.I)
_LINE_BREAK = re.compile(r"<br ?/?>|<div>", re.I)
_WRAPPERS = {"latex": "{}", "$": "${}$", "$$": r"\begin{{displaymath}}{}\end{{displaymath}}"}
_DOLLAR_MATHS = re.compile(r"\$\$([^$]+)\$\$|\$([^$]+)\$")
_FORMATS = ("png", "svg")


def replace_latex(markup: str, absent_media: Container[str]) -> str:
    """Show each tag's picture; without one, leave it as maths for the next step to draw."""

    def replacement(found: re.Match[str]) -> str:
        if not found[3]:
            return found[0]
        source = _source(found)
        for name in _names(source):
            if name not in absent_media:
                return f'<img class="latex" alt="{html.escape(source)}" src="{name}">'
        return _as_maths(found[1].lower(), found[2])

    return _TAG.sub(replacement, markup) if "[/" in markup else markup


def image_names(field: str) -> list[str]:
    """The pictures that a field could use, on any side of any of its cards."""
    if "[/" not in field:
        return []
    versions = [field] + [
        cloze.render(field, number, question=question)
        for number in sorted(cloze.numbers_in(field))[: cloze.MAX_NUMBER]
        for question in (True, False)
    ]
    tags = (found for version in versions for found in _TAG.finditer(version) if found[3])
    return [name for found in tags for name in _names(_source(found))]


def other_format(name: str) -> str | None:
    """The SVG that may stand in for a missing LaTeX picture."""
    return f"{name[:-3]}svg" if name.startswith("latex-") and name.endswith(".png") else None


def _source(found: re.Match[str]) -> str:
    text = unescape(strip_tags(_LINE_BREAK.sub("\n", found[2]))).replace("\xa0", " ")
    return _WRAPPERS[found[1].lower()].format(text)


def _names(source: str) -> list[str]:
    digest = hashlib.sha1(source.encode(errors="replace"), usedforsecurity=False).hexdigest()
    return [f"latex-{digest}.{extension}" for extension in _FORMATS]


def _as_maths(kind: str, body: str) -> str:
    if kind == "$":
        return rf"\({body}\)"
    if kind == "$$" or body.lstrip().startswith(r"\begin"):
        return rf"\[{body}\]"
    return _DOLLAR_MATHS.sub(lambda m: rf"\[{m[1]}\]" if m[1] else rf"\({m[2]}\)", body)
