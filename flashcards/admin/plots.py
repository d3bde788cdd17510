"""Throughput against arrival rate. Both plots are in cards a day, the unit of the limits."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from flashcards import leitner
from flashcards.charts import Axis, Chart, Line, Rule, Tone
from flashcards.study.limits import Caps

_simulated = lru_cache(maxsize=32)(leitner.throughput_curve)


class SprintBox(NamedTuple):
    reviews_per_minute: float
    delay_seconds: float
    queue: float


def sprint_boxes(rates: leitner.SprintRates) -> list[SprintBox]:
    columns = zip(rates.review_rates, rates.delays, rates.queues, strict=True)
    return [SprintBox(60 * rate, delay, queue) for rate, delay, queue in columns]


def network_chart(plan: leitner.Plan, caps: Sequence[Caps]) -> Chart:
    """`caps` are those saved and then, perhaps, those proposed."""
    assert plan.sprint is not None
    seconds, pace = plan.settings.mean_seconds, plan.sprint.pace
    in_play = leitner.Sprint.start(plan.sprint, [], caps[-1].being_learned).most_in_play
    free, capped = (_simulated(plan.sprint, most_in_play=most) for most in (None, in_play))
    offered, threshold = free.arrival_rates * seconds, free.threshold * seconds
    summary = _(
        "Simulated, with all %(minutes).0f minutes a day spent in the five-box network, at "
        "U = %(budget).3g answers and θ = %(difficulty).3g a second. Near the predicted threshold "
        "of %(threshold).1f, cards start to be forgotten faster than they are reviewed, and "
        "throughput collapses unless the cards in play are capped."
    )
    return Chart(
        title=_("Sprints: the phase transition"),
        summary=summary % {"minutes": seconds / 60, "threshold": threshold, **vars(pace)},
        x=Axis(_("Arrival rate λ, in new cards a day"), low=0, high=offered[-1]),
        y=Axis(_("Cards mastered a day")),
        series=[
            Line(_("No cap"), offered, free.throughput * seconds, tone="danger", dashed=True),
            Line(_("At most %d in play") % in_play, offered, capped.throughput * seconds),
        ],
        rules=_rules(threshold, caps, offered[-1]),
    )


def daily_charts(plan: leitner.Plan, caps: Sequence[Caps]) -> list[Chart]:
    curve = leitner.daily_curve(plan)
    offered, minutes = curve.arrival_rates, plan.settings.mean_seconds / 60
    x = Axis(_("Arrival rate λ, in new cards a day"), low=0, high=offered[-1])
    rules = _rules(curve.threshold, caps, offered[-1])
    throughput = _(
        "Forecast for the last quarter of the coming year, with no end of new cards. It levels "
        "off and does not collapse, because intake stops when the minutes are full."
    )
    load = _(
        "The minutes that the same quarter would take if every arrival were let in. The threshold "
        "is for the year as a whole, whose earlier months are lighter."
    )
    return [
        Chart(
            title=_("Daily study: throughput"),
            summary=throughput,
            x=x,
            y=Axis(_("New cards let in a day")),
            series=[Line(_("Let in"), offered, curve.throughput)],
            rules=rules,
        ),
        Chart(
            title=_("Daily study: load"),
            summary=load,
            x=x,
            y=Axis(_("Minutes a day")),
            series=[Line(_("Needed"), offered, curve.minutes)],
            rules=[*rules, Rule(_("The learner’s minutes"), y=minutes)],
        ),
    ]


def _rules(threshold: float, caps: Sequence[Caps], edge: float) -> list[Rule]:
    """A limit beyond the plot is marked at its edge, with an arrow."""
    looks: list[tuple[str, Tone]] = [(_("Limit %d"), "info"), (_("Proposed %d"), "accent")]
    rates = dict.fromkeys(cap.new_per_day for cap in caps)
    return [
        Rule(_("Threshold %.1f") % threshold, x=threshold, tone="warn"),
        *(
            Rule(label % rate + " →" * bool(rate > edge), x=min(rate, edge), tone=tone)
            for rate, (label, tone) in zip(rates, looks, strict=False)
        ),
    ]
