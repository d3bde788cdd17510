"""What is left for today. It runs on every fetch, so it is plain Python on counts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flashcards.leitner.exam_plans import exam_quotas
from flashcards.leitner.inputs import Limit
from flashcards.leitner.intake import Intake, room_under
from flashcards.leitner.plan import Plan

# Of the day's new cards, the least that goes to a deck that the learner opens.
OPENED_SHARE = 1 / 3
OPENED_CARDS = 3


@dataclass(frozen=True)
class DeckCounts:
    """Of one deck without its children; suspended and buried cards are not available."""

    due: int = 0  # Reviews due today or earlier.
    steps: int = 0  # Cards in the learning or relearning phase.
    new: int = 0  # Available.
    introduced: int = 0  # Today.
    learning: int = 0  # Seen, not suspended, and weaker than LEARNED_STRENGTH.


@dataclass(frozen=True)
class Allowance:
    """By deck, leaving out those with none. Steps are always allowed."""

    reviews: dict[int, int]
    new: dict[int, int]
    seconds: dict[int, float]  # What its steps, reviews and new cards should take.
    ahead: int  # Reviews not yet due, soonest first, that may follow; none answered today.
    ahead_seconds: float
    held_back: int  # Due reviews that today's minutes have no room for.
    limited: bool  # A limit, not time, is keeping new cards back.

    @property
    def minutes(self) -> float:
        return (sum(self.seconds.values()) + self.ahead_seconds) / 60


def allowance(
    plan: Plan,
    counts: Mapping[int, DeckCounts],
    *,
    today: int,
    spent_seconds: float,
    limits: Sequence[Limit] = (),
    opened: frozenset[int] | None = None,
    more_until_seconds: float = 0.0,
) -> Allowance:
    """Due reviews have first call on the minutes, after an exam's new cards; new cards fill them.

    `counts` covers all the learner's decks, even when only those `opened` are asked about.
    "Study more" sets `more_until_seconds` to the seconds spent, plus the allowance's, plus the
    extra; the learner may then go on until that much is spent today, within the limits.
    """
    costs, review_seconds = plan.costs, plan.review_seconds
    inside = {deck: c for deck, c in counts.items() if opened is None or deck in opened}
    budget = float(plan.settings.seconds(today, 1)[0])
    free = budget - spent_seconds - costs.step_seconds * sum(c.steps for c in counts.values())
    spare = free - review_seconds * sum(c.due for c in counts.values())
    introduced = sum(c.introduced for c in counts.values())
    # A plan left unrenewed for weeks no longer knows the coming load.
    day = today - plan.day
    known = 0 <= day < len(plan.most_new)
    most_new = plan.most_new[day] - introduced if known else math.inf

    intake = _intake(counts, limits, today)
    for quota, weights in exam_quotas(plan, today):
        intake.top_up(quota, weights, round(free / costs.new_seconds) - intake.dealt.total())
    wanted = max(0, round(min(spare / costs.new_seconds, most_new)))
    priorities = _priorities(plan, inside)
    if opened is not None:
        least = max(OPENED_CARDS, math.ceil(OPENED_SHARE * (wanted + introduced)))
        intake.top_up(least, priorities, wanted - intake.dealt.total())
    intake.deal(wanted - intake.dealt.total(), _priorities(plan, counts))
    ahead_seconds = min(spare - costs.new_seconds * intake.dealt.total(), _early(plan, day))

    due = sum(c.due for c in inside.values())
    new_seconds = costs.new_seconds * sum(intake.dealt[deck] for deck in inside)
    reviews = min(due, max(0, round((free - new_seconds) / review_seconds)))
    steps_seconds = costs.step_seconds * sum(c.steps for c in inside.values())
    more = more_until_seconds - spent_seconds - steps_seconds - new_seconds
    more -= reviews * review_seconds
    if more > 0:
        extra_reviews = min(due - reviews, round(more / review_seconds))
        reviews += extra_reviews
        more -= extra_reviews * review_seconds
        more -= costs.new_seconds * intake.deal(round(more / costs.new_seconds), priorities)
        if not intake.can_deal(priorities):
            ahead_seconds = max(ahead_seconds, more)

    reviews_of = _split(reviews, {deck: c.due for deck, c in inside.items() if c.due})
    ahead = max(0, round(ahead_seconds / review_seconds))
    seconds = {
        deck: c.steps * costs.step_seconds
        + reviews_of.get(deck, 0) * review_seconds
        + intake.dealt[deck] * costs.new_seconds
        for deck, c in inside.items()
    }
    waiting = {deck: p for deck, p in priorities.items() if inside[deck].new > intake.dealt[deck]}
    return Allowance(
        reviews=reviews_of,
        new={deck: count for deck, count in intake.dealt.items() if deck in inside},
        seconds={deck: total for deck, total in seconds.items() if total},
        ahead=ahead,
        ahead_seconds=ahead * review_seconds,
        held_back=due - reviews,
        limited=bool(waiting) and not intake.can_deal(waiting),
    )


def _early(plan: Plan, day: int) -> float:
    return float(plan.ahead_seconds[day]) if 0 <= day < len(plan.ahead_seconds) else 0.0


def _priorities(plan: Plan, counts: Mapping[int, DeckCounts]) -> dict[int, float]:
    """Of the decks that can give new cards. One added since the plan has the usual priority."""
    priorities = {
        deck: plan.decks[deck].priority if deck in plan.decks else 1.0
        for deck, c in counts.items()
        if c.new or c.introduced
    }
    return {deck: priority for deck, priority in priorities.items() if priority > 0}


def _intake(counts: Mapping[int, DeckCounts], limits: Sequence[Limit], today: int) -> Intake:
    rooms = []
    for limit in limits:
        under = [counts[deck] for deck in limit.decks if deck in counts]
        introduced, learning = sum(c.introduced for c in under), sum(c.learning for c in under)
        rooms.append(room_under(limit, introduced, learning))
    return Intake(
        day=today,
        left={deck: c.new for deck, c in counts.items()},
        introduced={deck: c.introduced for deck, c in counts.items()},
        limits=limits,
        rooms=rooms,
    )


def _split(total: int, due: Mapping[int, int]) -> dict[int, int]:
    """In proportion to `due`, adding up to exactly `total`."""
    shares, whole, running = {}, sum(due.values()), 0
    for deck, count in due.items():
        if share := (running + count) * total // whole - running * total // whole:
            shares[deck] = share
        running += count
    return shares
