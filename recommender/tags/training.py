"""The worker's part: storing each learner's history, and refitting the ranker to their habits."""

from collections.abc import Collection, Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from django.conf import settings
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards import jobs
from flashcards.bulk import chunks, numeric_columns
from flashcards.library.watching import notes_changed
from flashcards.models import Job, Learner
from recommender.edits import MOST_LISTED, latest_edit
from recommender.embedding import ModelUnavailable, load_embedder
from recommender.meanings import embed_notes
from recommender.model_state import model_failed
from recommender.models.tags import TagModel
from recommender.tags.core.history import History
from recommender.tags.core.learning import (
    FEWEST_TO_REFIT,
    Embed,
    Lessons,
    looked_up,
    refitted,
    study,
)
from recommender.tags.core.posts import Draft
from recommender.tags.core.ranker import shipped_ranker
from recommender.tags.core.sampling import worth_remembering
from recommender.tags.core.words import spoken
from recommender.tags.notes import has_tags, links_of, read_posts, with_meanings
from recommender.tags.recall import LEARN, stored_form
from recommender.vectors import Vectors

# Refit when the tagged notes have changed in number by a fifth, or by this many.
_MOST_BETWEEN_FITS = 300
_NOTES_PER_STEP = 1000
_EMBEDDED_PER_STEP = 64
_LESSONS_PER_STEP = 20

type Work = Generator[tuple[float, str]]


@receiver(notes_changed)
def learn_after_large_changes(
    learner: Learner, note_ids: Collection[int] | None, **kw: Any
) -> None:
    if note_ids is None or len(note_ids) > MOST_LISTED:
        jobs.enqueue(LEARN, learner)


@jobs.handles(LEARN, trains=gettext_noop("Tag suggestions"))
def learn(job: Job) -> jobs.Steps:
    """Stores each stage as it ends, since the first is quick and already gives good suggestions."""
    learner = job.learner
    cursor = latest_edit(learner)
    created, tagged = _choose(learner)
    names, posts = _stored_name_vectors(learner), list[Draft]()
    yield from _reading(learner, list(created), posts)
    history = yield from _storing(learner, posts, names, cursor)

    embed = _embedder() if posts else None
    if embed:
        unnamed = sorted({spoken(name) for name in history.names[1:]} - names.keys())
        for part in chunks(unnamed, 4 * _EMBEDDED_PER_STEP):
            names.update(zip(part, embed(part), strict=True))
            yield 0.35, _("Reading your tags")
        lacking = [post for post in posts if post.vector is None]
        yield from _until_superseded(job, _embedding(learner, lacking))
        if lacking or unnamed:
            posts = with_meanings(learner, posts)
            yield from _storing(learner, posts, names, cursor)

    if _needs_refit(learner, tagged):
        # A note's first writing is what the editor has to predict, whenever it was last edited.
        posts = sorted((replace(p, seconds=created[p.key]) for p in posts), key=lambda p: p.seconds)
        refitting = _refitting(learner, posts, looked_up(names) if embed else None, tagged)
        yield from _until_superseded(job, refitting)


def _choose(learner: Learner) -> tuple[dict[int, float], int]:
    """When each note worth remembering was created, by id; and how many notes have tags."""
    tagged = learner.notes.filter(has_tags(learner))
    ids, modified, created = numeric_columns(tagged, "pk", "modified_ms", "created_ms")
    links = numeric_columns(links_of(learner).filter(tag__in=learner.tags), "note", "tag")
    order = np.lexsort((ids, created, modified))
    kept = order[worth_remembering(ids[order], *links)]
    return dict(zip(map(int, ids[kept]), (created[kept] / 1000).tolist(), strict=True)), len(ids)


def _reading(learner: Learner, note_ids: list[int], into: list[Draft]) -> Work:
    for part in chunks(note_ids, _NOTES_PER_STEP):
        into += with_meanings(learner, read_posts(learner, part))
        yield 0.2 * len(into) / len(note_ids), _("Reading your notes")


def _stored_name_vectors(learner: Learner) -> dict[str, Vectors]:
    model = TagModel.objects.filter(pk=learner.pk, form=stored_form()).first()
    return History.from_bytes(bytes(model.history)).name_vectors() if model else {}


def _storing(
    learner: Learner, posts: list[Draft], names: dict[str, Vectors], cursor: int
) -> Generator[tuple[float, str], None, History]:
    history = History()
    for part in chunks(posts, _NOTES_PER_STEP):
        for post in part:
            history.add(post)
        yield 0.3, _("Reading your notes")
    history.take_name_vectors(names)
    stored = {"form": stored_form(), "cursor": cursor, "history": history.to_bytes()}
    stored["stored_at"] = timezone.now()
    if not TagModel.objects.filter(pk=learner.pk).update(**stored):
        TagModel.objects.create(owner=learner, **stored)
    return history


def _embedding(learner: Learner, posts: list[Draft]) -> Work:
    for part in chunks(posts, _EMBEDDED_PER_STEP):
        yield 0.4, _("Reading your notes")
        # Related cards keeps the same vectors, and may have made some of these meanwhile.
        if texts := {p.key: p.text for p in with_meanings(learner, part) if p.vector is None}:
            embed_notes(learner, texts)


def _refitting(learner: Learner, posts: list[Draft], names: Embed | None, tagged: int) -> Work:
    lessons = Lessons()
    for index in study(History(), posts, names, lessons):
        if index % (_LESSONS_PER_STEP if lessons.tables else _NOTES_PER_STEP) == 0:
            yield 0.7 + 0.3 * index / len(posts), _("Learning how you tag")
    ranker = refitted(shipped_ranker(), lessons).to_json()
    fitted = {"ranker": ranker, "fitted_on": tagged, "stored_at": timezone.now()}
    TagModel.objects.filter(pk=learner.pk).update(**fitted)


def _embedder() -> Embed | None:
    with suppress(ModelUnavailable):
        if settings.EMBEDDING_MODEL and not model_failed():
            return load_embedder(settings.EMBEDDING_MODEL, settings.MODELS_DIR).embed
    return None


def _until_superseded(job: Job, slow: Work) -> Work:
    """A waiting run starts with the quick stage, which the learner needs more."""
    for step in slow:
        if job.learner.jobs.filter(kind=LEARN, state=Job.State.WAITING).exists():
            return
        yield step


def _needs_refit(learner: Learner, tagged: int) -> bool:
    fitted_on, ranker = TagModel.objects.values_list("fitted_on", "ranker").get(pk=learner.pk)
    if ranker and ranker["columns"] != shipped_ranker().columns:
        fitted_on = 0
    enough = min(max(fitted_on / 5, FEWEST_TO_REFIT), _MOST_BETWEEN_FITS)
    return abs(tagged - fitted_on) >= enough
