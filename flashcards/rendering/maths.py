r"""Draw `\(…\)` and `\[…\]` as MathML, or leave the source where that fails."""

import html
import re
from functools import lru_cache

from math_core import LatexError, LatexToMathML

from flashcards.rendering.chemistry import expand_chemistry
from flashcards.rendering.tex import COMMAND, Macros, TexError, argument, expand_macros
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
_CLOSERS = {r"\(": r"\)", r"\[": r"\]"}
_STRUCTURE = re.compile(rf"{COMMAND.pattern}|[{{}}^_]", re.S)
_DEFINES = re.compile(r"\\(?:[gex]?def|let|futurelet|[a-zA-Z]*(?:command|environment))(?![a-zA-Z])")
# MathJax numbers no equations unless asked to, and needs no wrapper around a formula.
_NUMBERED = re.compile(r"(\\(?:begin|end)\{(?:align|alignat|gather|multline|equation))\}")
_WRAPPER = re.compile(r"\\(?:begin|end)\{displaymath\}|\\require\{[a-zA-Z]*\}")
_SYNONYMS = {r"\mbox": r"\text", r"\hbox": r"\text", r"\newline": r"\\"}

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
    source = unescape(strip_tags(written, line_break=" ")).replace("\xa0", " ")
    try:
        mathml = _convert(expand_macros(source[2:-2], macros), display=source[1] == "[")
    except (TexError, LatexError, UnicodeError):
        return written
    return f'<span class="maths" data-source="{html.escape(source)}">{mathml}</span>'


@lru_cache(maxsize=2048)
def _convert(source: str, *, display: bool) -> str:
    source = _NUMBERED.sub(r"\1*}", _WRAPPER.sub("", expand_chemistry(source)))
    source = COMMAND.sub(lambda command: _SYNONYMS.get(command[0], command[0]), source)
    _check_limits(source)
    if r"\displaylines" in source:
        before, _, rest = source.partition(r"\displaylines")
        lines, end = argument(rest, 0)
        source = rf"{before}\begin{{gathered}}{lines}\end{{gathered}}{rest[end:]}"
    elif r"\\" in source and r"\begin" not in source and r"\substack" not in source:
        source = rf"\begin{{gathered}}{source}\end{{gathered}}"
    return _converter.convert_with_local_state(source, displaystyle=display)


def _check_limits(source: str) -> None:
    if _DEFINES.search(source):
        raise TexError("this kind of definition is not supported")
    depth = 0
    for count, token in enumerate(_STRUCTURE.findall(source)):
        depth = max(0, depth + {"{": 1, "}": -1}.get(token, 0))
        if depth > MAX_DEPTH or count > MAX_OPENERS:
            raise TexError("the formula is too intricate")
