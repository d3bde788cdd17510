"""Reading TeX source: braced groups, and the macros that a card defines for itself."""

import re

MAX_LENGTH = 8000
MAX_EXPANSIONS = 500

COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.S)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|(DeclareMathOperator))\*?\s*"
    r"\{?(\\[a-zA-Z]+)\}?\s*(?:\[([0-9])\]|((?:#[0-9])*))\s*(?=\{)"
)

type Macros = dict[str, tuple[int, str]]


class TexError(ValueError):
    """The source is malformed or past a limit."""


def argument(source: str, start: int) -> tuple[str, int]:
    """The braced group or single token at `start`, and where it ends."""
    while source[start : start + 1].isspace():
        start += 1
    if start >= len(source):
        raise TexError("an argument is missing")
    if source[start] != "{":
        token = found[0] if (found := COMMAND.match(source, start)) else source[start]
        return token, start + len(token)
    depth = 0
    for brace in _BRACE.finditer(source, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return source[start + 1 : brace.start()], brace.end()
    raise TexError("a brace is not closed")


def expand_macros(source: str, macros: Macros) -> str:
    """Move the source's definitions into `macros`, then apply them all.

    The converter could do this, but limits only the count of expansions and not their size.
    """
    _check_length(source)
    while found := _DEFINITION.search(source):
        body, end = argument(source, found.end())
        count = int(found[3]) if found[3] else len(found[4]) // 2
        macros[found[2]] = (count, rf"\operatorname{{{body}}}" if found[1] else body)
        source = source[: found.start()] + source[end:]
    position = expansions = 0
    while macros and (found := COMMAND.search(source, position)):
        position = found.end()
        if found[0] in macros:
            source = _check_length(_expand(source, found, *macros[found[0]]))
            position = found.start()
            expansions += 1
            if expansions > MAX_EXPANSIONS:
                raise TexError("a macro never ends")
    return source


def _expand(source: str, call: re.Match[str], count: int, body: str) -> str:
    values, end = {}, call.end()
    for index in range(count):
        values[f"#{index + 1}"], end = argument(source, end)
    expanded = re.sub(r"#[1-9]", lambda slot: f" {values.get(slot[0], '')}", body)
    return f"{source[: call.start()]} {expanded} {source[end:]}"


def _check_length(source: str) -> str:
    if len(source) > MAX_LENGTH:
        raise TexError("the formula is too long")
    return source
