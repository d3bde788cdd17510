"""A learner's history of actions: adding to it, clearing it, and how well it predicts."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Sum

from flashcards.models import Learner
from flashcards.transfer.sections import leave_out
from recommender.habits.ipam import Ipam
from recommender.models.habits import Habits

# Reloading a page, or searching again on it, is not a new action.
SAME_VISIT = timedelta(minutes=30)
_LIKELY_KEPT = 20

leave_out(Habits, because="it is learned again within days")


def record_action(*, learner: Learner, action: str, now: datetime) -> None:
    """Scores the predictions that stood before it, and then learns from it."""
    seen = Habits.objects.filter(owner=learner, state__last=action, acted_at__gt=now - SAME_VISIT)
    if not learner.remembers_habits or seen.exists():
        return
    with transaction.atomic():
        # This update also locks the learner, so history switched off meanwhile stays empty.
        willing = Learner.objects.filter(pk=learner.pk, remembers_habits=True)
        if not willing.update(remembers_habits=True):
            return
        habits = Habits.objects.filter(owner=learner).first() or Habits(owner=learner)
        ipam = Ipam(**habits.state)
        if ipam.last:
            predicted, frequent = ipam.predicted(), ipam.most_frequent()
            habits.predictions += 1
            habits.ipam_top_1 += action in predicted[:1]
            habits.ipam_top_5 += action in predicted[:5]
            habits.frequent_top_1 += action in frequent[:1]
            habits.frequent_top_5 += action in frequent[:5]
        ipam.observe(action)
        habits.state, habits.acted_at = vars(ipam), now
        habits.save()
        learner.likely_actions = " ".join(ipam.predicted()[:_LIKELY_KEPT])
        learner.save(update_fields=["likely_actions"])


def ipam_of(learner: Learner) -> Ipam:
    return Ipam(
        **Habits.objects.filter(owner=learner).values_list("state", flat=True).first() or {}
    )


@transaction.atomic
def clear_history(*, learner: Learner) -> None:
    learner.likely_actions = ""
    learner.save(update_fields=["likely_actions"])
    Habits.objects.filter(owner=learner).delete()


@transaction.atomic
def switch_history(*, learner: Learner, on: bool) -> None:
    """Switching off clears it too."""
    learner.remembers_habits = on
    learner.save(update_fields=["remembers_habits"])
    if not on:
        clear_history(learner=learner)


@dataclass(frozen=True)
class HitRates:
    """Shares of the actions that had a prediction; None until there is one."""

    predictions: int
    ipam_top_1: float | None
    ipam_top_5: float | None
    frequent_top_1: float | None
    frequent_top_5: float | None


def hit_rates(learner: Learner | None = None) -> HitRates:
    """Of one learner, or of the whole site."""
    rows = Habits.objects.filter(owner=learner) if learner else Habits.objects.all()
    sums = rows.aggregate(**{name: Sum(name, default=0) for name in HitRates.__annotations__})
    total = sums.pop("predictions")
    return HitRates(total, **{name: hits / total if total else None for name, hits in sums.items()})
