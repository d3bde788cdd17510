"""Keeps the site's deck model trained, and each process's copy of it fresh."""

import time
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards import jobs
from flashcards.bulk import chunks
from flashcards.models import Job, Learner, Publication
from flashcards.sharing.access import has_audience, standing_publications
from flashcards.sharing.signals import library_changed
from recommender.decks.core.bags import deck_bag
from recommender.decks.core.content import Bag, Catalogue
from recommender.decks.core.goals import goal_catalogue
from recommender.decks.core.model import Model
from recommender.decks.tastes import evidence_of, goal_takings
from recommender.models.decks import DeckModel

KIND = "train deck recommender"
# Training may take this share of the worker's time, unless it is too short to matter.
_SHARE_OF_TIME, _NEGLIGIBLE_SECONDS = 0.02, 2
_DECKS_PER_STEP = 100


def current_model() -> Model | None:
    trained_at = DeckModel.objects.values_list("trained_at", flat=True).first()
    return _loaded(trained_at) if trained_at else None


@lru_cache(maxsize=1)
def _loaded(trained_at: datetime) -> Model:
    return Model.from_bytes(bytes(DeckModel.objects.get().arrays))


def request_training() -> None:
    if Job.objects.filter(kind=KIND, state=Job.State.WAITING).exists():
        return
    job = jobs.enqueue(KIND, None)
    costly = DeckModel.objects.filter(cpu_seconds__gt=_NEGLIGIBLE_SECONDS)
    for trained_at, seconds in costly.values_list("trained_at", "cpu_seconds"):
        job.run_after = max(job.run_after, trained_at + timedelta(seconds=seconds / _SHARE_OF_TIME))
        job.save(update_fields=["run_after"])


@receiver(library_changed)
def _after_a_change(**kwargs: Any) -> None:
    request_training()


@receiver(post_delete, sender=Publication)
@receiver(post_delete, sender=Learner)
def _after_erasing(**kwargs: Any) -> None:
    """The model holds who took what and the decks' words, which must go too."""
    if DeckModel.objects.exists():
        request_training()


@jobs.handles(KIND, trains=gettext_noop("Deck picks"), every=timedelta(hours=6))
def train_recommender(job: Job) -> jobs.Steps:
    shared = standing_publications().filter(has_audience())
    listed = list(shared.order_by("pk").values_list("pk", flat=True))
    if not listed and not DeckModel.objects.exists():
        return
    from recommender.decks.core.training import train

    started, message = time.thread_time(), _("Learning which decks go together")
    bags: dict[int, Bag] = {}
    for some in chunks(listed, _DECKS_PER_STEP):
        bags |= _bags(some)
        yield 0.4 * len(bags) / len(listed), message
    ids = np.array(list(bags), np.int64)
    catalogue = Catalogue.of(list(bags.values()))
    yield 0.5, message
    goals = goal_catalogue(goal_takings(ids), len(ids))
    model = yield from train(
        ids, catalogue, goals, evidence_of(ids), lambda share: (0.5 + share / 2, message)
    )
    trained = {"arrays": model.to_bytes(), "trained_at": timezone.now()}
    DeckModel(pk=1, cpu_seconds=time.thread_time() - started, **trained).save()


def _bags(ids: list[int]) -> dict[int, Bag]:
    """From what was published, never from the author's own deck."""
    chosen = Publication.objects.filter(pk__in=ids).order_by("pk")
    samples = dict(chosen.values_list("pk", "edition__sample"))
    return {
        each.pk: deck_bag(
            names=" ".join([each.title, *(topic.name for topic in each.topics.all())]),
            description=each.description,
            cards=samples.get(each.pk) or "",
        )
        for each in chosen.prefetch_related("topics")
    }
