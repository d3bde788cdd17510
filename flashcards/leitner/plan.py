"""The stored plan. Series by day start on `Plan.day`."""

from dataclasses import dataclass, field

import numpy as np

from flashcards.leitner.arrays import Floats, Ints, Stored
from flashcards.leitner.boxes import BOXES, STATE_STRENGTH
from flashcards.leitner.inputs import Costs, Settings
from flashcards.leitner.policy import LOWEST_RECALL, Policies
from flashcards.leitner.sprint import SprintRates
from flashcards.memory import RecallModel


class PlanningError(Exception):
    """A solver failed. The last plan is still good to study by."""


@dataclass(frozen=True)
class Box:
    number: int
    cards: int  # Its queue.
    reviews_per_day: float
    delay_days: float
    recall: float  # Now, averaged over its cards; 0 when it has none.


@dataclass(frozen=True)
class DeckPlan:
    target: float  # In force, so lower than asked for when recall has given way.
    priority: float
    new_per_day: float  # On the study days of the next four weeks, while its cards last.
    finish_day: int | None  # When its last new card comes; None if it has none, or never.


@dataclass(frozen=True)
class ExamPlan:
    day: int
    recall: float  # Expected on the day, counting cards never reached as forgotten.
    fits: bool  # Every card is introduced in time, and recall reaches the target.
    minutes_needed: float | None  # The mean a day that would fit; None if no amount would.
    new_cards: dict[int, int]  # By deck.
    new_by_day: Floats  # The least that keeps it on course.


@dataclass(frozen=True)
class Rehearsal:
    """An exam's run-up, planned at several budgets. Arrays are by budget, then by day."""

    day: int
    recall: Floats
    recall_unstudied: float
    missed_cards: Floats  # Never introduced.
    seconds: Floats
    new: Floats
    # At the learner's own budget, on each of the days in `stages`: the price of a second, and the
    # cost still to come of a card just reviewed in each state.
    stages: Floats
    prices: Floats
    values: Floats


@dataclass(frozen=True)
class ExamOutlook:
    day: int
    new_cards: dict[int, int]
    minutes: Floats  # The mean a day of each budget rehearsed.
    rehearsal: Rehearsal

    def nearest_budget(self, settings: Settings) -> int:
        return int(np.abs(self.minutes - settings.mean_seconds / 60).argmin())


@dataclass(frozen=True)
class Outlook:
    """All that a preview needs. Arrays are by solved target, then by day."""

    mean_recall: Floats
    pass_rate: Floats
    load: Floats  # Seconds that the cards already seen will take.
    newcomer_load: Floats  # Seconds that one card introduced on the first day will take.
    newcomer_learning: Floats  # The chance that it is still being learned.
    load_shares: dict[int, float]  # By deck.
    learning: dict[int, int]
    overdue_seconds: float
    spent_seconds: float
    exams: dict[int, ExamOutlook]
    exam_load_share: float


@dataclass(frozen=True)
class Plan(Stored):
    day: int
    settings: Settings
    costs: Costs
    policies: Policies
    target: float  # In force for decks with none of their own.
    mean_recall: float
    pass_rate: float
    gave_way: bool = False  # A target cannot be held; `mean_recall` is what can.
    minutes_needed: float = 0.0  # The mean a day that holds the targets with no new cards.
    threshold: float = 0.0  # λ: the most new cards a day that the minutes carry for good.
    new_per_day: float = 0.0
    behind: bool = False  # Overdue reviews do not fit into today.
    catch_up_day: int | None = None  # When behind, the day they are done; None if not in a year.
    decks: dict[int, DeckPlan] = field(default_factory=dict)
    exams: dict[int, ExamPlan] = field(default_factory=dict)
    forecast_minutes: Floats = field(default_factory=lambda: np.zeros(0))
    forecast_new: Floats = field(default_factory=lambda: np.zeros(0))
    most_new: Floats = field(default_factory=lambda: np.zeros(0))  # More would bury later weeks.
    ahead_seconds: Floats = field(default_factory=lambda: np.zeros(0))  # Worth doing early.
    # By deck, then box: its cards and the sums of their rates, delays and recalls.
    box_totals: dict[int, Floats] = field(default_factory=dict)
    sprint: SprintRates | None = None
    outlook: Outlook | None = None

    @property
    def provisional(self) -> bool:
        return self.outlook is None

    @property
    def review_seconds(self) -> float:
        costs = self.costs
        return self.pass_rate * costs.pass_seconds + (1 - self.pass_rate) * costs.lapse_seconds

    def targets_of(self, decks: Ints) -> Floats:
        targets = np.full(decks.shape, self.target)
        for deck, deck_plan in self.decks.items():
            if deck_plan.target != self.target:
                targets[decks == deck] = deck_plan.target
        return targets

    def boxes(self, decks: frozenset[int] | None = None) -> list[Box]:
        """For these decks together, or for all."""
        totals = np.zeros((BOXES, 4))
        for deck, deck_totals in self.box_totals.items():
            if decks is None or deck in decks:
                totals += deck_totals
        return [
            Box(number, round(cards), rate, delay / max(cards, 1), recall / max(cards, 1))
            for number, (cards, rate, delay, recall) in enumerate(totals.tolist(), start=1)
        ]


def provisional_plan(
    model: RecallModel, settings: Settings, today: int, costs: Costs | None = None
) -> Plan:
    """One pass rate for every card, for the seconds until a solver has run."""
    pass_rate = pass_rate_for(model, settings.target)
    stretch = model.delay_for(STATE_STRENGTH, pass_rate) / STATE_STRENGTH
    policies = Policies(np.array([settings.target]), np.log(stretch)[None])
    target = settings.target
    return Plan(today, settings, costs or Costs(), policies, target, target, pass_rate)


def pass_rate_for(model: RecallModel, target: float) -> float:
    """The fixed pass rate (Anki's "desired retention") that averages `target` over time."""
    pass_rates, targets = _fixed_pass_rates(model)
    return float(np.interp(target, targets, pass_rates))


def target_for(model: RecallModel, pass_rate: float) -> float:
    return float(np.interp(pass_rate, *_fixed_pass_rates(model)))


def _fixed_pass_rates(model: RecallModel) -> tuple[Floats, Floats]:
    pass_rates = np.linspace(LOWEST_RECALL, 0.995, 60)
    strength = np.full(len(pass_rates), 30.0)
    return pass_rates, model.mean_recall(strength, model.delay_for(strength, pass_rates))
