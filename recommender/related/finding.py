"""The notes related to one note, to a draft, or to what a learner is looking for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from flashcards.models import Learner, Note
from recommender.meanings import meaning_of
from recommender.related.core.ranking import Match, Query, note_query, rank, text_query
from recommender.related.links import verdicts_on
from recommender.related.reading import Written, read_notes, texts_in
from recommender.related.reasons import explain
from recommender.related.shelf import Shelved, consult
from recommender.text import note_text

MOST_FOUND = 100
# Below these scores, with an embedding and without, a note is only the least unrelated one.
_LEAST_BY_MEANING, _LEAST_BY_WORDS = 0.28, 0.1
# A search is a few words, and the learner would rather see a near miss than nothing.
_LENIENCE_BY_MEANING, _LENIENCE_BY_WORDS = 0.8, 0.6
# Only the first text that a process is asked about waits, while the model is read from disk.
_MODEL_WAIT_SECONDS = 3
_TITLE_LENGTH, _DETAIL_LENGTH = 120, 160


@dataclass(frozen=True)
class Found:
    note: int
    title: str
    detail: str
    reason: str = ""
    # None for a note that is here only because the learner linked it or hid it.
    score: float | None = None
    # What the learner has said of it, if anything.
    related: bool | None = None


def describe(
    note_id: int,
    fields: Sequence[str],
    reason: str = "",
    score: float | None = None,
    related: bool | None = None,
) -> Found:
    texts = [text for field in fields[:8] if (text := note_text([field]))]
    title = _cut(texts[0], _TITLE_LENGTH) if texts else _("A picture or a sound")
    return Found(
        note_id, title, _cut(" · ".join(texts[1:]), _DETAIL_LENGTH), reason, score, related
    )


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else Truncator(text[: 2 * length]).chars(length)


def related_notes(
    *, learner: Learner, note_id: int, count: int, draft: Sequence[str] | None = None
) -> list[Found]:
    """The notes that the learner linked, and `count` more. A `draft` is the note as it is typed."""
    verdicts = verdicts_on(learner, note_id)
    notes = read_notes(learner, [note_id, *(pk for pk, related in verdicts.items() if related)])
    if note_id not in notes:
        raise Note.DoesNotExist
    saved = note_text(notes[note_id].fields)
    text = saved if draft is None else note_text(draft)

    def nearest(shelved: Shelved) -> list[Found]:
        query = note_query(shelved.index, note_id, text) if text == saved else None
        query = query or _typed(shelved, text)
        return _found(learner, shelved, query, count, without=[note_id, *verdicts])

    linked = [judged(pk, notes[pk], related=True) for pk in verdicts if pk in notes]
    return [*linked, *(consult(learner, nearest) or [])]


def hidden_notes(*, learner: Learner, note_id: int) -> list[Found]:
    hidden = [pk for pk, related in verdicts_on(learner, note_id).items() if not related]
    return [judged(pk, note, related=False) for pk, note in read_notes(learner, hidden).items()]


def judged(note_id: int, note: Written, *, related: bool | None) -> Found:
    reasons = {True: _("You linked these"), False: _("Marked as not related"), None: ""}
    return describe(note_id, note.fields, reasons[related], related=related)


def related_to_draft(*, learner: Learner, fields: Sequence[str], count: int) -> list[Found]:
    text = note_text(fields)
    if not text:
        return []
    return consult(learner, lambda s: _found(learner, s, _typed(s, text), count)) or []


def search_by_meaning(*, learner: Learner, text: str, count: int) -> list[Found]:
    def nearest(shelved: Shelved) -> list[Found]:
        return _found(learner, shelved, _typed(shelved, text), count, searching=True)

    return (consult(learner, nearest) or []) if text.strip() else []


def _typed(shelved: Shelved, text: str) -> Query:
    meaning = meaning_of(text, wait_seconds=_MODEL_WAIT_SECONDS) if shelved.has_meanings else None
    return text_query(shelved.index, text, meaning)


def _found(
    learner: Learner,
    shelved: Shelved,
    query: Query,
    count: int,
    without: Collection[int] = (),
    searching: bool = False,
) -> list[Found]:
    notes, texts = dict[int, Written](), dict[int, str]()

    def read(ids: list[int]) -> dict[int, str]:
        notes.update(read_notes(learner, ids))
        texts.update(texts_in(notes))
        return texts

    by_meaning = shelved.index.space.has_meaning(query.row)
    lenience = (_LENIENCE_BY_MEANING if by_meaning else _LENIENCE_BY_WORDS) if searching else 1

    def is_near(match: Match) -> bool:
        # By words alone, a weak match with nothing to show for it is the projection's noise.
        grounded = match.shared_hubs or match.words >= _LEAST_BY_WORDS * lenience
        least = _LEAST_BY_WORDS if grounded and not by_meaning else _LEAST_BY_MEANING
        return match.score + match.penalty >= least * lenience

    ranked = rank(shelved.index, query, read, count=count, without=without)
    matches = list(filter(is_near, ranked))
    reasons = explain(learner, shelved, query.text, matches, texts, searching=searching)
    return [
        describe(match.id, notes[match.id].fields, reason, round(match.score, 3))
        for match, reason in zip(matches, reasons, strict=True)
    ]
