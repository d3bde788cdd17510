"""Turning the rows of a table into notes."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from zipfile import is_zipfile

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.exchange import limits
from flashcards.exchange.cleaning import deck_name
from flashcards.exchange.records import CardRecord, Collection, DeckRecord, NoteRecord
from flashcards.exchange.tables.entries import Entry, describe, read_entries
from flashcards.exchange.tables.layout import Layout, Role, guess_layout
from flashcards.exchange.tables.spreadsheet import read_workbook
from flashcards.exchange.tables.table import Table
from flashcards.exchange.tables.text import read_text
from flashcards.jobs import Steps
from flashcards.library.notes import new_guid
from flashcards.models import FIELD_SEPARATOR, Learner
from flashcards.rendering import card_ordinals
from flashcards.transfer.merging import import_collection
from flashcards.transfer.notes import KEPT_YOURS
from flashcards.transfer.options import IfPresent, Options
from flashcards.transfer.row_matching import Match, match_rows
from flashcards.transfer.row_types import RowTypes

SAME_FRONT = gettext_noop("The row has the same front as an earlier one; both were kept")
SAME_GUID = gettext_noop("The row has the same guid as an earlier one; both were kept")
_ANKI_CHOICES = {"keep current": IfPresent.KEEP, "keep both": IfPresent.ADD}


@dataclass
class Sheet:
    table: Table
    layout: Layout
    base_deck: str
    deck_is_a_guess: bool
    title: str
    """Empty unless the workbook has several sheets."""

    @property
    def deck(self) -> str:
        return deck_name(f"{self.base_deck}::{self.title}" if self.title else self.base_deck)


def policy_for(sheet: Sheet, options: Options) -> str:
    stated = sheet.table.headers.get("if matches", "").lower()
    return options.if_present or _ANKI_CHOICES.get(stated, IfPresent.UPDATE).value


def read_sheets(path: Path, name: str, options: Options) -> list[Sheet]:
    """A workbook gives a deck for each sheet; the chosen columns hold for its first."""
    if is_zipfile(path):
        tables = read_workbook(path) or {"": Table([])}
    else:
        tables = {
            "": read_text(path, separator=options.separator, row_separator=options.row_separator)
        }
    stem = re.sub(r"\.\w{1,5}$", "", name)
    sheets: list[Sheet] = []
    for title, table in tables.items():
        layout = guess_layout(table, title_row=None if sheets else options.title_row)
        if not sheets and len(options.roles) == len(layout.roles):
            layout.roles = list(map(Role, options.roles))
        if options.html is not None:
            layout.html = options.html
        deck = options.deck or table.headers.get("deck") or stem
        sheets.append(Sheet(table, layout, deck, deck == stem, title if len(tables) > 1 else ""))
    return sheets


def import_table(
    *, learner: Learner, path: Path, name: str, options: Options, now: datetime
) -> Steps:
    sheets = read_sheets(path, name, options)
    check_sheet(sheets[0], options)
    builder = _Builder(learner, options, to_ms(now))
    for sheet in sheets:
        builder.add(sheet)
    collection, fits = builder.collection, builder.types.fits
    collection.note_types = builder.types.made
    del sheets, builder
    return (
        yield from import_collection(learner=learner, collection=collection, now=now, fits=fits)
    )


def check_sheet(sheet: Sheet, options: Options) -> None:
    columns = sheet.layout.field_columns
    if not columns:
        raise Refused(_("Choose a column for the front of the cards."))
    declared = options.note_type or sheet.table.headers or Role.NOTE_TYPE in sheet.layout.roles
    if (
        len(columns) == 1
        and not declared
        and not any("{{c" in "".join(row.cells) for row in sheet.table.rows)
    ):
        raise Refused(
            _(
                "Only one column was found, so the cards would have no back. "
                "Name the separator that stands between front and back."
            )
        )


class _Builder:
    def __init__(self, learner: Learner, options: Options, now_ms: int) -> None:
        self.learner, self.options, self.now_ms = learner, options, now_ms
        self.collection = Collection()
        self.notices = self.collection.notices
        self.types = RowTypes(learner, options, self.notices)
        self.deck_ids: dict[str, int] = {}
        # One random stem keeps the notes side by side in the index of guids.
        stem = new_guid()
        self.new_guids = (f"{stem}{number:05x}" for number in count())
        self.guids: set[str] = set()
        self.fronts: set[tuple[int, str]] = set()

    def add(self, sheet: Sheet) -> None:
        headers = sheet.table.headers
        entries = list(read_entries(sheet.table, sheet.layout, self.notices))
        if_present = policy_for(sheet, self.options)
        matches, deck = match_rows(
            self.learner,
            entries,
            sheet.deck,
            deck_is_a_guess=sheet.deck_is_a_guess,
            by_front=if_present != IfPresent.ADD,
        )
        shared_tags = f" {headers.get('tags', '')} {self.options.tags}"
        self.types.start_sheet(sheet.layout, entries, headers.get("notetype", ""), deck)
        for index, entry in enumerate(entries):
            present = matches.get(index)
            type_id, note_type, values = self.types.fill(entry, present)
            fields, modified_ms = FIELD_SEPARATOR.join(values), self.now_ms
            if present and if_present == IfPresent.KEEP:
                if fields != present.content:
                    self.notices.add(KEPT_YOURS, describe(entry.row))
                fields, values, modified_ms = (
                    present.content,
                    present.content.split(FIELD_SEPARATOR),
                    0,
                )
            # Ids below zero are this file's own, and are not kept for an export.
            key, deck_id = -len(self.collection.notes) - 1, self._deck(entry.deck or deck)
            guid, tags = self._guid(entry, deck_id, present), entry.tags + shared_tags
            note = NoteRecord(key, guid, type_id, fields, tags, self.now_ms, modified_ms)
            self.collection.notes.append(note)
            for ordinal in card_ordinals(note_type, values):
                self.collection.cards.append(CardRecord(key, key, deck_id, ordinal, 0, -key))

    def _guid(self, entry: Entry, deck_id: int, present: Match | None) -> str:
        guid = present.guid if present else entry.guid or next(self.new_guids)
        if guid in self.guids:
            self.notices.add(SAME_GUID, describe(entry.row))
            guid = next(self.new_guids)
        elif not (present or entry.guid) and (deck_id, entry.fields[0]) in self.fronts:
            self.notices.add(SAME_FRONT, describe(entry.row))
        self.guids.add(guid)
        self.fronts.add((deck_id, entry.fields[0]))
        return guid

    def _deck(self, name: str) -> int:
        if name not in self.deck_ids:
            self.deck_ids[name] = len(self.deck_ids)
            limits.check_count(len(self.deck_ids), limits.NAMED_THINGS, gettext_noop("decks"))
            self.collection.decks.append(DeckRecord(self.deck_ids[name], deck_name(name)))
        return self.deck_ids[name]
