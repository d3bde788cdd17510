"""Run in `cairn shell` by the fault tests: what the site holds, and what its logs say it should."""

import json

import numpy as np
from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from flashcards import jobs
from flashcards.models import Card, Job, Learner, Note, OpenBatch, Review
from flashcards.study.log import SCHEDULE_COLUMNS, rebuild_cards


def report():
    learners = list(Learner.objects.select_related("user"))
    answers = Review.objects.exclude(answer_id=None).values_list("answer_id", flat=True)
    states = Job.objects.values_list("state", "kind").annotate(Count("pk"))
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


def retry_those_given_up():
    """As an admin would. Any other failure stays for the report."""
    jobs.retry(Job.objects.filter(attempts__gt=jobs.MOST_ATTEMPTS), timezone.now())
