"""Building a search by tapping: adding and removing terms, and choosing decks and tags."""

from collections.abc import Iterable
from dataclasses import dataclass

from flashcards.models import LEVEL_SEPARATOR
from flashcards.models.library import name_key
from flashcards.search.errors import SearchError
from flashcards.search.syntax import All, AnyOf, Not, Term, parse


class Refinable:
    """A search, seen as the conditions that all its results meet."""

    def __init__(self, query: str) -> None:
        try:
            node = parse(query)
        except SearchError:
            query, node = "", All(())
        self.query = query
        self._is_choice = isinstance(node, AnyOf)
        self.spans: dict[str, tuple[int, int]] = {}
        for part in node.parts if isinstance(node, All) else [node]:
            term = part.part if isinstance(part, Not) else part
            if isinstance(term, Term) and self._stands_alone(term, negated=term is not part):
                start = term.start - (term is not part)
                self.spans[query[start : term.end]] = start, term.end

    def _stands_alone(self, term: Term, *, negated: bool) -> bool:
        """Whether it can be cut out without leaving empty brackets or a stray "and"."""
        before, after = self.query[: term.start - negated], self.query[term.end :]
        neighbours = [*before.lower().split()[-1:], *after.lower().split()[:1]]
        bracketed = before.rstrip().endswith(("(", "-")) or after.lstrip().startswith(")")
        return not bracketed and "and" not in neighbours

    def toggled(self, term: str) -> str:
        if term in self.spans:
            start, end = self.spans[term]
            return f"{self.query[:start].strip()} {self.query[end:].strip()}".strip()
        return self.narrowed(term)

    def narrowed(self, term: str) -> str:
        if term in self.spans:
            return self.query
        return f"({self.query}) {term}" if self._is_choice else f"{self.query} {term}".strip()

    def without(self, key: str) -> Refinable:
        term = next((term for term in self.spans if term.lower().startswith(f"{key}:")), None)
        return self if term is None else Refinable(self.toggled(term))


@dataclass(frozen=True)
class Branch:
    name: str
    label: str
    has_children: bool


def branches(names: Iterable[str], *, under: str = "", containing: str = "") -> list[Branch]:
    """One level of a tree of decks or tags or, with `containing`, matches from any level."""
    paths: dict[str, str] = {}
    parents = set()
    for name in names:
        path = name
        while path and (key := name_key(path)) not in paths:
            paths[key] = path
            path = path.rpartition(LEVEL_SEPARATOR)[0]
            parents.add(name_key(path))
    wanted, parent = name_key(containing), name_key(under)
    keys = sorted(
        key
        for key in paths
        if (wanted in key if wanted else key.rpartition(LEVEL_SEPARATOR)[0] == parent)
    )
    return [
        Branch(
            paths[key],
            paths[key] if wanted else paths[key].rpartition(LEVEL_SEPARATOR)[2],
            key in parents,
        )
        for key in keys
    ]
