"""Mnemosyne 2 databases, with their history."""

import re
import sqlite3
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flashcards.exchange import limits
from flashcards.exchange.cleaning import clean_text
from flashcards.exchange.database import bounded, check_rows, integers, open_database, texts
from flashcards.exchange.problems import gettext_noop
from flashcards.exchange.records import (
    DAY_MS,
    DEFAULT_DECK,
    FIELD_SEPARATOR,
    REVIEW,
    CardRecord,
    Collection,
    DeckRecord,
    Event,
    NoteRecord,
    NoteTypeRecord,
    Phase,
    Reviews,
)
from flashcards.exchange.repair import repair

REPETITION_EVENT = 9
# Mnemosyne's 0 and 1 are failures; 2 is barely remembered and 5 too easy.
GRADES = (1, 1, 2, 3, 3, 4)
FIRST_PASS = 2
ONE_WAY, TWO_WAY, VOCABULARY, CLOZE = 1, 2, 3, 5
KEYS = {
    ONE_WAY: ("f", "b"),
    TWO_WAY: ("f", "b"),
    VOCABULARY: ("f", "p_1", "m_1", "n"),
    CLOZE: ("text",),
}
MARKUP = (
    (re.compile(r"\r?\n"), "<br>"),
    (re.compile(r"<(/?(?:latex|\$\$?))>", re.IGNORECASE), r"[\1]"),
    (re.compile(r'<(?:audio|video) src="([^"<>]+)"[^<>]*>(?:</(?:audio|video)>)?'), r"[sound:\1]"),
)
DELETION = re.compile(r"(\[(latex|\$\$?)\].{0,5000}?\[/\2\]|\[sound:[^][]*\])|\[([^][]+)\]")
DELETION_INDEX = re.compile(r"'index': (\d{1,3})\b")
LAST_SECOND = 2**33

OTHER_TYPE = gettext_noop("A card of a type that Cairn lacks became a front and a back")
MEDIA_APART = gettext_noop("The note’s pictures or sounds are not in Mnemosyne’s database file")


class _Card(NamedTuple):
    id: int
    fact_id: int
    grade: int
    active: int
    due_seconds: int
    last_seconds: int
    created_seconds: int
    modified_seconds: int
    reps: int
    lapses: int
    ease: int
    guid: str
    card_type: str
    view: str
    question: str
    answer: str
    tags: str
    extra: str


def read_mnemosyne(path: Path) -> Collection:
    collection = Collection(note_types=_note_types(), decks=[DeckRecord(1, DEFAULT_DECK)])
    with open_database(path) as database:
        check_rows(database, "cards", limits.NOTES, limits.WHAT_CARDS)
        check_rows(database, "log", 2 * limits.REVIEWS, limits.WHAT_REVIEWS)
        cards = _read_cards(database)
        guids = dict(database.execute(f"SELECT {integers('_id')}, {texts('id')} FROM facts"))
        facts: dict[int, dict[str, str]] = defaultdict(dict)
        columns = f"{integers('_fact_id')}, {texts('key', 'value')}"
        for fact_id, key, value in database.execute(f"SELECT {columns} FROM data_for_fact"):
            facts[fact_id][key] = value
        collection.reviews = _read_reviews(database, {card.guid: card.id for card in cards})

    siblings = defaultdict(list)
    for card in cards:
        siblings[card.fact_id].append(card)
    for fact_id, group in siblings.items():
        # A clone of a built-in type is named "3::its name".
        base = group[0].card_type.partition("::")[0]
        kind = next((known for known in KEYS if str(known) == base), None)
        if kind is not None and facts[fact_id]:
            values = [facts[fact_id].get(key, "") for key in KEYS[kind]]
            _add_note(collection, guids.get(fact_id, ""), kind, values, group)
        else:
            for card in group:
                collection.notices.add(OTHER_TYPE, card.question)
                _add_note(collection, card.guid, ONE_WAY, [card.question, card.answer], [card])
    repair(collection)
    return collection


def _note_types() -> list[NoteTypeRecord]:
    def template(name: str, front: str, *back: str) -> dict[str, str]:
        answer = "".join(f"<div>{{{{{field}}}}}</div>\n" for field in back)
        back_side = f"{{{{FrontSide}}}}\n<hr id=answer>\n{answer}"
        return {"name": name, "front": f"{{{{{front}}}}}", "back": back_side}

    sides = [{"name": "Front"}, {"name": "Back"}]
    forward = template("Front to back", "Front", "Back")
    backward = template("Back to front", "Back", "Front")
    word = [{"name": name} for name in ("Expression", "Pronunciation", "Meaning", "Notes")]
    recognition = template("Recognition", "Expression", "Pronunciation", "Meaning", "Notes")
    production = template("Production", "Meaning", "Expression", "Pronunciation", "Notes")
    gap = {"name": "Cloze", "front": "{{cloze:Text}}", "back": "{{cloze:Text}}"}
    return [
        NoteTypeRecord(ONE_WAY, "Mnemosyne-FrontOnly", "standard", sides, [forward]),
        NoteTypeRecord(TWO_WAY, "Mnemosyne-FrontBack", "standard", sides, [forward, backward]),
        NoteTypeRecord(
            VOCABULARY, "Mnemosyne-Vocabulary", "standard", word, [recognition, production]
        ),
        NoteTypeRecord(CLOZE, "Mnemosyne-Cloze", "cloze", [{"name": "Text"}], [gap]),
    ]


def _read_cards(database: sqlite3.Connection) -> list[_Card]:
    # Ids below zero are this file's own, and are not kept for an export.
    times = ("next_rep", "last_rep", "creation_time", "modification_time")
    counts = ("acq_reps + ret_reps", "lapses", "round(easiness * 1000)")
    rows = database.execute(
        f"""SELECT {integers("-_id", "_fact_id", "grade", "active")},
        {bounded(*times, high=LAST_SECOND)}, {bounded(*counts)},
        {texts("id", "card_type_id", "fact_view_id", "question", "answer", "tags", "extra_data")}
        FROM cards ORDER BY _id"""
    )
    return list(map(_Card._make, rows))


def _add_note(
    collection: Collection, guid: str, kind: int, values: list[str], cards: list[_Card]
) -> None:
    first = cards[0]
    fields = FIELD_SEPARATOR.join(map(_to_html, values))
    if kind == CLOZE:
        fields = _number_deletions(fields)
    if "<img" in fields or "[sound:" in fields:
        collection.notices.add(MEDIA_APART, fields)
    tags = {"_".join(tag.split()) for card in cards for tag in card.tags.split(",")}
    times = (first.created_seconds * 1000, max(card.modified_seconds for card in cards) * 1000)
    collection.notes.append(
        NoteRecord(first.id, guid, kind, fields, " ".join(sorted(tags)), *times)
    )

    for index, card in enumerate(cards):
        ordinal = int(kind != ONE_WAY and card.view.endswith(".2"))
        if kind == CLOZE:
            ordinal = int(match[1]) if (match := DELETION_INDEX.search(card.extra)) else index
        record = CardRecord(card.id, first.id, 1, ordinal, suspended=not card.active)
        if card.grade < 0:
            record = record._replace(position=len(collection.notes))
        else:
            failed = Phase.RELEARNING if card.lapses else Phase.LEARNING
            record = record._replace(
                phase=Phase.REVIEW if card.grade >= FIRST_PASS else failed,
                due_day=card.due_seconds * 1000 // DAY_MS,
                interval_days=max(1, round((card.due_seconds - card.last_seconds) * 1000 / DAY_MS)),
                reps=card.reps,
                lapses=card.lapses,
                ease=card.ease,
            )
        collection.cards.append(record)


def _to_html(text: str) -> str:
    for pattern, replacement in MARKUP:
        text = pattern.sub(replacement, text)
    return clean_text(text).replace(FIELD_SEPARATOR, " ")


def _number_deletions(text: str) -> str:
    """`[answer:hint]` becomes `{{c1::answer::hint}}`."""
    numbers = count(1)
    return DELETION.sub(
        lambda match: match[1] or f"{{{{c{next(numbers)}::{match[3].replace(':', '::', 1)}}}}}",
        text,
    )


def _read_reviews(database: sqlite3.Connection, card_ids: dict[str, int]) -> Reviews:
    rows = database.execute(
        f"""SELECT {texts("object_id")}, {bounded("timestamp", "next_rep", high=LAST_SECOND)},
        {bounded("grade", high=len(GRADES) - 1)},
        {bounded("thinking_time * 1000", "scheduled_interval / 86400", "easiness * 1000")}
        FROM log WHERE event_type = {REPETITION_EVENT} ORDER BY timestamp, _id"""
    )
    reviews = []
    passed_before: dict[str, bool] = {}
    time_ms = 0
    for guid, seconds, due_seconds, grade, duration_ms, last_days, ease in rows:
        # Mnemosyne counts whole seconds, and two answers in one second must stay apart.
        time_ms = max(time_ms + 1, seconds * 1000)
        # The history of a deleted card is kept under an id that no card has.
        card_id = card_ids.setdefault(guid, time_ms)
        days = max(0, round((due_seconds - seconds) * 1000 / DAY_MS))
        log_type = {None: 0, True: 1, False: 2}[passed_before.get(guid)]
        passed_before[guid] = grade >= FIRST_PASS
        answer = (time_ms, card_id, Event.ANSWER, GRADES[grade], duration_ms)
        reviews.append((*answer, days, last_days, ease, log_type))
    return np.array(reviews, REVIEW)
