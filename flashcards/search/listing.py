"""Putting found cards in order, and what a list shows of each."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Case, F, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Length, Lower, Substr
from django.utils.translation import gettext_lazy as _

from flashcards.bulk import fetch
from flashcards.days import to_ms
from flashcards.models import FIELD_SEPARATOR, Card, Learner, NoteTag, NoteType
from flashcards.rendering import cloze, plain_text
from flashcards.search.query import find_cards
from flashcards.search.sql import among, own_cards

SHOWN_CHARACTERS = 160
_SHAPE = re.compile(r"\{\{c\d+::image-occlusion:[^}]*\}\}")


@dataclass(frozen=True)
class Order:
    label: object
    reversed_label: object
    columns: tuple[Any, ...]


# Numbers of any length sort by their value, as decks that are numbered in a field need.
_DIGITS = Case(
    When(Q(note__sort_text__lt=":", note__sort_text__regex=r"^[0-9]+$"), Length("note__sort_text")),
    default=Value(1000),
)
# SQLite lowers only Latin letters, but the search text begins with the first field in every script.
_TEXT = Case(
    When(note__note_type__sort_field=0, then=Substr("note__search_text", 1, 60)),
    default=Lower("note__sort_text"),
    output_field=TextField(),
)
ORDERS = {
    "added": Order(_("Oldest first"), _("Newest first"), ()),
    "text": Order(_("A to Z"), _("Z to A"), (_DIGITS, _TEXT)),
    "due": Order(_("Due soonest"), _("Due latest"), (F("due_ms"), F("position"))),
    "strength": Order(_("Weakest first"), _("Strongest first"), (F("strength"),)),
    "difficulty": Order(_("Easiest first"), _("Hardest first"), (F("difficulty"),)),
    "lapses": Order(_("Least forgotten"), _("Most forgotten"), (F("lapses"),)),
    "reps": Order(_("Least studied"), _("Most studied"), (F("reps"),)),
    "answered": Order(_("Answered longest ago"), _("Last answered"), (F("last_review_ms"),)),
    "edited": Order(_("Edited longest ago"), _("Last edited"), (F("note__modified_ms"),)),
    "deck": Order(_("Deck, A to Z"), _("Deck, Z to A"), (F("deck__key"),)),
}
DEFAULT_SORT = "-added"
SORT_CHOICES = [
    choice
    for name, order in ORDERS.items()
    for choice in ((name, order.label), (f"-{name}", order.reversed_label))
]


def in_order(cards: QuerySet[Card], sort: str) -> QuerySet[Card]:
    """`sort` is one of `SORT_CHOICES`. Cards without the value come last either way."""
    columns = ORDERS[sort.removeprefix("-")].columns
    if sort.startswith("-"):
        return cards.order_by(*(c.desc(nulls_last=True) for c in columns), "-note_id", "ordinal")
    return cards.order_by(*(c.asc(nulls_last=True) for c in columns), "note_id", "ordinal")


def chosen_ids(
    *,
    learner: Learner,
    now: datetime,
    query: str = "",
    sort: str = "added",
    only: Collection[int] | None = None,
    without: Collection[int] = (),
) -> list[int]:
    """All that a search finds, or else `only` those cards, as far as they are the learner's."""
    if only is None:
        cards = find_cards(learner=learner, query=query, now=now)
    else:
        cards = own_cards(learner, only)
    skipped = set(without)
    return [pk for pk in in_order(cards, sort).values_list("pk", flat=True) if pk not in skipped]


@dataclass(slots=True)
class Row:
    id: int
    note_id: int
    title: str
    detail: str
    # Which of its note's cards it is, if the note can have several.
    variant: str
    deck: str
    tags: list[str]
    flag: int
    suspended: bool
    buried: bool
    # From today; empty for a new card.
    due_days: int | None


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    next_start: int | None


def page_of(
    *, learner: Learner, query: str, sort: str, start: int, size: int, now: datetime
) -> Page:
    cards = in_order(find_cards(learner=learner, query=query, now=now), sort)
    ids = list(cards.values_list("pk", flat=True)[start : start + size + 1])
    return Page(_rows(learner, ids[:size], now), start + size if len(ids) > size else None)


_ROWS = """
    SELECT c.id, c.note_id, c.ordinal, c.flag, c.suspended, c.buried_until_ms, c.due_ms,
        n.note_type_id, n.content, d.name
    FROM flashcards_card c JOIN flashcards_note n ON n.id = c.note_id
        JOIN flashcards_deck d ON d.id = c.deck_id
    WHERE c.id IN ({})
"""


def _rows(learner: Learner, card_ids: list[int], now: datetime) -> list[Row]:
    if not card_ids:
        return []
    found = fetch(_ROWS.format(", ".join(["%s"] * len(card_ids))), card_ids)
    types = NoteType.objects.only("kind", "templates", "sort_field").in_bulk({r[7] for r in found})
    tags = tags_of(learner, {row[1] for row in found})
    calendar, now_ms = learner.calendar, to_ms(now)
    today = calendar.today(now)
    rows = {}
    for pk, note, ordinal, flag, suspended, buried_ms, due_ms, note_type, content, deck in found:
        rows[pk] = Row(
            pk,
            note,
            *_words(content, types[note_type].sort_field, ordinal),
            variant=_variant(types[note_type], ordinal),
            deck=deck,
            tags=tags[note],
            flag=flag,
            suspended=bool(suspended),
            buried=buried_ms > now_ms,
            due_days=None if due_ms is None else calendar.day_of(due_ms) - today,
        )
    return [rows[pk] for pk in card_ids if pk in rows]


def tags_of(learner: Learner, note_ids: Collection[int]) -> defaultdict[int, list[str]]:
    tags = defaultdict(list)
    links = NoteTag.objects.filter(among("note", note_ids), batch__lte=learner.published_batch)
    for note_id, name in links.order_by("tag__key").values_list("note", "tag__name"):
        tags[note_id].append(name)
    return tags


def _words(content: str, sort_field: int, ordinal: int) -> tuple[str, str]:
    """The sort field and then the others, as far as they have words and there is room."""
    fields = _SHAPE.sub("", content).split(FIELD_SEPARATOR)
    fields.insert(0, fields.pop(min(sort_field, len(fields) - 1)))
    texts: list[str] = []
    for field in fields:
        if sum(map(len, texts[1:])) > SHOWN_CHARACTERS:
            break
        if text := plain_text(_with_gap(cloze.parse(field), ordinal + 1), media=False):
            texts.append(text)
    title, *rest = texts or [plain_text(" ".join(fields))]
    return title[:SHOWN_CHARACTERS], " · ".join(rest)[:SHOWN_CHARACTERS]


def _with_gap(parts: cloze.Parts, number: int) -> str:
    """Every deletion revealed, and the one that this card asks for in brackets."""
    return "".join(
        part
        if isinstance(part, str)
        else f"[{part.text}]"
        if number in part.numbers
        else _with_gap(part.parts, number)
        for part in parts
    )


def _variant(note_type: NoteType, ordinal: int) -> str:
    if note_type.kind != NoteType.Kind.STANDARD:
        return _("Gap %d") % (ordinal + 1)
    if len(note_type.templates) > max(ordinal, 1):
        return str(note_type.templates[ordinal]["name"])
    return ""
