"""Entries of the review log other than answers, and rebuilding cards from the log."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple, dataclass, fields
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from flashcards.bulk import chunks, insert_rows, update_rows
from flashcards.days import to_ms
from flashcards.memory import Grade
from flashcards.models import Card, Learner, MemoryFit, Phase, Review
from flashcards.study.history import load_history
from flashcards.study.memories import MEMORY_COLUMNS, NO_MEMORY, mind_of, replayed_columns

Kind = Review.Kind


@dataclass
class Schedule:
    """The columns of a card that its log decides, apart from memory."""

    phase: int = Phase.NEW
    due_ms: int | None = None
    pinned: bool = False
    introduced_ms: int | None = None
    reps: int = 0
    lapses: int = 0


SCHEDULE_COLUMNS = [column.name for column in fields(Schedule)]


def apply_entry(card: Card | Schedule, entry: Review) -> None:
    if entry.kind in Review.ANSWERS:
        card.reps += 1
        card.lapses += entry.grade == Grade.AGAIN and entry.phase == Phase.REVIEW
        card.introduced_ms = card.introduced_ms or entry.time_ms
    elif entry.kind == Kind.IMPORTED and entry.state:
        card.reps, card.lapses = entry.state["reps"], entry.state["lapses"]
    if entry.next_phase is not None:
        card.phase, card.due_ms = entry.next_phase, entry.due_ms
        card.pinned = entry.kind in (Kind.IMPORTED, Kind.RESCHEDULE)
    if entry.kind == Kind.RESET or entry.next_phase == Phase.NEW:
        card.introduced_ms = None


def last_entry_id() -> int:
    return Review.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def changed_since(learner: Learner, entry_id: int) -> set[int]:
    """The cards that the learner has answered or changed since that entry was the last."""
    later = Review.objects.filter(pk__gt=entry_id).exclude(kind=Kind.REPLAN)
    # Filtering by owner in SQL would walk their whole log instead of the few newest rows.
    rows = later.filter(card__isnull=False, batch=0).values_list("owner", "card")
    return {card_id for owner_id, card_id in rows if owner_id == learner.pk}


@transaction.atomic
def rebuild_cards(*, learner: Learner, card_ids: Iterable[int]) -> None:
    """Set each card's schedule and memory from the entries that stand."""
    model = mind_of(learner).model
    for ids in chunks(card_ids):
        cards = learner.all_cards.filter(pk__in=ids)
        schedules = {pk: Schedule() for pk in cards.values_list("pk", flat=True)}
        entries = Review.objects.of_cards(schedules).standing()
        for entry in entries.order_by("time_ms", "pk"):
            assert entry.card_id is not None
            apply_entry(schedules[entry.card_id], entry)
        memories = replayed_columns(model, model.replay(load_history(entries, cards)))
        rows = [(*astuple(s), *memories.get(pk, NO_MEMORY), pk) for pk, s in schedules.items()]
        update_rows(Card, SCHEDULE_COLUMNS + MEMORY_COLUMNS, rows)
    # Those memories were made without the answers to other cards that came between.
    MemoryFit.objects.filter(owner=learner).update(needs_replay=True)


@transaction.atomic
def reset_cards(*, learner: Learner, card_ids: Iterable[int], now: datetime) -> list[int]:
    """Make cards new again, keeping their history. Returns the entries, for `undo_entries`."""
    changes = dict.fromkeys(card_ids)
    return _assign(learner, Kind.RESET, Phase.NEW, changes, now)


@transaction.atomic
def set_due_days(
    *, learner: Learner, days: Mapping[int, int], now: datetime, by_planner: bool = False
) -> list[int]:
    """Make each card due on its day. Returns the entries, for `undo_entries`."""
    due_ms = {day: learner.calendar.due_ms(day) for day in set(days.values())}
    changes = {card_id: due_ms[day] for card_id, day in days.items()}
    kind = Kind.REPLAN if by_planner else Kind.RESCHEDULE
    return _assign(learner, kind, Phase.REVIEW, changes, now)


def _assign(
    learner: Learner, kind: int, phase: int, due_ms: Mapping[int, int | None], now: datetime
) -> list[int]:
    learner.lock()
    last_entry = last_entry_id()
    forgotten = [*MEMORY_COLUMNS, "introduced_ms"] if kind == Kind.RESET else []
    now_ms = to_ms(now)
    for ids in chunks(due_ms):
        cards = list(learner.cards.filter(pk__in=ids).values_list("pk", "phase"))
        insert_rows(
            Review,
            ["owner_id", "card_id", "time_ms", "kind", "grade", "phase", "next_phase", "due_ms"],
            [(learner.pk, pk, now_ms, kind, 0, was, phase, due_ms[pk]) for pk, was in cards],
        )
        shared = (phase, kind == Kind.RESCHEDULE, *[None] * len(forgotten))
        update_rows(
            Card,
            ["phase", "pinned", *forgotten, "due_ms"],
            [(*shared, due_ms[pk], pk) for pk, _ in cards],
        )
    written = learner.all_reviews.filter(time_ms=now_ms, pk__gt=last_entry)
    return list(written.values_list("pk", flat=True))


@transaction.atomic
def undo_entries(*, learner: Learner, entry_ids: Collection[int], now: datetime) -> None:
    """Safe to repeat: an entry that is undone already is passed over."""
    learner.lock()
    for ids in chunks(entry_ids):
        entries = Review.objects.filter(pk__in=ids).standing()
        own = [entry for entry in entries if entry.owner_id == learner.pk]
        card_ids = {entry.card_id for entry in own if entry.card_id}
        _record_undos(own, now)
        if card_ids:
            withdraw_replans(card_ids, after_ms=min(entry.time_ms for entry in own), now=now)
            rebuild_cards(learner=learner, card_ids=card_ids)


def withdraw_replans(card_ids: Collection[int], *, after_ms: int, now: datetime) -> None:
    """What the planner decided from a history that has since changed no longer holds."""
    later: QuerySet[Review] = Review.objects.of_cards(card_ids).standing()
    _record_undos(later.filter(kind=Kind.REPLAN, time_ms__gte=after_ms), now)


def _record_undos(entries: Iterable[Review], now: datetime) -> None:
    insert_rows(
        Review,
        ["owner_id", "card_id", "time_ms", "kind", "grade", "phase", "undoes_id"],
        [(e.owner_id, e.card_id, to_ms(now), Kind.UNDO, 0, e.phase, e.pk) for e in entries],
    )
