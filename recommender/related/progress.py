"""How far the worker has come, for learners and for the admin."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Sum

from flashcards.models import Job, Learner
from recommender.model_state import last_fetch
from recommender.models.related import StoredGraph
from recommender.related.jobs import EMBED, REBUILD, UPDATE
from recommender.related.shelf import stored_graph

_UNFINISHED = [Job.State.WAITING, Job.State.RUNNING]


@dataclass(frozen=True)
class Readiness:
    ready: bool
    by_meaning: bool
    # The share done, while the first graph is built or the notes are embedded.
    progress: float | None


def readiness(learner: Learner) -> Readiness:
    stored = stored_graph(learner)
    kinds = [EMBED] if stored else [REBUILD, UPDATE]
    work = learner.jobs.filter(kind__in=kinds, state__in=_UNFINISHED).order_by("state").first()
    return Readiness(bool(stored), bool(stored and stored.model), work.progress if work else None)


@dataclass(frozen=True)
class ModelStatus:
    name: str
    works: bool
    fetching: bool
    problem: str
    # As of each learner's last rebuild.
    notes: int
    embedded: int


def model_status() -> ModelStatus:
    fetch, name = last_fetch(), settings.EMBEDDING_MODEL
    state = fetch.state if fetch and name else None
    graphs = StoredGraph.objects.all()
    return ModelStatus(
        name=name,
        works=state == Job.State.DONE,
        fetching=state in _UNFINISHED,
        problem=fetch.message if fetch and state == Job.State.FAILED else "",
        notes=graphs.aggregate(total=Sum("notes", default=0))["total"],
        embedded=graphs.filter(model=name).aggregate(total=Sum("embedded", default=0))["total"],
    )
