"""When the graph is updated, built again and given embeddings. The work itself needs scipy."""

import time
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards import jobs
from flashcards.bulk import chunks
from flashcards.errors import Refused
from flashcards.library.watching import connections_changed, notes_changed
from flashcards.models import Job, Learner, Note
from flashcards.transfer.sections import Section, include, leave_out
from recommender.edits import MOST_LISTED
from recommender.embedding import ModelUnavailable, load_embedder
from recommender.meanings import embed_notes, stored_meanings
from recommender.model_state import FETCH_MODEL, last_fetch, model_works, needs_fetching
from recommender.models.related import GraphPiece, LikelyDuplicate, NoteLink, StoredGraph
from recommender.related.reading import read_texts
from recommender.related.shelf import stored_graph

UPDATE, REBUILD = "update-related", "rebuild-related"
EMBED = "embed-notes"
# After this long, embedding goes to the back of the queue, so that an import need not wait for it.
EMBEDDING_TURN_SECONDS = 5
_EMBEDDED_AT_ONCE = 32
_CHECKED_AT_ONCE = 512
_NOTES_PER_SECOND_OF_WAITING = 100

include(Section(NoteLink, key=("first", "second")))
for _derived in (GraphPiece, StoredGraph, LikelyDuplicate):
    leave_out(_derived, because="it follows from the notes")


@receiver(notes_changed)
def follow_notes(learner: Learner, note_ids: Collection[int] | None, **kwargs: Any) -> None:
    jobs.enqueue(REBUILD if note_ids is None or len(note_ids) > MOST_LISTED else UPDATE, learner)


@receiver(connections_changed)
def follow_connections(learner: Learner, **kwargs: Any) -> None:
    """Events are labelled in quick runs, and each label would otherwise cost a rebuild."""
    stored = stored_graph(learner)
    wait = timedelta(seconds=(stored.notes if stored else 0) // _NOTES_PER_SECOND_OF_WAITING)
    jobs.let_gather(jobs.enqueue(REBUILD, learner, can_wait=True), wait)


@jobs.handles(UPDATE)
def update(job: Job) -> None:
    from recommender.related.updating import apply_edits

    needs = apply_edits(job.learner, embed=model_works())
    if needs.another_turn:
        jobs.enqueue(UPDATE, job.learner)
    # A rebuild that is under way asks for an update as it ends.
    under_way = job.learner.jobs.filter(kind=REBUILD, state=Job.State.RUNNING)
    if needs.rebuilding and not under_way.exists():
        jobs.enqueue(REBUILD, job.learner)


@jobs.handles(REBUILD, trains=gettext_noop("Related cards"))
def rebuild(job: Job) -> jobs.Steps:
    from recommender.related.rebuilding import rebuild_graph

    learner = job.learner
    lacks_embeddings = yield from rebuild_graph(learner)
    # For the edits that were made meanwhile.
    jobs.enqueue(UPDATE, learner)
    if lacks_embeddings and model_works():
        _start_embedding(learner)
    elif lacks_embeddings and settings.EMBEDDING_MODEL and last_fetch() is None:
        jobs.enqueue(FETCH_MODEL, None, model=settings.EMBEDDING_MODEL)


@jobs.handles(FETCH_MODEL)
def fetch_model(job: Job) -> jobs.Steps:
    if job.arguments["model"] != settings.EMBEDDING_MODEL:
        return
    yield 0, _("Fetching the model")
    try:
        load_embedder(settings.EMBEDDING_MODEL, settings.MODELS_DIR)
    except ModelUnavailable as error:
        raise Refused(str(error)) from None
    for graph in StoredGraph.objects.exclude(model=settings.EMBEDDING_MODEL):
        _start_embedding(graph.owner)


def _start_embedding(learner: Learner) -> None:
    if not learner.jobs.filter(kind=EMBED, state=Job.State.WAITING).exists():
        jobs.enqueue(EMBED, learner)


@jobs.handles(EMBED)
def embed(job: Job) -> jobs.Steps:
    """One turn, from the newest note down. The graph is built again after the last."""
    if not settings.EMBEDDING_MODEL:
        return
    learner, end = job.learner, time.monotonic() + EMBEDDING_TURN_SECONDS
    ids = sorted(learner.notes.values_list("pk", flat=True), reverse=True)
    left = [pk for pk in ids if pk < job.arguments.get("below", ids[0] + 1)]
    done = len(ids) - len(left)
    for part in chunks(left, _CHECKED_AT_ONCE):
        texts = read_texts(learner, part)
        embedded = stored_meanings(learner, texts)
        lacking = [pk for pk in part if texts.get(pk) and pk not in embedded]
        for few in list(chunks(lacking, _EMBEDDED_AT_ONCE)) or [[]]:
            if few:
                _embed_or_refuse(learner, {pk: texts[pk] for pk in few})
            yield done / len(ids), _("Reading your notes for their meaning")
            if time.monotonic() > end:
                jobs.enqueue(EMBED, learner, below=(few or part)[-1])
                return
        done += len(part)
    jobs.enqueue(REBUILD, learner)


def _embed_or_refuse(learner: Learner, texts: dict[int, str]) -> None:
    try:
        embed_notes(learner, texts)
    except ModelUnavailable:
        raise Refused(_("The embedding model could not be loaded.")) from None


@jobs.handles("renew-related", every=timedelta(days=1))
def renew(job: Job) -> None:
    """Renews the weights that edits have frozen, and follows a change of model."""
    model = settings.EMBEDDING_MODEL
    with_notes = Learner.objects.filter(Exists(Note.objects.filter(owner=OuterRef("pk"))))
    if needs_fetching(timezone.now()) and with_notes.exists():
        jobs.enqueue(FETCH_MODEL, None, model=model)
    fresh = StoredGraph.objects.filter(Q(model=model) | Q(model=""), edits=0)
    for learner in with_notes.exclude(pk__in=fresh.values("pk")):
        jobs.enqueue(REBUILD, learner)
