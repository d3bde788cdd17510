"""Choosing a note type for each row of a table, and filling its fields."""

import re
from collections import defaultdict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards.errors import Refused
from flashcards.exchange import limits
from flashcards.exchange.problems import Notices
from flashcards.exchange.records import NoteTypeRecord
from flashcards.exchange.repair import plain_note_type
from flashcards.exchange.tables.entries import Entry, describe
from flashcards.exchange.tables.layout import Layout
from flashcards.library.note_types import stock_note_type
from flashcards.models import Learner, NoteType
from flashcards.transfer.note_types import STAND_IN, Fit, padded
from flashcards.transfer.options import Options
from flashcards.transfer.row_matching import Match

GAP = re.compile(r"\{\{c\d[\d,]*::")
STOCK_FIELDS = 2
STOCK_BY_NAME = {
    "basic": "basic",
    "basic (and reversed card)": "reversed",
    "both ways": "reversed",
    "cloze": "cloze",
}
NOT_IN_FIELD_NAMES = re.compile(r'[{}:"#^/]')

EXTRA_COLUMNS = gettext_noop("The row has more columns than fields; the rest joined the last one")
NO_BACK = gettext_noop("The row has nothing for the back of its card")
UNKNOWN_TYPE = gettext_noop(
    "You have no note type of this name, so a plain one stands in until you import its package"
)


class RowTypes:
    """The learner's types go by their own ids, and those made for this table by ids below zero."""

    def __init__(self, learner: Learner, options: Options, notices: Notices) -> None:
        self.learner, self.options, self.notices = learner, options, notices
        self.types: dict[int, NoteType | NoteTypeRecord] = {t.pk: t for t in learner.note_types}
        self.by_name = {
            t.name.casefold(): key for key, t in sorted(self.types.items(), reverse=True)
        }
        if options.note_type and options.note_type.casefold() not in self.by_name | STOCK_BY_NAME:
            raise Refused(_("You have no note type called “%s”.") % options.note_type)

    @property
    def fits(self) -> dict[int, Fit]:
        return {key: Fit.exact(t) for key, t in self.types.items() if isinstance(t, NoteType)}

    @property
    def made(self) -> list[NoteTypeRecord]:
        return [t for t in self.types.values() if isinstance(t, NoteTypeRecord)]

    def start_sheet(
        self, layout: Layout, entries: list[Entry], stated_type: str, deck: str
    ) -> None:
        self.titles = [layout.titles[column] for column in layout.field_columns]
        self.default_name, self.deck = self.options.note_type or stated_type, deck
        self.chosen: dict[tuple[str, bool], int] = {}
        self.places: dict[int, list[int]] = {}
        self.widths = defaultdict(lambda: STOCK_FIELDS, {"": len(self.titles)})
        for entry in entries if len(self.titles) > STOCK_FIELDS else ():
            name = entry.note_type or self.default_name
            while any(entry.fields[self.widths[name] :]):
                self.widths[name] += 1

    def fill(
        self, entry: Entry, present: Match | None
    ) -> tuple[int, NoteType | NoteTypeRecord, list[str]]:
        """A present note keeps its type, and the fields that the table has no column for."""
        key = present.note_type_id if present else self._choose(entry)
        note_type = self.types[key]
        width, values = len(note_type.fields), entry.fields
        if key not in self.places:
            self.places[key] = self._places_by_title(note_type)
        if self.places[key] or len(values) < width:
            values = padded(present.content if present else "", width)
            for place, value in zip(self.places[key] or range(width), entry.fields, strict=False):
                values[place] = value
        elif len(values) > width:
            if any(values[width:]):
                self.notices.add(EXTRA_COLUMNS, describe(entry.row))
            values = [*values[: width - 1], "<br>".join(filter(None, values[width - 1 :]))]
        if width > 1 and not any(values[1:]) and note_type.kind == "standard":
            self.notices.add(NO_BACK, describe(entry.row))
        return key, note_type, values

    def _places_by_title(self, note_type: NoteType | NoteTypeRecord) -> list[int]:
        names = [field["name"].casefold() for field in note_type.fields]
        titles = [title.casefold() for title in self.titles]
        named = len(set(titles) & set(names)) == len(titles)
        return [names.index(title) for title in titles] if named else []

    def _choose(self, entry: Entry) -> int:
        front = entry.fields[0]
        choice = (entry.note_type or self.default_name, "{{c" in front and bool(GAP.search(front)))
        if choice not in self.chosen:
            self.chosen[choice] = self._find_or_make(*choice)
        return self.chosen[choice]

    def _find_or_make(self, name: str, has_gaps: bool) -> int:
        if name.casefold() in self.by_name:
            return self.by_name[name.casefold()]
        both_ways = "reversed" in name.casefold() if name else self.options.both_ways
        guessed = "cloze" if has_gaps else "reversed" if both_ways else "basic"
        stock = STOCK_BY_NAME.get(name.casefold()) if name else guessed
        if stock and self.widths[name] <= STOCK_FIELDS:
            found = stock_note_type(learner=self.learner, stock=stock)
            self.types[found.pk] = found
            return found.pk

        limits.check_count(len(self.types), limits.NAMED_THINGS, gettext_noop("note types"))
        key = -len(self.types) - 1
        made = plain_note_type(key, name or self.deck, self._field_names(self.widths[name]))
        _add_questions(made, has_gaps=has_gaps, both_ways=both_ways)
        if name:
            made.options[STAND_IN] = True
            self.notices.add(UNKNOWN_TYPE, name)
        self.types[key] = made
        return key

    def _field_names(self, width: int) -> list[str]:
        names = [NOT_IN_FIELD_NAMES.sub("", title).strip() for title in self.titles[:width]]
        if len({name.casefold() for name in names if name}) == width:
            return names
        return ["Front", "Back", *(f"Extra {number}" for number in range(1, width - 1))]


def _add_questions(note_type: NoteTypeRecord, *, has_gaps: bool, both_ways: bool) -> None:
    front, back = (field["name"] for field in note_type.fields[:2])
    template = note_type.templates[0]
    if has_gaps:
        note_type.kind = "cloze"
        template["front"] = f"{{{{cloze:{front}}}}}"
        template["back"] = template["back"].replace("{{FrontSide}}", template["front"])
    elif both_ways:
        others = [field["name"] for field in note_type.fields[2:]]
        (backward,) = plain_note_type(0, "", [back, front, *others]).templates
        note_type.templates.append(backward | {"name": "Card 2"})
