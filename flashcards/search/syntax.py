"""The grammar of a search: from text to a tree of terms that remember where they stood."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from django.utils.translation import gettext as _
from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from flashcards.search.errors import SearchError

LONGEST_QUERY = 20_000
MOST_TERMS = 300
DEEPEST_NESTING = 20

_GRAMMAR = r"""
?any: all (_OR all)*
?all: factor (_AND? factor)*
?factor: atom | _MINUS atom -> not
?atom: QUOTED | HALF_QUOTED | BARE | _OPEN any _CLOSE

_OR.3: /or(?![^\s()"])/i
_AND.3: /and(?![^\s()"])/i
_MINUS.3: /-(?![\s)]|$)/
_OPEN: "("
_CLOSE: ")"
QUOTED: /"(\\.|[^"\\])*"/s
HALF_QUOTED.2: /(\\.|[^\s()"\\:])+:"(\\.|[^"\\])*"/s
BARE: /(\\.|[^\s()"\\])+/s

%ignore /\s+/
"""
_KEY = re.compile(r"((?:\\.|[^\\:])*):", re.S)
_PIECE = re.compile(r"\\.|.", re.S)
_ESCAPABLE = '\\":*_()-'
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Term:
    """`key:value`, or a plain word, whose key is empty. Both still hold their backslashes."""

    key: str
    value: str
    start: int
    end: int


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class All:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Node, ...]


type Node = Term | Not | All | AnyOf


@lru_cache(maxsize=32)
def parse(query: str) -> Node:
    if len(query) > LONGEST_QUERY:
        message = _("A search can have at most %d characters.") % LONGEST_QUERY
        raise SearchError(message, LONGEST_QUERY, len(query))
    if odd := _UNSTORABLE.search(query):
        raise SearchError(_("This character cannot be searched for."), *odd.span())
    if not query.strip():
        return All(())
    try:
        _check_size(query)
        return _node(_parser().parse(query))
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        if query[start] == '"':
            raise SearchError(_("This quotation mark is never closed."), start, start + 1) from None
        raise SearchError(_("To look for a backslash, type two."), start, start + 1) from None
    except UnexpectedToken as error:
        raise _misplaced(error.token) from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic")


def _check_size(query: str) -> None:
    opened: list[Token] = []
    terms = 0
    for token in _parser().lex(query):
        terms += not token.type.startswith("_")
        if token.type == "_OPEN":
            opened.append(token)
        elif token.type == "_CLOSE":
            if not opened:
                raise _error(_("This bracket closes nothing."), token)
            opened.pop()
        if len(opened) > DEEPEST_NESTING:
            raise _error(_("Brackets can be nested at most %d deep.") % DEEPEST_NESTING, token)
        if terms > MOST_TERMS:
            raise _error(_("A search can have at most %d terms.") % MOST_TERMS, token)
    if opened:
        raise _error(_("This bracket is never closed."), opened[-1])


def _misplaced(token: Token) -> SearchError:
    if token.type == "_CLOSE":
        return _error(_("Something to look for is missing before this bracket."), token)
    if token.type == "_MINUS":
        return _error(_("One minus is enough. To look for a hyphen, type \\- instead."), token)
    message = _("“and” and “or” go between two things. To look for the word, put it in quotes.")
    return _error(message, token)


def _error(message: str, token: Token) -> SearchError:
    return SearchError(message, token.start_pos or 0, token.end_pos or 0)


def _node(tree: Tree[Token] | Token) -> Node:
    if isinstance(tree, Token):
        return _term(tree)
    parts = tuple(map(_node, tree.children))
    if tree.data == "not":
        return Not(parts[0])
    return All(parts) if tree.data == "all" else AnyOf(parts)


def _term(token: Token) -> Term:
    text = token[1:-1] if token.type == "QUOTED" else str(token)
    if not text:
        raise _error(_("There is nothing between these quotation marks."), token)
    key, value = "", text
    if keyed := _KEY.match(text):
        key, value = keyed[1], text[keyed.end() :]
        if not key:
            raise _error(_("A colon needs a name before it. To look for one, type \\:"), token)
    if token.type == "HALF_QUOTED":
        value = value[1:-1]
    return Term(key, value, token.start_pos or 0, token.end_pos or 0)


def terms_of(node: Node) -> list[Term]:
    if isinstance(node, Term):
        return [node]
    parts = [node.part] if isinstance(node, Not) else node.parts
    return [term for part in parts for term in terms_of(part)]


def pieces(text: str) -> list[str]:
    """Each character, with the backslash that escapes it, if any."""
    found: list[str] = _PIECE.findall(text)
    for piece in found:
        if piece[-1] not in _ESCAPABLE and len(piece) > 1:
            raise SearchError(
                _("%s means nothing here. To look for a backslash, type two.") % piece
            )
    return found


def unescaped(text: str) -> str:
    return "".join(piece[-1] for piece in pieces(text))


def term_for(key: str, name: str) -> str:
    """The search that finds exactly `name`, as in `term_for("deck", deck.name)`."""
    value = re.sub(r'[\\"*_]', r"\\\g<0>", name)
    if key == "tag" and value.startswith("re:"):
        value = value.replace(":", "\\:", 1)
    return f'{key}:"{value}"' if re.search(r'[\s()"]', name) else f"{key}:{value}"
