"""The counts behind a day's work.

They are taken afresh for every card shown, so they are SQL that reads only indexes: building the
same queries with the ORM costs more than running them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.db.models import Count, Q, QuerySet

from flashcards.bulk import fetch
from flashcards.leitner import LEARNED_STRENGTH, DeckCounts, Limit
from flashcards.models import Card, Learner, Phase, Review
from flashcards.query_plans import IN_ROTATION

STEP_PHASES = (Phase.LEARNING, Phase.RELEARNING)
ACTIVE = f"{IN_ROTATION} AND batch <= %(batch)s"
AVAILABLE = f"{ACTIVE} AND buried_until_ms < %(end)s"
IS_NEW = f"phase = {Phase.NEW:d} AND due_ms IS NULL"
IS_STEP = f"phase IN ({Phase.LEARNING:d}, {Phase.RELEARNING:d}) AND due_ms < %(steps_end)s"
IS_REVIEW = f"phase = {Phase.REVIEW:d}"
# A step that was begun late at night carries over the rollover.
_LONGEST_STEP_MS = 3_600_000

_IN_DECK = "SELECT COUNT(*) FROM flashcards_card WHERE deck_id = deck.id"
_EACH_DECK = """
    FROM flashcards_deck AS deck
    WHERE owner_id = %(owner)s AND batch <= %(batch)s AND deletion_id IS NULL
"""
_COUNTS = f"""
    SELECT id,
        ({_IN_DECK} AND {AVAILABLE} AND {IS_REVIEW} AND due_ms < %(end)s),
        ({_IN_DECK} AND {AVAILABLE} AND {IS_STEP}),
        ({_IN_DECK} AND {AVAILABLE} AND {IS_NEW})
    {_EACH_DECK}
"""
_WEAK = f"""
    SELECT id, ({_IN_DECK} AND {ACTIVE} AND strength IS NOT NULL AND strength < {LEARNED_STRENGTH})
    {_EACH_DECK}
"""
_INTRODUCED = """
    SELECT deck_id, COUNT(*) FROM flashcards_card
    WHERE owner_id = %(owner)s AND introduced_ms >= %(start)s AND introduced_ms < %(end)s
        AND batch <= %(batch)s
    GROUP BY deck_id
"""
# Time that was spent in another program before an import is not taken from the day's minutes.
ANSWERED = f"""
    FROM flashcards_review AS answer
    WHERE answer.owner_id = %(owner)s AND time_ms >= %(start)s AND time_ms < %(end)s
        AND answer_id IS NOT NULL AND answer.batch <= %(batch)s
        AND kind IN ({Review.Kind.ANSWER:d}, {Review.Kind.SPRINT:d})
        AND NOT EXISTS (SELECT 1 FROM flashcards_review WHERE undoes_id = answer.id)
"""


def day_parameters(learner: Learner, day: int) -> dict[str, int]:
    start, end = learner.calendar.start_ms(day), learner.calendar.start_ms(day + 1)
    return {
        "owner": learner.pk,
        "batch": learner.published_batch,
        "start": start,
        "end": end,
        "steps_end": end + _LONGEST_STEP_MS,
    }


def weak_counts(learner: Learner) -> dict[int, int]:
    return dict(fetch(_WEAK, {"owner": learner.pk, "batch": learner.published_batch}))


def deck_counts(learner: Learner, day: int, limits: Sequence[Limit] = ()) -> dict[int, DeckCounts]:
    """Cards being learned are counted only when one of the limits is on them."""
    weak = weak_counts(learner) if any(each.most_learning is not None for each in limits) else {}
    parameters = day_parameters(learner, day)
    introduced = dict(fetch(_INTRODUCED, parameters))
    return {
        pk: DeckCounts(due, steps, new, introduced.get(pk, 0), weak.get(pk, 0))
        for pk, due, steps, new in fetch(_COUNTS, parameters)
    }


def narrowed(
    counts: Mapping[int, DeckCounts], learner: Learner, day: int, cards: QuerySet[Card]
) -> dict[int, DeckCounts]:
    """As if only these cards were waiting. What counts against the limits stays as it is."""
    bounds = day_parameters(learner, day)
    available = learner.cards.filter(
        pk__in=cards.values("pk"), suspended=False, buried_until_ms__lt=bounds["end"]
    )
    rows = available.values("deck").annotate(
        due=Count("pk", filter=Q(phase=Phase.REVIEW, due_ms__lt=bounds["end"])),
        steps=Count("pk", filter=Q(phase__in=STEP_PHASES, due_ms__lt=bounds["steps_end"])),
        new=Count("pk", filter=Q(phase=Phase.NEW)),
    )
    waiting = {pk: rest for pk, *rest in rows.values_list("deck", "due", "steps", "new")}
    return {
        pk: replace(count, due=due, steps=steps, new=new)
        for pk, count in counts.items()
        for due, steps, new in [waiting.get(pk, [0, 0, 0])]
    }


def answers_and_seconds(learner: Learner, day: int, *, untimed_seconds: float) -> tuple[int, float]:
    """The day's answers so far, and the time that they took."""
    sql = f"SELECT COUNT(*), COUNT(duration_ms), COALESCE(SUM(duration_ms), 0) {ANSWERED}"
    [(answers, timed, total_ms)] = fetch(sql, day_parameters(learner, day))
    return answers, total_ms / 1000 + (answers - timed) * untimed_seconds
