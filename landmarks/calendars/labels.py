"""The learner's own word on which events are landmarks."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction

from flashcards.days import to_ms
from flashcards.models import Learner
from landmarks.calendars.reasons import DUPLICATE
from landmarks.calendars.scoring import request_scoring
from landmarks.memorability.asking import Candidate, most_informative
from landmarks.models import Event
from landmarks.signals import events_changed

_LATEST_CONSIDERED = 5000


@transaction.atomic
def label_event(*, learner: Learner, event_id: int, label: bool | None) -> Event:
    """`None` hands the event back to the model."""
    learner.lock()
    event = learner.events.get(pk=event_id)
    if event.label != label:
        event.label = label
        event.memorability = event.probability if label is None else float(label)
        event.save(update_fields=["label", "memorability"])
        request_scoring(learner)
        events_changed.send(Event, learner=learner)
    return event


def next_to_label(
    *, learner: Learner, now: datetime, skipped: Collection[int] = ()
) -> Event | None:
    """Only what has begun can be remembered."""
    today = learner.calendar.today(now)
    past = learner.events.filter(start_ms__lte=to_ms(now)).exclude(reasons=DUPLICATE)
    columns = "title", "kind", "subject", "recurring", "first_day", "last_day", "probability"
    rows = past.order_by("-first_day").values_list("pk", *columns, "label")[:_LATEST_CONSIDERED]
    candidates = [
        Candidate(
            pk,
            title,
            "holiday" if kind == Event.Kind.HOLIDAY else (subject, recurring, last > first),
            chance,
            today - first,
            label is not None or pk in skipped,
        )
        for pk, title, kind, subject, recurring, first, last, chance, label in rows
    ]
    best = most_informative(candidates)
    return None if best is None else past.select_related("calendar").filter(pk=best).first()
