"""Find and replace in the fields of notes."""

import html
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from itertools import chain
from typing import Any

import regex
from django import forms
from django.db import connection
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from flashcards.actions.base import Arguments
from flashcards.actions.notes import NoteAction
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.notes import add_missing_cards
from flashcards.library.text import note_texts
from flashcards.library.watching import announce_notes
from flashcards.models import FIELD_SEPARATOR, Card, Change, Note
from flashcards.models.library import name_key
from flashcards.rendering.text import COMMENT, SOUND, TAG, unescape
from flashcards.search.errors import SearchError
from flashcards.search.patterns import Deadline, compile_expression

SECONDS_PER_STEP = 2
MOST_GROWTH_PER_NOTE = 100_000
_NOT_WORDS = re.compile(
    "|".join(
        [
            *(COMMENT, r"<(?P<code>script|style)\b.*?(?:</(?P=code)\s*>|\Z)", TAG, SOUND.pattern),
            r"\{\{c[0-9][0-9,]{0,200}::(?:image-occlusion:[^}]*)?|\}\}",
        ]
    ),
    re.S | re.I,
)
# A group as Anki writes it, $1 or ${name}, or as Python does.
_REFERENCE = re.compile(r"\$\$|\$(\d{1,3})|\$\{(\w{1,50})\}|\\([1-9])")


class Replacer:
    def __init__(self, arguments: Mapping[str, Any]) -> None:
        find, self.replacement = arguments["find"], arguments["replacement"]
        self.expands, self.in_markup = arguments["regex"], arguments["markup"]
        # Editors often leave a no-break space where a space was typed.
        literal = regex.escape(find, literal_spaces=True).replace(" ", "[ \xa0]")
        source = find if self.expands else literal
        self.pattern = compile_expression(source, match_case=arguments["match_case"])
        self.deadline = Deadline(SECONDS_PER_STEP)
        self.growth = 0
        groups = {*range(self.pattern.groups + 1), *self.pattern.groupindex}
        for reference in _REFERENCE.finditer(self.replacement if self.expands else ""):
            if reference[0] != "$$" and _group_of(reference) not in groups:
                raise SearchError(_("The pattern has no group %s.") % reference[0])

    def in_fields(self, fields: list[str], chosen: set[int]) -> list[str]:
        self.growth = 0
        replace = self._in_text if self.in_markup else self._in_words
        return [replace(field) if at in chosen else field for at, field in enumerate(fields)]

    def _in_words(self, field: str) -> str:
        parts, at = [], 0
        for markup in _NOT_WORDS.finditer(field):
            parts += [self._in_run(field[at : markup.start()]), markup[0]]
            at = markup.end()
        return "".join([*parts, self._in_run(field[at:])])

    def _in_run(self, run: str) -> str:
        if not run:
            return run
        words = unescape(run)
        replaced = self._in_text(words)
        if replaced == words:
            return run
        return html.escape(replaced, quote=False).replace("\xa0", "&nbsp;")

    def _in_text(self, text: str) -> str:
        return self.pattern.sub(self._in_place_of, text, timeout=self.deadline.left())

    def _in_place_of(self, found: regex.Match[str]) -> str:
        def group(reference: re.Match[str]) -> str:
            return "$" if reference[0] == "$$" else found[_group_of(reference)] or ""

        text: str = _REFERENCE.sub(group, self.replacement) if self.expands else self.replacement
        self.growth += len(text) - len(found[0])
        if self.growth > MOST_GROWTH_PER_NOTE:
            raise Refused(_("That would make a note far too long."))
        return text.replace(FIELD_SEPARATOR, "")


def _group_of(reference: re.Match[str]) -> int | str:
    name = reference[1] or reference[2] or reference[3]
    return int(name) if name.isdecimal() else name


class ReplaceForm(forms.Form):
    find = forms.CharField(label=_("Find"), max_length=250, strip=False)
    replacement = forms.CharField(
        label=_("Replace with"), max_length=1000, strip=False, required=False
    )
    field = forms.CharField(
        label=_("Only in the field"), max_length=200, required=False, help_text=_("Empty for all.")
    )
    match_case = forms.BooleanField(label=_("Match upper and lower case"), required=False)
    regex = forms.BooleanField(label=_("Regular expression, with $1 for a group"), required=False)
    markup = forms.BooleanField(label=_("Work on the HTML, not just the words"), required=False)

    def clean(self) -> None:
        try:
            if not self.errors:
                Replacer(self.cleaned_data)
        except SearchError as error:
            self.add_error("find", str(error))


class Replace(NoteAction):
    """Remembers each note as [id, its old content, a checksum of the new, cards that it gained]."""

    name, title, icon, form = "replace", _("Find and replace"), "search", ReplaceForm
    step = 250

    def apply(self, change: Change, items: list[int], now: datetime) -> list[Any]:
        replacer, only = Replacer(change.arguments), name_key(change.arguments["field"])
        chosen = {
            note_type.pk: {
                at for at, name in enumerate(note_type.field_names) if only in ("", name_key(name))
            }
            for note_type in change.owner.note_types
        }
        if not any(chosen.values()):
            raise Refused(_("No field is called “%s”.") % change.arguments["field"])
        notes = Note.objects.filter(pk__in=items, deletion=None)
        olds, news = {}, {}
        try:
            for pk, note_type, old in notes.values_list("pk", "note_type", "content"):
                fields = replacer.in_fields(old.split(FIELD_SEPARATOR), chosen[note_type])
                if (new := FIELD_SEPARATOR.join(fields)) != old:
                    olds[pk], news[pk] = old, new
        except TimeoutError:
            raise Refused(_("This takes too long to match. Try a simpler pattern.")) from None
        _rewrite(news, now)
        announce_notes(change.owner, news)
        cards = Card.objects.filter(note__in=news).values_list("note", "pk")
        had, gained = set(cards.all()), defaultdict(list)
        if add_missing_cards(change.owner, Note.objects.filter(pk__in=news)):
            for note_id, card_id in set(cards.all()) - had:
                gained[note_id].append(card_id)
        return [[pk, olds[pk], _checksum(new), gained[pk]] for pk, new in news.items()]

    def revert(self, change: Change, before: list[Any], now: datetime) -> None:
        notes = Note.objects.filter(pk__in=[pk for pk, *_rest in before])
        present = {pk: _checksum(content) for pk, content in notes.values_list("pk", "content")}
        olds, gained = {}, []
        for pk, old, checksum, card_ids in before:
            if present.get(pk) == checksum:
                olds[pk] = old
                gained += card_ids
        _rewrite(olds, now)
        announce_notes(change.owner, olds)
        Card.objects.filter(pk__in=gained, log=None).delete()

    def summary(self, count: int, arguments: Arguments) -> str:
        return ngettext("Replaced text in %d note", "Replaced text in %d notes", count) % count


def _checksum(content: str) -> int:
    return zlib.crc32(content.encode())


def _rewrite(contents: Mapping[int, str], now: datetime) -> None:
    notes = Note.objects.filter(pk__in=contents).order_by("pk")
    rows: list[tuple[Any, ...]] = [
        (pk, contents[pk], *note_texts(contents[pk].split(FIELD_SEPARATOR), sort_field))
        for pk, sort_field in notes.values_list("pk", "note_type__sort_field")
    ]
    if not rows:
        return
    # In one statement, because SQLite writes out its text index at the end of each.
    with connection.cursor() as cursor:
        cursor.execute(
            f"""UPDATE flashcards_note SET modified_ms = %s,
                content = column2, search_text = column3, sort_text = column4
            FROM (VALUES {", ".join(["(%s, %s, %s, %s)"] * len(rows))}) AS edited
            WHERE id = column1""",
            [to_ms(now), *chain.from_iterable(rows)],
        )
