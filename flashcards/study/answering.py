"""Recording an answer, and taking it back."""

from datetime import datetime
from uuid import UUID

from django.db import transaction

from flashcards import leitner
from flashcards.bulk import rows_where, update_rows
from flashcards.days import to_ms
from flashcards.memory import Grade, refit_due, unpack
from flashcards.models import Card, Learner, Phase, Review
from flashcards.study.changes import history_changed
from flashcards.study.exams import planned_exams
from flashcards.study.log import (
    SCHEDULE_COLUMNS,
    apply_entry,
    rebuild_cards,
    undo_entries,
    withdraw_replans,
)
from flashcards.study.memories import (
    MEMORY_COLUMNS,
    days_since_review,
    memories_of,
    memory_columns,
    mind_of,
    recall_now,
)
from flashcards.study.planning import plan_in_force

Kind = Review.Kind
# Past this the learner was away, and the time must not eat their day's minutes.
LONGEST_ANSWER_MS = 120_000


@transaction.atomic
def answer_card(
    *,
    learner: Learner,
    card_id: int,
    answer_id: UUID,
    grade: int,
    now: datetime,
    duration_ms: int | None = None,
    answered_at: datetime | None = None,
    kind: int = Kind.ANSWER,
    keep_if_deleted: bool = False,
) -> Review:
    """Raises `Card.DoesNotExist` for a card that is gone for good, unless `keep_if_deleted`.

    A card in the bin takes its answer like any other, and has it if it is restored.
    """
    learner.lock()
    # A phone on a weak connection resends answers; each must count once.
    for recorded in rows_where(
        Review, "owner_id = %s AND answer_id = %s", learner.pk, answer_id.hex
    ):
        return recorded
    answer = Review(
        owner=learner,
        answer_id=answer_id,
        kind=kind,
        grade=Grade(grade),
        time_ms=to_ms(min(answered_at or now, now)),
        duration_ms=None if duration_ms is None else min(max(duration_ms, 0), LONGEST_ANSWER_MS),
    )
    owned = "id = %s AND owner_id = %s AND batch <= %s"
    card = next(iter(rows_where(Card, owned, card_id, learner.pk, learner.published_batch)), None)
    if card is None:
        if not keep_if_deleted:
            raise Card.DoesNotExist
        answer.former_card, answer.phase = card_id, Phase.REVIEW
        answer.save()
        return answer
    answer.card, answer.phase = card, card.phase
    if kind == Kind.PRACTICE:
        answer.save()
    elif answered_at and (overtaken_by := _first_entry_after(card, answer, now)):
        answer.phase = overtaken_by.phase
        answer.save()
        rebuild_cards(learner=learner, card_ids=[card.pk])
    else:
        _schedule(learner, card, answer, now)
    return answer


def _first_entry_after(card: Card, answer: Review, now: datetime) -> Review | None:
    """What another device did to the card while this answer was waiting to be sent."""
    later = rows_where(Review, "card_id = %s AND time_ms > %s", card.pk, answer.time_ms)
    if not later:
        return None
    # Nobody answers a card before it is imported: that is a clock running slow.
    answer.time_ms = max([answer.time_ms, *(e.time_ms for e in later if e.kind == Kind.IMPORTED)])
    withdraw_replans([card.pk], after_ms=answer.time_ms, now=now)
    assigning = card.log.standing().filter(time_ms__gt=answer.time_ms, next_phase__isnull=False)
    return assigning.order_by("time_ms").first()


def _schedule(learner: Learner, card: Card, answer: Review, now: datetime) -> None:
    mind, calendar = mind_of(learner), learner.calendar
    today, day = calendar.today(now), calendar.day_of(answer.time_ms)
    plan = plan_in_force(learner, today).plan
    before, delay = memories_of([card]), days_since_review(card, answer.time_ms)
    # From the same preview that labelled the buttons, so the interval is the one that was shown.
    outcomes = leitner.outcomes(
        plan,
        mind.model,
        leitner.after_each_grade(mind.model, before, delay),
        phase=card.phase,
        card=card.pk,
        deck=card.deck_id,
        today=day,
        exam_day=planned_exams(learner, plan, today).days([card]).get(card.pk, leitner.NO_EXAM),
    )
    chosen = 0, answer.grade - Grade.AGAIN
    seconds, days = int(outcomes.seconds[chosen]), int(outcomes.days[chosen])
    answer.next_phase = int(outcomes.phase[chosen])
    answer.due_ms = answer.time_ms + 1000 * seconds if seconds else calendar.due_ms(day + days)
    answer.memory_before = card.memory
    answer.predicted = recall_now(mind.model, card, answer.time_ms)
    answer.save()

    memory, context = mind.model.answer(
        before,
        mind.context,
        time_ms=answer.time_ms,
        delay_days=delay,
        grade=answer.grade,
        seconds=None if answer.duration_ms is None else answer.duration_ms / 1000,
    )
    apply_entry(card, answer)
    [remembered] = memory_columns(mind.model, memory, [answer.time_ms])
    for column, value in zip(MEMORY_COLUMNS, remembered, strict=True):
        setattr(card, column, value)
    columns = SCHEDULE_COLUMNS + MEMORY_COLUMNS
    update_rows(Card, columns, [[getattr(card, column) for column in [*columns, "pk"]]])

    fit = mind.fit
    fit.context, fit.answers_since = context.to_dict(), fit.answers_since + 1
    fit.save(update_fields=None if fit._state.adding else ["context", "answers_since"])
    if refit_due(fit.answers_fitted, fit.answers_fitted + fit.answers_since):
        history_changed(learner)


@transaction.atomic
def undo_answer(*, learner: Learner, answer_id: UUID, now: datetime) -> Review:
    """Safe to repeat. Raises `Review.DoesNotExist` for an answer that was never recorded."""
    learner.lock()
    answer = learner.all_reviews.get(answer_id=answer_id)
    if learner.all_reviews.filter(undoes=answer).exists():
        return answer
    was_latest = answer.card is not None and answer.card.last_review_ms == answer.time_ms
    undo_entries(learner=learner, entry_ids=[answer.pk], now=now)
    if was_latest and answer.memory_before:
        # A card's log alone lacks the day's form, so this is the exact way back.
        model = mind_of(learner).model
        [remembered] = memory_columns(model, unpack([answer.memory_before]), [0])
        update_rows(Card, MEMORY_COLUMNS[:3], [(*remembered[:3], answer.card_id)])
    return answer
