"""A large synthetic collection, as an Anki package that both Cairn and Anki can import.

Words follow Zipf's law, fields carry the markup that editors leave, and the history comes from a
simulated learner on an ease-factor schedule who has kept up until yesterday.

    python -m benchmarks.collection big.apkg [--notes 100000] [--reviews 1000000]
"""

import argparse
import csv
import string
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from flashcards.exchange.anki import writer
from flashcards.exchange.records import (
    DAY_MS,
    FIELD_SEPARATOR,
    REVIEW,
    CardRecord,
    Collection,
    DeckRecord,
    MediaRecord,
    NoteRecord,
    NoteTypeRecord,
    Phase,
    Reviews,
)
from flashcards.exchange.repair import plain_note_type

NOTES = 100_000
REVIEWS = 1_000_000
# For searches: a word in about one note in a hundred, and a tag on about one in forty.
WORD = "granite"
TAG = "topic::t7"

VOCABULARY = 30_000
SUBJECTS = ("Medicine", "Spanish", "Japanese", "History", "Chemistry")
CHAPTERS = 10
TOPICS = 40
NOTES_PER_PICTURE = 100
ANSWERS_PER_CARD = 10
FIRST_ID = 1_500_000_000_000
BASIC, REVERSED, CLOZE = range(FIRST_ID, FIRST_ID + 3)


def write_package(path: Path, notes: int = NOTES, reviews: int = REVIEWS, seed: int = 0) -> Path:
    now_ms = int(time.time() * 1000)
    writer.write_package(make_collection(notes, reviews, seed, now_ms), path, now_ms=now_ms)
    return path


def write_table(path: Path, *, rows: int = NOTES, seed: int = 0) -> Path:
    """A CSV of front, back and tags, with the headers that tell Anki so."""
    random = np.random.default_rng(seed)
    sentences = _sentences(random, 2 * rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("#separator:comma\n#html:false\n#tags column:3\n")
        csv.writer(file).writerows(
            (f"{next(sentences)} {row}", f"{next(sentences)}, too", f"topic::t{row % TOPICS}")
            for row in range(rows)
        )
    return path


def make_collection(notes: int, reviews: int, seed: int, now_ms: int) -> Collection:
    random = np.random.default_rng(seed)
    names = [f"{subject}::Chapter {n + 1}" for subject in SUBJECTS for n in range(CHAPTERS)]
    collection = Collection(
        note_types=_note_types(),
        decks=[DeckRecord(FIRST_ID + 2 * index, name) for index, name in enumerate(names)],
    )
    sentences = _sentences(random, 3 * notes)
    kinds = random.choice([BASIC, REVERSED, CLOZE], notes, p=[0.8, 0.1, 0.1]).tolist()
    letters = np.array(list(string.ascii_letters + string.digits))
    guids = random.choice(letters, (notes, 10)).view("U10").ravel().tolist()
    for index, (kind, guid) in enumerate(zip(kinds, guids, strict=True)):
        front, back, detail = next(sentences), next(sentences), next(sentences)
        if kind == CLOZE:
            front = f"{front} {{{{c1::{detail.split()[0]}}}}} and {{{{c2::{back.split()[0]}}}}}"
        if index % 2:
            back = f"<div><b>{back}</b>&nbsp;</div><div>{detail}</div>"
        if index % NOTES_PER_PICTURE == 0:
            back += f'<img src="figure-{index}.png">'
            chunks = partial(iter, [random.bytes(8000)])
            collection.media.append(MediaRecord(f"figure-{index}.png", chunks))
        key = FIRST_ID + 1000 * index
        tags = f"topic::t{random.integers(TOPICS)} source::book{index * 20 // notes}"
        fields = front + FIELD_SEPARATOR + back
        collection.notes.append(NoteRecord(key, guid, kind, fields, tags, key, key))
        deck = collection.decks[index * len(names) // notes].id
        for ordinal in range(1 if kind == BASIC else 2):
            collection.cards.append(CardRecord(key + ordinal, key, deck, ordinal, position=index))
    if reviews:
        collection.reviews = _study(collection.cards, reviews, random, now_ms // DAY_MS)
    return collection


def _note_types() -> list[NoteTypeRecord]:
    basic = plain_note_type(BASIC, "Question", ["Front", "Back"])
    both = plain_note_type(REVERSED, "Both ways", ["Front", "Back"])
    both.templates.append(
        {"name": "Card 2", "front": "{{Back}}", "back": "{{FrontSide}}<hr>{{Front}}"}
    )
    gaps = {"name": "Cloze", "front": "{{cloze:Text}}", "back": "{{cloze:Text}}<br>{{Extra}}"}
    cloze = NoteTypeRecord(CLOZE, "Gaps", "cloze", [{"name": "Text"}, {"name": "Extra"}], [gaps])
    return [basic, both, cloze]


def _sentences(random: np.random.Generator, count: int) -> Iterator[str]:
    syllables = [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"] + ["ña", "lé", "山", "学"]
    words = ["".join(random.choice(syllables, random.integers(1, 5))) for _ in range(VOCABULARY)]
    words[120] = WORD
    weights = 1 / np.arange(1, VOCABULARY + 1)
    lengths = random.integers(2, 10, count)
    drawn = random.choice(np.array(words, object), lengths.sum(), p=weights / weights.sum())
    return (" ".join(sentence) for sentence in np.split(drawn, lengths.cumsum()[:-1]))


def _study(cards: list[CardRecord], total: int, random: np.random.Generator, today: int) -> Reviews:
    """Simulate `total` answers, and put the studied cards in the state that they leave."""
    studied = max(1, min(len(cards) * 5 // 6, total // ANSWERS_PER_CARD))
    chosen = np.sort(random.choice(len(cards), studied, replace=False))
    answers = 1 + random.multinomial(total - studied, np.full(studied, 1 / studied))
    day, interval, lapses = (np.zeros(studied, np.int64) for _ in range(3))
    ease = np.full(studied, 2300)
    held = np.full(studied, 1.5)
    hardness = random.uniform(0.03, 0.22, studied)
    steps = []
    for step in range(answers.max()):
        live = np.flatnonzero(answers > step)
        before = interval[live]
        day[live] += before
        passes = random.choice([2, 3, 4], len(live), p=[0.12, 0.8, 0.08])
        grade = np.where(random.random(len(live)) < hardness[live], 1, passes)
        grade = np.where(answers[live] == step + 1, passes, grade)
        lapses[live] += (grade == 1) & (before > 0)
        ease[live] = (ease[live] + np.array([0, -200, -150, 0, 100])[grade]).clip(1300, 2600)
        growth = np.select([grade == 1, grade == 2], [0.5, 1.2], ease[live] / 1000)
        held[live] = (held[live] * growth * random.uniform(0.8, 1, len(live))).clip(1, 365)
        interval[live] = np.where(grade == 1, 0, held[live])

        entries = np.zeros(len(live), REVIEW)
        entries["card_id"], entries["grade"], entries["factor"] = live, grade, ease[live]
        entries["time_ms"] = day[live] * DAY_MS + step * 600_000
        entries["duration_ms"] = random.lognormal(8.6, 0.6, len(live)).clip(800, 60_000)
        entries["interval"] = np.where(interval[live], interval[live], -600)
        entries["last_interval"] = before
        entries["type"] = np.where(before > 0, 1, np.where(lapses[live] > 0, 2, 0))
        steps.append(entries)

    # Each card's last answer lies somewhere within its present interval, so none is overdue.
    last_day = today - 1 - (random.random(studied) * interval).astype(np.int64)
    offset_ms = (last_day - day) * DAY_MS + random.integers(8 * 3_600_000, 16 * 3_600_000, studied)
    reviews = np.concatenate(steps)
    reviews["time_ms"] = writer.distinct(reviews["time_ms"] + offset_ms[reviews["card_id"]])
    reviews["card_id"] = np.array([cards[index].id for index in chosen])[reviews["card_id"]]
    states = np.column_stack([chosen, last_day + interval, interval, answers, lapses, ease])
    for index, due_day, days, reps, lapsed, factor in states.tolist():
        cards[index] = cards[index]._replace(
            phase=Phase.REVIEW,
            due_day=due_day,
            interval_days=days,
            reps=reps,
            lapses=lapsed,
            ease=factor,
        )
    return reviews[np.argsort(reviews["time_ms"])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a synthetic Anki package.")
    parser.add_argument("path", type=Path)
    parser.add_argument("--notes", type=int, default=NOTES)
    parser.add_argument("--reviews", type=int, default=REVIEWS)
    parser.add_argument("--seed", type=int, default=0)
    write_package(**vars(parser.parse_args()))
