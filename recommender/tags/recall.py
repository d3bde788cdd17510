"""A learner's history, up to the last second, for whichever process asks.

A process keeps what the worker last stored, and adds each later edit to it. That is only a cache:
the stored history and the log of edits are all that it comes from.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache

import numpy as np
from django.conf import settings

from flashcards import jobs
from flashcards.models import Learner
from recommender.edits import edits_since, latest_edit
from recommender.meanings import meaning_of
from recommender.models.tags import TagModel
from recommender.tags.core.history import History
from recommender.tags.core.ranker import Ranker, shipped_ranker
from recommender.tags.notes import has_tags, read_posts, with_meanings
from recommender.vectors import Vectors

LEARN = "learn-tags"
# The most notes that a request reads. Further behind, it makes do with the newest for a moment.
MOST_READ = 300
_LEARNERS_HELD = 8
_EDITS_BEFORE_STORING = 30
_EMBEDDED_PER_REQUEST = 2


def stored_form() -> str:
    return f"1 {settings.EMBEDDING_MODEL}"


@dataclass
class Memory:
    history: History = field(default_factory=History)
    ranker: Ranker = field(default_factory=shipped_ranker)
    # None until it has been filled.
    cursor: int | None = None
    stored_at: datetime | None = None
    unstored_edits: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=_LEARNERS_HELD)
def _held(learner_id: int, joined: datetime) -> Memory:
    """With the time, so that an id which a restored database gives out again starts afresh."""
    return Memory()


@contextmanager
def memory_of(learner: Learner) -> Iterator[Memory]:
    memory = _held(learner.pk, learner.user.date_joined)
    with memory.lock:
        try:
            _catch_up(learner, memory)
        except BaseException:
            memory.cursor = memory.stored_at = None
            raise
        yield memory


def _catch_up(learner: Learner, memory: Memory) -> None:
    stored = TagModel.objects.filter(pk=learner.pk, form=stored_form())
    stored_at = stored.values_list("stored_at", flat=True).first()
    if stored_at != memory.stored_at and (model := stored.first()):
        memory.history, memory.ranker = History.from_bytes(bytes(model.history)), _ranker(model)
        memory.cursor, memory.stored_at, memory.unstored_edits = model.cursor, model.stored_at, 0
    edits = [(0, None)] if memory.cursor is None else edits_since(learner, memory.cursor)
    note_ids = {pk for _cursor, pk in edits if pk is not None}
    if len(note_ids) > MOST_READ or any(pk is None for _cursor, pk in edits):
        _start_over(learner, memory)
    elif edits:
        _read(learner, memory.history, list(note_ids))
        memory.cursor = edits[-1][0]
        memory.unstored_edits += len(note_ids)
        if memory.unstored_edits >= _EDITS_BEFORE_STORING:
            memory.unstored_edits = 0
            jobs.enqueue(LEARN, learner)


def _ranker(model: TagModel) -> Ranker:
    """Weights fitted before an upgrade changed the signals are of no use."""
    if model.ranker and model.ranker["columns"] == shipped_ranker().columns:
        return Ranker.from_json(model.ranker)
    return shipped_ranker()


def _start_over(learner: Learner, memory: Memory) -> None:
    memory.cursor, memory.history = latest_edit(learner), History()
    newest = learner.notes.filter(has_tags(learner)).order_by("-modified_ms", "-pk")
    if note_ids := list(newest.values_list("pk", flat=True)[:MOST_READ]):
        _read(learner, memory.history, note_ids)
        jobs.enqueue(LEARN, learner)


def _read(learner: Learner, history: History, note_ids: list[int]) -> None:
    history.forget(note_ids)
    posts = with_meanings(learner, [post for post in read_posts(learner, note_ids) if post.tags])
    for later, post in zip(range(len(posts), 0, -1), posts, strict=True):
        # The worker may not have reached the note that was saved a moment ago.
        is_fresh = post.vector is None and later <= _EMBEDDED_PER_REQUEST
        history.add(replace(post, vector=meaning_of(post.text)) if is_fresh else post)
    if history.width and meaning_of("tag") is not None:
        history.embed_names(_meanings, _EMBEDDED_PER_REQUEST)


def _meanings(texts: list[str]) -> Vectors:
    return np.array([meaning_of(text) for text in texts])
