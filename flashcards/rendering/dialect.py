"""Rewrite what MathJax, and so Anki, accepts into the TeX that the converter reads."""

import re
from collections.abc import Callable

from flashcards.rendering.tex import COMMAND, TexError, argument

MAX_DEPTH = 20

# Cards number no equations, hence the stars.
_ENVIRONMENTS = {
    **{name: f"{name}*" for name in ("align", "alignat", "gather", "multline", "equation")},
    "split": "aligned",
    "smallmatrix": "matrix",
    "displaymath": "gathered",
}
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([a-z]+)\*?\}")
_HEX_COLOUR = re.compile(r"(\\(?:text)?color)\{#([0-9a-fA-F]{6}|[0-9a-fA-F]{3})\}")
_SIZES = "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"
_SYNONYMS = {
    **dict.fromkeys([*_SIZES.split(), "smash", "vcenter", "rlap", "llap"], " "),
    **dict.fromkeys(["dotsc", "dotso"], r"\ldots"),
    **dict.fromkeys(["dotsb", "dotsm", "dotsi"], r"\cdots"),
    **dict.fromkeys(["newline", "cr"], r"\\"),
    **dict.fromkeys(["nicefrac", "sfrac"], r"\tfrac"),
    "mathds": r"\mathbb",
    "strut": r"\mathstrut",
    "AA": r"\text{Å}",
}
_OPTION = re.compile(r"\*|\[[^\]]{0,200}\]|")


def _within(environment: str) -> Callable[[str], str]:
    return lambda rows: rf"\begin{{{environment}}}{rows}\end{{{environment}}}"


def _text(command: str) -> Callable[[str], str]:
    """Text may hold maths between dollar signs, and signs such as `_` unescaped."""

    def write(text: str) -> str:
        parts = re.split(r"(?<!\\)\$", text)
        for index in range(0, len(parts), 2):
            words = re.sub(r"(?<!\\)([_&#%])", r"\\\1", parts[index])
            parts[index] = rf"\{command}{{{words}}}"
        return "{" + "".join(parts) + "}"

    return write


_WITH_ARGUMENT: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(["text", "mbox", "hbox", "textnormal"], _text("text")),
    **{name: _text(name) for name in ("textrm", "textbf", "textit", "texttt")},
    **{name: _within(name) for name in ("matrix", "pmatrix", "cases")},
    **dict.fromkeys(["label", "require", "enclose"], lambda _ignored: ""),
    "displaylines": _within("gathered"),
    "substack": lambda rows: rf"\begin{{subarray}}{{c}}{rows}\end{{subarray}}",
    "tag": lambda label: rf"\qquad\text{{({label})}}",
    "bbox": lambda content: f"{{{content}}}",
}


def from_mathjax(source: str) -> str:
    source = _HEX_COLOUR.sub(_rgb_colour, _ENVIRONMENT.sub(_environment, _commands(source, 0)))
    has_bare_rows = r"\\" in source and r"\begin" not in source
    return _within("gathered")(source) if has_bare_rows else source


def _commands(source: str, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise TexError("the formula is nested too deeply")
    pieces, position = [], 0
    while command := COMMAND.search(source, position):
        name, end = command[0][1:], command.end()
        written = _SYNONYMS.get(name, command[0])
        if name in _WITH_ARGUMENT:
            option = _OPTION.match(source, end)
            content, end = argument(source, option.end() if option else end)
            written = _WITH_ARGUMENT[name](_commands(content, depth + 1))
        pieces += [source[position : command.start()], written]
        position = end
    return "".join(pieces) + source[position:]


def _environment(found: re.Match[str]) -> str:
    if found[2] == "eqnarray":
        return r"\begin{darray}{rcl}" if found[1] == "begin" else r"\end{darray}"
    return rf"\{found[1]}{{{_ENVIRONMENTS[found[2]]}}}" if found[2] in _ENVIRONMENTS else found[0]


def _rgb_colour(found: re.Match[str]) -> str:
    digits = found[2] if len(found[2]) == 6 else "".join(2 * digit for digit in found[2])
    return f"{found[1]}[RGB]{{{','.join(map(str, bytes.fromhex(digits)))}}}"
