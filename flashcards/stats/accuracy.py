"""What the learner is told of their recall model: how well it predicts, and where it struggles."""

from dataclasses import dataclass
from datetime import datetime

from flashcards.bulk import numeric_columns
from flashcards.memory import Grade
from flashcards.models import Card, Learner, MemoryFit, Phase
from flashcards.models.cards import OFTEN_LAPSED
from flashcards.stats.calibration import RECENT_ENTRIES, Calibration, calibration, tabulate
from flashcards.stats.summaries import read_log
from flashcards.study.memories import mind_of

# A card that has often lapsed is no longer a trouble once it lasts this long.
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
    times = learner.all_reviews.order_by("-time_ms").values_list("time_ms", flat=True)
    since_ms = next(iter(times[RECENT_ENTRIES : RECENT_ENTRIES + 1]), 0)
    reviews = learner.reviews.filter(time_ms__gte=since_ms, phase=Phase.REVIEW)
    predicted, grade = numeric_columns(reviews.exclude(predicted=None), "predicted", "grade")
    lapsing = learner.cards.filter(OFTEN_LAPSED, strength__lt=RECOVERED_DAYS, suspended=False)
    return Accuracy(
        recorded=calibration(tabulate(predicted, grade > Grade.AGAIN)),
        backtested=calibration(backtest),
        fit=mind_of(learner).fit,
        lapsing=list(
            lapsing.select_related("note", "deck").order_by("-lapses", "pk")[:MOST_LISTED]
        ),
        lapsing_count=lapsing.count(),
    )
