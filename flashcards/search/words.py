"""Terms that look at what notes say."""

import re
from collections.abc import Callable, Iterable

import regex
from django.db.models import Q
from django.utils.translation import gettext_lazy

from flashcards.models import FIELD_SEPARATOR, Note
from flashcards.models.library import name_key
from flashcards.rendering import without_cloze
from flashcards.search import index
from flashcards.search.patterns import Wildcard, compile_expression, without_accents
from flashcards.search.registry import Scope, keyword
from flashcards.search.sql import among, like

# Words are matched as they read. One with these in it may be after the HTML itself.
_MARKUP = re.compile(r"[<>=]|\[sound|sound:|&\w")


def plain_word(scope: Scope, value: str) -> Q:
    word = Wildcard.read(value)
    reads = index.narrowed(word.literals, "note") & like("note__search_text", f"%{word.like}%")
    if _seeks_markup(word):
        return reads | like("note__content", f"%{word.like}%", folded=False)
    return reads


def _seeks_markup(word: Wildcard) -> bool:
    return any(map(_MARKUP.search, word.literals))


@keyword("w", "w:dog", gettext_lazy("The whole word: not “dogma”"))
def whole_word(scope: Scope, value: str) -> Q:
    word = Wildcard.read(value)
    body = word.expression(any_one=r"[^\s\x1f]")
    pattern = regex.compile(rf"(?<!\w){body}(?!\w)")
    return _read_notes(
        scope,
        "search_text",
        lambda text: pattern.search(text, timeout=scope.deadline.left()),
        _holding(word),
    )


@keyword("nc", "nc:uber", gettext_lazy("Whatever the accents: finds “über”"))
def ignoring_accents(scope: Scope, value: str) -> Q:
    word = Wildcard.read(value, accents=False)
    return _read_notes(
        scope, "search_text", lambda text: word.is_in(without_accents(text), scope.deadline)
    )


@keyword("sc", '"sc:capital of France"', gettext_lazy("Reads across cloze gaps"))
def ignoring_cloze(scope: Scope, value: str) -> Q:
    word = Wildcard.read(value)

    def matches(text: str) -> bool:
        fields = map(without_cloze, text.split(FIELD_SEPARATOR))
        return word.is_in(FIELD_SEPARATOR.join(fields), scope.deadline)

    has_gaps = Q(search_text__contains="{{c")
    plain = plain_word(scope, value) & ~Q(note__search_text__contains="{{c")
    return plain | _read_notes(scope, "search_text", matches, has_gaps)


@keyword("re", r"re:\d{4}", gettext_lazy("A regular expression, on the note’s HTML"))
def by_expression(scope: Scope, value: str) -> Q:
    return _read_notes(scope, "content", expression_test(scope, value))


def expression_test(scope: Scope, value: str) -> Callable[[str], object]:
    pattern = compile_expression(value.replace('\\"', '"'))
    return lambda text: pattern.search(text, timeout=scope.deadline.left())


def in_field(scope: Scope, name: str, value: str) -> Q:
    """`front:dog`: the whole of a field, in every note type that has one of that name."""
    column, matches, narrowing = _field_test(scope, value)
    found: list[int] = []
    for note_type, indices in fields_called(scope, name).items():
        notes = Note.objects.filter(narrowing, note_type=note_type).values_list("pk", column)
        for pk, text in notes.iterator():
            fields = text.split(FIELD_SEPARATOR)
            if any(matches(fields[at] if at < len(fields) else "") for at in indices):
                found.append(pk)
    return among("note", found)


def fields_called(scope: Scope, name: str) -> dict[int, list[int]]:
    wanted = Wildcard.read(name)
    places: dict[int, list[int]] = {}
    for note_type in scope.note_types:
        for at, field in enumerate(note_type.field_names):
            if wanted.is_all_of(name_key(field), scope.deadline):
                places.setdefault(note_type.pk, []).append(at)
    return places


def _field_test(scope: Scope, value: str) -> tuple[str, Callable[[str], object], Q]:
    """The column to read, the test of one field of it, and which notes are worth reading."""
    deadline = scope.deadline
    if value.startswith("re:"):
        return "content", expression_test(scope, value[3:]), Q()
    if value.startswith("nc:"):
        bare = Wildcard.read(value[3:], accents=False)
        return "search_text", lambda text: bare.is_all_of(without_accents(text), deadline), Q()
    word = Wildcard.read(value)
    if _seeks_markup(word):
        return "content", lambda html: word.is_all_of(name_key(html), deadline), Q()
    return "search_text", lambda text: word.is_all_of(text, deadline), _holding(word)


def _holding(word: Wildcard) -> Q:
    return index.narrowed(word.literals, "pk") & like("search_text", f"%{word.like}%")


def _read_notes(scope: Scope, column: str, matches: Callable[[str], object], *narrowing: Q) -> Q:
    # By note type, whose index leads through the table in the order that it is stored.
    notes = Note.objects.filter(*narrowing, note_type__in=scope.note_types)
    rows: Iterable[tuple[int, str]] = notes.values_list("pk", column).iterator()
    return among("note", [pk for pk, text in rows if matches(text)])
