"""Parse the `{{…}}` template language into a tree."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from flashcards.rendering.records import CardError, gettext_noop

MAX_LENGTH = 2_000_000
MAX_DEPTH = 100
MAX_FILTERS = 20

_OTHER_DELIMITERS = "{{=<% %>=}}"


@dataclass(frozen=True, slots=True)
class Insert:
    """`{{b:a:Field}}`. The filters are in the order they apply: a, then b."""

    name: str
    filters: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    negated: bool
    children: list[Node] = field(default_factory=list)


type Node = str | Insert | Section


@dataclass(frozen=True, slots=True)
class Template:
    nodes: list[Node]
    names: frozenset[str]


@lru_cache(maxsize=512)
def parse(source: str) -> Template:
    if len(source) > MAX_LENGTH:
        raise CardError(gettext_noop("The template is too long."))
    stack = [Section("", negated=False)]
    names = set()
    for text, tag in _tokens(source):
        if tag is None:
            stack[-1].children.append(text)
        elif tag.startswith("/"):
            _close(stack, tag[1:].strip())
        else:
            node = _node(tag)
            names.add(node.name)
            stack[-1].children.append(node)
            if isinstance(node, Section):
                stack.append(node)
            if len(stack) > MAX_DEPTH:
                raise CardError(gettext_noop("The template's conditions are nested too deeply."))
    if len(stack) > 1:
        raise CardError(
            gettext_noop("The template needs {{/%(name)s}} to end its condition."),
            name=stack[-1].name,
        )
    return Template(stack[0].children, frozenset(names))


def inserts(nodes: list[Node], has_content: Callable[[str], bool]) -> Iterator[str | Insert]:
    """The text and insertions that remain once the conditions are decided."""
    for node in nodes:
        if not isinstance(node, Section):
            yield node
        elif has_content(node.name) != node.negated:
            yield from inserts(node.children, has_content)


def rename_field(source: str, renames: dict[str, str]) -> str:
    """Follow renamed fields, leaving every other character of the template alone."""

    def renamed(text: str, tag: str | None) -> str:
        name = _node(tag.replace("/", "#", 1) if tag.startswith("/") else tag).name if tag else ""
        if name not in renames:
            return text
        before, _, after = text.rpartition(name)
        return before + renames[name] + after

    return "".join(renamed(text, tag) for text, tag in _tokens(source, keep_switch=True))


def _node(tag: str) -> Insert | Section:
    if tag.startswith(("#", "^")):
        return Section(tag[1:].strip(), negated=tag[0] == "^")
    *filters, name = tag.split(":")
    if len(filters) > MAX_FILTERS:
        raise CardError(gettext_noop("A field in the template has too many filters."))
    return Insert(name, tuple(reversed(filters)))


def _close(stack: list[Section], name: str) -> None:
    if len(stack) == 1 or stack[-1].name != name:
        raise CardError(
            gettext_noop("The template has {{/%(name)s}} where no such condition is open."),
            name=name,
        )
    stack.pop()


def _tokens(source: str, *, keep_switch: bool = False) -> Iterator[tuple[str, str | None]]:
    """Each stretch of the source, with the inside of the tag if it is one."""
    opener, closer, position = "{{", "}}", 0
    if source.lstrip().startswith(_OTHER_DELIMITERS):
        opener, closer = "<%", "%>"
        position = source.index(_OTHER_DELIMITERS) + len(_OTHER_DELIMITERS)
        if keep_switch:
            yield source[:position], None
    closers = {opener: closer, "<!--": "-->"}
    last = {start: source.rfind(end) for start, end in closers.items()}
    for found in re.finditer(f"{re.escape(opener)}|<!--", source):
        if found.start() < position or found.end() > last[found[0]]:
            continue
        end = source.index(closers[found[0]], found.end())
        if found.start() > position:
            yield source[position : found.start()], None
        position = end + len(closers[found[0]])
        inside = source[found.end() : end].lstrip("{").strip() if found[0] == opener else None
        yield source[found.start() : position], inside
    if position < len(source):
        yield source[position:], None
