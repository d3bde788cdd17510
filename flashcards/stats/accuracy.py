"""What the learner is told of their recall model: how well it predicts, and where it struggles."""

from dataclasses import dataclass
from datetime import datetime

from flashcards.bulk import numeric_columns
from flashcards.memory import Grade
from flashcards.models import Card, Learner, MemoryFit, Phase
from flashcards.stats.calibration import RECENT_REVIEWS, Calibration, calibration, tabulate
from flashcards.stats.summaries import read_log
from flashcards.study.memories import mind_of

# A card keeps lapsing if it has been forgotten this often, and still lasts less than this.
FEWEST_LAPSES = 4
RECOVERED_DAYS = 30
MOST_LISTED = 20


@dataclass(frozen=True)
class Accuracy:
    # From predictions that were stored with each answer, before it was given.
    recorded: Calibration | None
    # From earlier history, which came with none.
    backtested: Calibration | None
    fit: MemoryFit
    lapsing: list[Card]
    lapsing_count: int


def accuracy_of(*, learner: Learner, now: datetime) -> Accuracy:
    """Raises `NotReady` while the worker reads a long log."""
    backtest = read_log(learner, now).summary.backtest
    reviews = learner.reviews.filter(predicted__isnull=False, phase=Phase.REVIEW)
    latest = reviews.order_by("-time_ms")[:RECENT_REVIEWS]
    predicted, grade = numeric_columns(latest, "predicted", "grade")
    lapsing = learner.cards.filter(
        lapses__gte=FEWEST_LAPSES, strength__lt=RECOVERED_DAYS, suspended=False
    )
    return Accuracy(
        recorded=calibration(tabulate(predicted, grade > Grade.AGAIN)),
        backtested=calibration(backtest),
        fit=mind_of(learner).fit,
        lapsing=list(
            lapsing.select_related("note", "deck").order_by("-lapses", "pk")[:MOST_LISTED]
        ),
        lapsing_count=lapsing.count(),
    )
