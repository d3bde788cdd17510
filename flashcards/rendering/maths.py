r"""Draw `\(…\)` and `\[…\]` as MathML, or leave the source where that fails."""

import html
import re
from functools import lru_cache

from math_core import LatexError, LatexToMathML

from flashcards.rendering.chemistry import expand_chemistry
from flashcards.rendering.dialect import from_mathjax
from flashcards.rendering.tex import COMMAND, Macros, TexError, expand_macros
from flashcards.rendering.text import COMMENT, TAG, strip_tags, unescape

MAX_FORMULAS = 1000
# The converter recurses on the C stack and takes the process down when that runs out. Nesting
# needs no braces (`\sqrt\sqrt…`), so whatever could open a level is counted as well.
MAX_DEPTH = 50
MAX_OPENERS = 2000

_FORMULA = re.compile(
    rf"{COMMENT}|<(script|style|textarea|pre|code)\b.*?(?:</\1\s*>|\Z)|{TAG}|(\\[(\[])",
    re.S | re.I,
)
# A stray opener can pair with a closer far away, and must not swallow what lies between.
_NOT_MATHS = re.compile(r"<(?:img|hr|script|input|button|table)\b", re.I)
_CLOSERS = {r"\(": r"\)", r"\[": r"\]"}
_STRUCTURE = re.compile(rf"{COMMAND.pattern}|[{{}}^_]", re.S)
_DEFINES = re.compile(r"\\(?:[gex]?def|let|futurelet|[a-zA-Z]*(?:command|environment))(?![a-zA-Z])")

_converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def replace_maths(markup: str) -> str:
    if r"\(" not in markup and r"\[" not in markup:
        return markup
    last_closer = {opener: markup.rfind(closer) for opener, closer in _CLOSERS.items()}
    macros: Macros = {}
    pieces: list[str] = []
    copied = position = 0
    while len(pieces) < 2 * MAX_FORMULAS and (found := _FORMULA.search(markup, position)):
        position = found.end()
        if found[2] and position <= last_closer[found[2]]:
            end = markup.index(_CLOSERS[found[2]], position) + 2
            pieces += [markup[copied : found.start()], _draw(markup[found.start() : end], macros)]
            copied = position = end
    return "".join(pieces) + markup[copied:]


def _draw(written: str, macros: Macros) -> str:
    if _NOT_MATHS.search(written):
        return written
    source = unescape(strip_tags(written, line_break=" ")).replace("\xa0", " ")
    try:
        mathml = _convert(expand_macros(source[2:-2], macros), display=source[1] == "[")
    except TexError, LatexError, UnicodeError:
        return written
    return f'<span class="maths" data-source="{html.escape(source)}">{mathml}</span>'


@lru_cache(maxsize=2048)
def _convert(source: str, *, display: bool) -> str:
    source = from_mathjax(expand_chemistry(source))
    _check_limits(source)
    return _converter.convert_with_local_state(source, displaystyle=display)


def _check_limits(source: str) -> None:
    if _DEFINES.search(source):
        raise TexError("this kind of definition is not supported")
    depth = 0
    for count, token in enumerate(_STRUCTURE.findall(source)):
        depth = max(0, depth + {"{": 1, "}": -1}.get(token, 0))
        if depth > MAX_DEPTH or count > MAX_OPENERS:
            raise TexError("the formula is too intricate")
