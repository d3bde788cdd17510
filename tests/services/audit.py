"""Run in `cairn shell` by the tests here: what the site holds, and what its logs say it should."""

import json

import numpy as np
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from flashcards import jobs
from flashcards.models import Card, Job, Learner, MemoryFit, Note, OpenBatch, Review, StoredPlan
from flashcards.study.log import SCHEDULE_COLUMNS, rebuild_cards
from landmarks.calendars.scoring import SCORE
from recommender.models.decks import DeckModel
from recommender.models.related import StoredGraph
from recommender.models.tags import TagModel
from tests.belongings import all_rows, furnish
from tests.server import wait_until


def report():
    learners = list(Learner.objects.select_related("user"))
    answers = Review.objects.exclude(answer_id=None).values_list("answer_id", flat=True)
    # The chores come round by the clock, and may do so at any moment after the tests have waited.
    next_round = Q(owner=None, state__in=["waiting", "running"])
    states = Job.objects.exclude(next_round).values_list("state", "kind").annotate(Count("pk"))
    found = {
        "answers": sorted(map(str, answers)),
        "notes": {learner.user.username: learner.notes.count() for learner in learners},
        "notes_stored": Note.objects.count(),
        "open_batches": OpenBatch.objects.count(),
        "unfinished": [list(row) for row in states if row[0] != Job.State.DONE],
        "unlike_their_log": [pk for learner in learners for pk in unlike_their_log(learner)],
    }
    print(json.dumps(found))


@transaction.atomic
def unlike_their_log(learner):
    def state():
        cards = learner.cards.order_by("pk")
        return list(cards.values_list("pk", *SCHEDULE_COLUMNS)), np.array(
            cards.values_list("strength", flat=True), float
        )

    (lived, strengths), ids = state(), list(learner.cards.values_list("pk", flat=True))
    Card.objects.filter(owner=learner).update(phase=0, due_ms=None, memory=None, strength=None)
    rebuild_cards(learner=learner, card_ids=ids)
    replayed, replayed_strengths = state()
    transaction.set_rollback(True)
    close = np.isclose(strengths, replayed_strengths, rtol=1e-4, equal_nan=True)
    return [a[0] for a, b, same in zip(lived, replayed, close, strict=True) if a != b or not same]


def wait_for_jobs():
    wait_until(lambda: not Job.objects.filter(state__in=["waiting", "running"]).exists(), 300)


def trained():
    scored = Job.objects.filter(kind=SCORE, state=Job.State.DONE)
    made = {
        "recall": MemoryFit.objects.filter(fitted_at__isnull=False),
        "plan": StoredPlan.objects.filter(version__isnull=False),
        "tags": TagModel.objects.filter(fitted_on__gt=0),
        "relatedness": StoredGraph.objects.filter(notes__gt=0),
        "landmarks": scored,
        "decks": DeckModel.objects.all(),
    }
    print(json.dumps([name for name, rows in made.items() if rows.exists()]))


def furnished_rows():
    furnish(Learner.objects.get())
    jobs.run_waiting()
    rows()


def rows():
    def plain(value):
        return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)

    print(json.dumps({str(key): row for key, row in all_rows().items()}, default=plain))


def skip_the_wait_for_leases():
    Job.objects.update(leased_until=timezone.now())


def retry_those_given_up():
    """As an admin would. Any other failure stays for the report."""
    jobs.retry(Job.objects.filter(attempts__gt=jobs.MOST_ATTEMPTS), timezone.now())
