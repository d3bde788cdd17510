"""The day of a past answer is the one that it was where the learner then lived."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np
from django.db.models import Max
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils import timezone

from flashcards.days import Calendar, to_ms
from flashcards.memory.log import Ints
from flashcards.models import Learner


@dataclass(frozen=True)
class Itinerary:
    """Each calendar but the last ends at its entry of `changes_ms`."""

    calendars: list[Calendar]
    changes_ms: list[int]

    @classmethod
    def of(cls, learner: Learner) -> Self:
        past = list(learner.past_calendars.order_by("until_ms", "pk"))
        calendars = [Calendar(ZoneInfo(stay.time_zone), stay.rollover_hour) for stay in past]
        return cls([*calendars, learner.calendar], [stay.until_ms for stay in past])

    @property
    def key(self) -> str:
        return f"{[(c.zone.key, c.rollover_hour) for c in self.calendars]} {self.changes_ms}"

    def days_of(self, instants_ms: Ints) -> Ints:
        stays = np.searchsorted(self.changes_ms, instants_ms, side="right")
        days = np.zeros(len(instants_ms), np.int64)
        for stay, calendar in enumerate(self.calendars):
            if (during := stays == stay).any():
                days[during] = calendar.days_of(instants_ms[during])
        return days

    def days_cut_short(self) -> set[int]:
        """Days that a move east ended early or leapt over, taking away the chance to study."""
        moves = zip(pairwise(self.calendars), self.changes_ms, strict=True)
        return {
            day
            for (left, reached), at_ms in moves
            for day in range(left.day_of(at_ms), reached.day_of(at_ms))
        }


@receiver(pre_save, sender=Learner)
def keep_calendar_being_left(instance: Learner, update_fields: Any, **kwargs: Any) -> None:
    if update_fields is not None and not {"time_zone", "rollover_hour"} & set(update_fields):
        return
    saved = Learner.objects.filter(pk=instance.pk).first()
    if saved is None or saved.calendar == instance.calendar:
        return
    since_ms = saved.past_calendars.aggregate(last=Max("until_ms"))["last"]
    # Until the first answer here, a change corrects a wrong setting, for imported history too.
    if since_ms or saved.all_reviews.filter(answer_id__isnull=False).exists():
        saved.past_calendars.create(
            until_ms=to_ms(timezone.now()),
            time_zone=saved.time_zone,
            rollover_hour=saved.rollover_hour,
        )
