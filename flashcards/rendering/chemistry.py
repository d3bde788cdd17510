r"""Rewrite `\ce{…}` equations and `\pu{…}` quantities as ordinary TeX."""

import re

from flashcards.rendering.tex import COMMAND, TexError, argument

MAX_DEPTH = 8

_CALL = re.compile(r"\\(ce|pu)(?![a-zA-Z])")
_ARROWS = {
    "<=>>": "rightleftharpoons",
    "<<=>": "rightleftharpoons",
    "<-->": "rightleftarrows",
    "<=>": "rightleftharpoons",
    "<->": "leftrightarrow",
    "->": "rightarrow",
    "<-": "leftarrow",
}
_ARROW = re.compile(rf"({'|'.join(_ARROWS)})(?:\[([^\]]*)\])?(?:\[([^\]]*)\])?")
_ALONE = re.compile(r"(\(v\)|\(\^\)|[-+=v^])(?=\s|$)")
_OPERATOR = re.compile(f"{_ARROW.pattern}|{_ALONE.pattern}")
_SPACE = re.compile(r"\s+")
_SIGNS = {"v": r"\downarrow ", "(v)": r"\downarrow ", "^": r"\uparrow ", "(^)": r"\uparrow "}
_AMOUNT = re.compile(r"([0-9]+)/([0-9]+)|[0-9]+(?:[.,][0-9]+)?|[nx](?=\s|[A-Z])")
_CHARGE = re.compile(r"[+-]+(?=$|[\s),;\]]|\((?:aq|s|l|g)\))|\+")
_SCRIPT = re.compile(r"[0-9]+[+-]?|[+-][0-9]*|[IVX]+|[a-z.*]")
_RUN = re.compile(r"([A-Za-z]+)|([0-9]+)|\$([^$]*)\$")
_BONDS = {"-": "{-}", "=": "{=}", "#": r"{\equiv}", "*": r"\cdot ", ".": r"\cdot ", "%": r"\%"}
_BOND_NAMES = {"1": "-", "2": "=", "3": "#"}
_QUANTITY = re.compile(r"\s*([-+]?[0-9][0-9.,]*)?(?:[eE]([-+]?[0-9]+))?\s*(.*)", re.S)


def expand_chemistry(source: str, depth: int = 0) -> str:
    pieces, position = [], 0
    while call := _CALL.search(source, position):
        body, end = argument(source, call.end())
        written = _equation(body, depth + 1) if call[1] == "ce" else _quantity(body)
        pieces += [source[position : call.start()], "{", written, "}"]
        position = end
    return "".join(pieces) + source[position:]


def _equation(source: str, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise TexError("chemistry is nested too deeply")
    pieces: list[str] = []
    position, in_formula = 0, False
    while position < len(source):
        if found := _SPACE.match(source, position):
            spaced = in_formula and not _OPERATOR.match(source, found.end())
            piece, position, in_formula = r"\," if spaced else "", found.end(), False
        elif found := _ARROW.match(source, position):
            piece, position, in_formula = _arrow(found, depth), found.end(), False
        elif not in_formula and (found := _ALONE.match(source, position)):
            piece, position = _SIGNS.get(found[0], f"{{}}{found[0]}{{}}"), found.end()
        elif not in_formula and (found := _AMOUNT.match(source, position)):
            amount = rf"\tfrac{{{found[1]}}}{{{found[2]}}}" if found[1] else found[0]
            piece, position = amount + r"\,", found.end()
        else:
            piece, position = _formula_part(source, position, depth, starts=not in_formula)
            in_formula = piece != _BONDS["*"]
        pieces.append(piece)
    return "".join(pieces)


def _formula_part(source: str, start: int, depth: int, *, starts: bool) -> tuple[str, int]:
    character = source[start]
    if character in "^_":
        script, end = _script(source, start + 1)
        if starts and source[end : end + 1] == "_":  # An isotope: mass above atomic number.
            below, end = _script(source, end + 1)
            return f"{{}}^{{{script}}}_{{{below}}}", end
        return f"{{}}{character}{{{script}}}", end
    if run := _RUN.match(source, start):
        if run[1]:
            return rf"\mathrm{{{run[1]}}}", run.end()
        return (f"_{{{run[2]}}}" if run[2] else expand_chemistry(run[3], depth)), run.end()
    if not starts and (charge := _CHARGE.match(source, start)):
        return f"{{}}^{{{charge[0]}}}", charge.end()
    if character == "{":
        text, end = argument(source, start)
        return rf"\text{{{text}}}", end
    if command := COMMAND.match(source, start):
        return _command(source, command, depth)
    return _BONDS.get(character, character), start + 1


def _command(source: str, command: re.Match[str], depth: int) -> tuple[str, int]:
    groups, end = [], command.end()
    while source[end : end + 1] == "{":
        group, end = argument(source, end)
        groups.append(group)
    if command[0] == r"\bond" and groups:
        return _BONDS.get(_BOND_NAMES.get(groups[0], groups[0]), r"{\cdots}"), end
    if command[0] == r"\ce":
        return "".join(_equation(group, depth + 1) for group in groups), end
    if command[0] in (r"\frac", r"\overset", r"\underset", r"\underbrace", r"\overbrace"):
        return command[0] + "".join(f"{{{_equation(g, depth + 1)}}}" for g in groups), end
    return expand_chemistry(source[command.start() : end], depth) + " ", end


def _script(source: str, start: int) -> tuple[str, int]:
    if found := _SCRIPT.match(source, start):
        text, end = found[0], found.end()
    else:
        text, end = argument(source, start)
    text = text.replace("$", "").replace(".", r"\bullet ").replace("*", r"\ast ")
    return rf"\mathrm{{{text}}}", end


def _arrow(found: re.Match[str], depth: int) -> str:
    name = _ARROWS[found[1]]
    above, below = (_equation(label or "", depth + 1) for label in found.group(2, 3))
    if not above and not below:
        return rf"\{name} " if "right" in name and name != "rightarrow" else rf"\long{name} "
    if name == "rightleftarrows":
        return rf"\underset{{{below}}}{{\overset{{{above}}}{{\{name}}}}}"
    return rf"\x{name}[{{{below}}}]{{{above}}}"


def _quantity(source: str) -> str:
    found = _QUANTITY.match(source)
    assert found  # Every part of the pattern is optional.
    number = (found[1] or "").replace(",", "{,}")
    if found[2]:
        number += rf"\times 10^{{{found[2]}}}"
    unit = re.sub(r"(?<=[A-Za-z])\^?(-?[0-9]+)", r"^{\1}", found[3].replace("//", "/"))
    unit = re.sub(r"[.*]", r"{\\cdot}", unit).replace(" ", r"\,")
    return rf"{number}\,\mathrm{{{unit}}}" if number else rf"\mathrm{{{unit}}}"
