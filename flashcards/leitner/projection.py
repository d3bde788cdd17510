"""From a plan's stored curves to its new cards, finish dates and load. No solver is needed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flashcards.leitner.arrays import Floats
from flashcards.leitner.exam_plans import exam_plan, exam_quotas
from flashcards.leitner.forecast import DISCOUNT_DAYS, FORECAST_DAYS
from flashcards.leitner.inputs import Deck, Limit, Settings
from flashcards.leitner.intake import Intake, room_under
from flashcards.leitner.plan import DeckPlan, Outlook, Plan

# Recall gives way when this many days cannot hold the reviews that fall in them.
UPKEEP_DAYS = 182
# A day's intake must leave room for its reviews over each of these spans.
LOOKAHEAD = np.array([7, 14, 28])
MONTH = 28


@dataclass(frozen=True)
class DailyCurve:
    """For each limit on new cards a day, with no end of cards, over the coming year."""

    arrival_rates: Floats
    throughput: Floats  # New cards a day that the scheduler lets in during the last quarter.
    minutes: Floats  # A day in that quarter, if all were let in.
    threshold: float


def preview(
    plan: Plan, settings: Settings, decks: Sequence[Deck], limits: Sequence[Limit] = ()
) -> Plan:
    """The plan as it would be with other minutes, targets, priorities or limits."""
    outlook = plan.outlook
    if outlook is None:
        return replace(plan, settings=settings)
    budget = settings.seconds(plan.day, FORECAST_DAYS)
    asked = np.array([settings.target, *(deck.target or settings.target for deck in decks)])
    # The first entry stands for cards in no listed deck, and for all when there are none.
    shares = _shares([outlook.load_shares.get(deck.id, 0) for deck in decks])
    upkeep = outlook.load[:, :UPKEEP_DAYS].mean(axis=1)
    ceilings = np.linspace(asked.max(), min(plan.policies.targets[0], asked.max()), 41)
    needs = plan.policies.blend(np.minimum.outer(ceilings, asked)) @ upkeep @ shares
    affordable = needs <= budget[:UPKEEP_DAYS].mean()
    targets = np.minimum(asked, ceilings[affordable.argmax() if affordable.any() else -1])
    short_of_time = not affordable[0]

    blends = plan.policies.blend(targets)
    mix = shares @ blends
    new_mix = _shares([deck.priority * (deck.new_cards > 0) for deck in decks]) @ blends
    exams = {exam: exam_plan(own, settings, plan.day) for exam, own in outlook.exams.items()}
    plan = replace(plan, settings=settings, exams=exams)
    year = _Year(plan, outlook, decks, limits, mix, new_mix)
    weights = np.exp(-np.arange(FORECAST_DAYS) / DISCOUNT_DAYS)
    spare = settings.mean_seconds - np.average(year.load, weights=weights)
    threshold = 0.0 if short_of_time else max(0.0, float(spare / (year.newcomer @ weights)))
    year.run(intake_paused=short_of_time)

    behind = bool(year.backlog[0] > 0 and outlook.overdue_seconds > 0)
    caught_up = np.flatnonzero(year.backlog == 0)
    out_of_reach = (blends @ outlook.mean_recall < targets - 0.002).any()
    return replace(
        plan,
        target=float(targets[0]),
        mean_recall=float(mix @ outlook.mean_recall),
        pass_rate=float(mix @ outlook.pass_rate),
        gave_way=bool(short_of_time or out_of_reach),
        minutes_needed=float(needs[0] / 60),
        threshold=threshold,
        new_per_day=year.new_per_day(year.new.sum(axis=0)),
        behind=behind,
        catch_up_day=plan.day + int(caught_up[0]) if behind and len(caught_up) else None,
        decks={
            deck.id: DeckPlan(target, deck.priority, year.new_per_day(new), year.finish(deck, new))
            for deck, target, new in zip(decks, targets[1:].tolist(), year.new, strict=True)
        },
        forecast_minutes=year.seconds() / 60,
        forecast_new=year.new.sum(axis=0),
        most_new=year.most_new[:MONTH],
        ahead_seconds=year.ahead[:MONTH],
    )


def daily_curve(plan: Plan, points: int = 12) -> DailyCurve:
    """The daily counterpart of the paper's plot. It levels off, since intake obeys the budget."""
    if plan.outlook is None:
        return DailyCurve(np.zeros(0), np.zeros(0), np.zeros(0), 0.0)
    rates = np.unique(np.linspace(0, max(2 * plan.threshold, 4), points + 1).round())
    endless = [Deck(0, new_cards=10**9, target=plan.target)]
    without_exams = replace(plan, outlook=replace(plan.outlook, exams={}))
    admitted = [
        preview(without_exams, plan.settings, endless, [Limit(frozenset({0}), int(rate))])
        for rate in rates
    ]
    quarter = slice(-FORECAST_DAYS // 4, None)
    mix = plan.policies.blend(plan.target)
    each = (mix @ plan.outlook.newcomer_load).cumsum()[quarter].mean()
    return DailyCurve(
        arrival_rates=rates,
        throughput=np.array([one.forecast_new[quarter].mean() for one in admitted]),
        minutes=((mix @ plan.outlook.load)[quarter].mean() + rates * each) / 60,
        threshold=plan.threshold,
    )


def _shares(weights: Sequence[float]) -> Floats:
    shares = np.array([1e-9, *weights])
    return np.asarray(shares / shares.sum())


class _Year:
    """The daily allowance played forward on expected loads."""

    def __init__(
        self,
        plan: Plan,
        outlook: Outlook,
        decks: Sequence[Deck],
        limits: Sequence[Limit],
        mix: Floats,
        new_mix: Floats,
    ) -> None:
        self.plan, self.outlook, self.decks, self.limits = plan, outlook, decks, limits
        self.budget = plan.settings.seconds(plan.day, FORECAST_DAYS)
        self.newcomer = new_mix @ outlook.newcomer_load
        self.still_learning = new_mix @ outlook.newcomer_learning
        self.load = mix @ outlook.load
        self.load[0] += outlook.spent_seconds
        self.new = np.zeros((len(decks), FORECAST_DAYS))
        self.done, self.backlog, self.most_new, self.ahead = np.zeros((4, FORECAST_DAYS))

    def run(self, *, intake_paused: bool) -> None:
        decks, limits, new_seconds = self.decks, self.limits, self.newcomer[0]
        left = {deck.id: deck.new_cards for deck in decks if deck.new_cards}
        priorities = {deck.id: deck.priority for deck in decks if deck.new_cards}
        introduced = {deck.id: deck.introduced_today for deck in decks}
        row = {deck.id: index for index, deck in enumerate(decks)}
        members = np.array([[deck.id in limit.decks for deck in decks] for limit in limits], float)
        members = members.reshape(len(limits), len(decks))
        learning_now = members @ [self.outlook.learning.get(deck.id, 0) for deck in decks]
        learning = np.outer(learning_now, self.still_learning / max(self.still_learning[0], 1e-9))
        used = members @ list(introduced.values())
        backlog = remainder = 0.0
        for day, budget in enumerate(self.budget.tolist()):
            due = backlog + self.load[day]
            most, self.ahead[day] = self._room_ahead(day)
            most = 0 if intake_paused else most
            self.most_new[day] = most + sum(introduced.values())
            if left and budget:
                rooms = list(map(room_under, limits, used, learning[:, day], strict=True))
                today = self.plan.day + day
                intake = Intake(
                    day=today, left=left, introduced=introduced, limits=limits, rooms=rooms
                )
                for quota, weights in exam_quotas(self.plan, today):
                    fitting = round(budget / new_seconds) - intake.dealt.total()
                    intake.top_up(quota, weights, fitting)
                wanted = min(max(budget - due, 0) / new_seconds, most) + remainder
                remainder = wanted % 1
                intake.deal(int(wanted) - intake.dealt.total(), priorities)
                for deck, count in intake.dealt.items():
                    self.new[row[deck], day] = count
                    left[deck] -= count
                    if not left[deck]:
                        del left[deck], priorities[deck]
                later = FORECAST_DAYS - day
                self.load[day:] += intake.dealt.total() * self.newcomer[:later]
                arrived = members @ self.new[:, day]
                learning[:, day:] += np.outer(arrived, self.still_learning[:later])
            introduced, used = {}, np.zeros(len(limits))
            # Whole cards overshoot the budget by a few seconds, which is no backlog.
            due = backlog + self.load[day]
            backlog = due - budget if due > budget + new_seconds * (budget > 0) else 0.0
            self.done[day], self.backlog[day] = due - backlog, backlog

    def _room_ahead(self, day: int) -> tuple[float, float]:
        """The new cards that later days can carry, and the seconds by which next week overflows."""
        later = slice(day + 1, day + 1 + MONTH)
        room = (self.budget[later] - self.load[later]).cumsum()
        if len(room) < MONTH:
            return self.most_new[day - 7], 0.0
        each = np.maximum(self.newcomer[1 : MONTH + 1].cumsum()[LOOKAHEAD - 1], 0.1)
        # What falls on a day off waits for the next study day, and overflows only if that is full.
        overflow = -room[:7].min(initial=0, where=self.budget[later][:7] > 0)
        return max(0.0, (room[LOOKAHEAD - 1] / each).min()), overflow

    def seconds(self) -> Floats:
        """Before an exam, its rehearsal knows better what its cards will take."""
        with_exams = self.done * (1 - self.outlook.exam_load_share)
        for exam in self.outlook.exams.values():
            nearest = exam.nearest_budget(self.plan.settings)
            seconds = exam.rehearsal.seconds[nearest, :FORECAST_DAYS]
            with_exams[: len(seconds)] += seconds
        return np.maximum(self.done, np.minimum(with_exams, self.budget))

    def new_per_day(self, new: Floats) -> float:
        days = np.flatnonzero(new)
        span = min(MONTH, days[-1] + 1) if len(days) else 0
        return float(new[:span].sum() / (np.count_nonzero(self.budget[:span]) or 1))

    def finish(self, deck: Deck, new: Floats) -> int | None:
        left = deck.new_cards - new.sum()
        if not new.any():
            return None
        if not left:
            return self.plan.day + int(np.flatnonzero(new)[-1])
        rate = new[-FORECAST_DAYS // 4 :].mean()
        if left > rate * 36500:
            return None
        return self.plan.day + FORECAST_DAYS + int(np.ceil(left / rate))
