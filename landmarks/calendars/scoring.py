"""Retraining a learner's model on their labels, and scoring all their events with it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext_noop

from flashcards import jobs
from flashcards.bulk import update_rows
from flashcards.models import Job, Learner
from landmarks.calendars.reasons import DUPLICATE, tellable
from landmarks.calendars.rows import COLUMNS, occurrences_of
from landmarks.memorability.features import Cases, describe, own_addresses
from landmarks.memorability.network import Labels, seed_network
from landmarks.memorability.personal import Model, personalise
from landmarks.models import Event
from landmarks.reading.records import Occurrence
from landmarks.signals import events_changed

SCORE = "score events"
_DIGITS = 3


@dataclass(frozen=True)
class Library:
    """A learner's events, each once however many calendars hold it."""

    rows: list[Any]
    copies: list[Any]
    cases: Cases
    """One for each of `rows`, and then one for each event that was given besides."""

    def labelled(self) -> tuple[Cases, Labels, list[str]]:
        """With the series of each."""
        chosen = [index for index, row in enumerate(self.rows) if row.label is not None]
        labels = np.array([self.rows[index].label for index in chosen], bool)
        series = [self.rows[index].series for index in chosen]
        return self.cases[np.array(chosen, np.intp)], labels, series

    def model(self) -> Model:
        cases, labels, _series = self.labelled()
        return personalise(seed_network(), cases, labels)


def library_of(learner: Learner, besides: Sequence[Occurrence] = ()) -> Library:
    columns = (*COLUMNS, "pk", "calendar_id", "label", "probability", "reasons")
    ordered = learner.events.order_by(F("label").desc(nulls_last=True), "pk")
    rows: list[Any] = []
    copies: list[Any] = []
    held_by: dict[tuple[str, int, int], int] = {}
    for row in ordered.values_list(*columns, named=True):
        first = held_by.setdefault((row.title, row.start_ms, row.end_ms), row.calendar_id)
        (rows if first == row.calendar_id else copies).append(row)

    events = list(occurrences_of(rows, learner.calendar.zone))
    by_calendar = defaultdict(list)
    for row, event in zip(rows, events, strict=True):
        by_calendar[row.calendar_id].append(event)
    # Google names a person's main calendar after their address.
    named = [learner.user.email, *learner.calendars.values_list("name", flat=True)]
    own = {name.lower() for name in named if "@" in name}
    own.update(*map(own_addresses, by_calendar.values()))
    return Library(rows, copies, describe([*events, *besides], own))


def scores(model: Model, cases: Cases) -> list[tuple[float, str]]:
    """The probability and the reasons of each, as they are stored."""
    # Only a label makes it certain.
    chances = model.probabilities(cases).round(_DIGITS).clip(0.001, 0.999).tolist()
    return list(zip(chances, map(tellable, model.reasons(cases)), strict=True))


def score_events(learner: Learner) -> None:
    library = library_of(learner)
    scored = [*scores(library.model(), library.cases), *[(0.0, DUPLICATE)] * len(library.copies)]
    changed = [
        (*score, row.pk)
        for row, score in zip([*library.rows, *library.copies], scored, strict=True)
        if score != (row.probability, row.reasons)
    ]
    if not changed:
        return
    with transaction.atomic():
        learner.lock()
        update_rows(Event, ["probability", "reasons"], changed)
        # Decided here and not above, since a label may have arrived meanwhile.
        stale = learner.events.filter(label=None).exclude(memorability=F("probability"))
        stale.update(memorability=F("probability"))
        events_changed.send(Event, learner=learner)


def request_scoring(learner: Learner) -> None:
    jobs.enqueue(SCORE, learner)


@jobs.handles(SCORE, trains=gettext_noop("Landmarks"))
def run_scoring(job: Job) -> None:
    score_events(job.learner)
