"""The run-up to an exam: which cards repay practice most, and what recall that will bring."""

import math
from collections.abc import Sequence

import numpy as np

from flashcards.leitner import network
from flashcards.leitner.arrays import Bools, Floats, Ints
from flashcards.leitner.boxes import LEARNED_STRENGTH
from flashcards.leitner.forecast import FORECAST_DAYS, even_sample
from flashcards.leitner.inputs import Exam, Limit, Settings, Situation
from flashcards.leitner.intake import Intake, room_under
from flashcards.leitner.plan import ExamPlan, Rehearsal
from flashcards.leitner.policy import Policies
from flashcards.memory import RecallModel

# Spare minutes go to an exam for this many days before it.
RUN_UP_DAYS = 60
# Until the last days, a card that is still this fresh is left alone.
FRESH = 0.97
LAST_DAYS = 5
# Exam-day recall a second, below which practice is not worth the learner's time.
LEAST_GAIN = 2e-4
# New cards come at least fast enough to be done in this share of the study time left.
INTRODUCTION_SHARE = 0.5
# The part of each day that an exam may claim whatever else is due.
LEAST_SHARE = 0.5

BUDGET_SCALES = np.array([0.25, 0.5, 0.75, 1, 1.4, 2, 3, 5, 10, 30])
SAMPLE = 120
DAILY_ROUNDS = 14
ROUNDS = 40


def practice_value(
    model: RecallModel, step: network.Step, strength: Floats, waited: Floats, days_left: Ints
) -> Floats:
    """Exam-day recall gained a second by reviewing today; 0 where it is not worth it."""
    with_review = (step.chance * model.recall(step.strength, days_left[:, None])).sum(axis=1)
    gain = (with_review - model.recall(strength, waited + days_left)) / step.seconds
    ripe = (model.recall(strength, waited) < FRESH) | (days_left <= LAST_DAYS)
    return np.where(ripe & (waited >= 1) & (gain > LEAST_GAIN), gain, 0)


def best_within(value: Floats, seconds: Floats, budget: Floats) -> Bools:
    """Along the last axis, the cards of most value that fit the budget."""
    order = np.argsort(-value, axis=-1, kind="stable")
    ranked = np.take_along_axis(seconds, order, axis=-1)
    chosen = np.zeros(value.shape, dtype=bool)
    np.put_along_axis(chosen, order, ranked.cumsum(axis=-1) - ranked / 2 < budget, axis=-1)
    return chosen & (value > 0)


def exam_plan(rehearsal: Rehearsal, settings: Settings, today: int, target: float) -> ExamPlan:
    minutes = settings.mean_seconds / 60
    margin = np.minimum(rehearsal.recall - target, rehearsal.introduced - 0.999)
    margin = np.maximum.accumulate(margin)
    needed = None
    if margin[-1] >= 0:
        first = int(np.argmax(margin >= 0))
        between = slice(max(first - 1, 0), first + 1)
        needed = float(math.ceil(np.interp(0, margin[between], rehearsal.minutes[between]) - 1e-3))
    seconds_left = settings.seconds(today, rehearsal.day - today).sum()
    span = max(INTRODUCTION_SHARE * float(seconds_left), 1.0)
    return ExamPlan(
        day=rehearsal.day,
        recall=float(np.interp(minutes, rehearsal.minutes, rehearsal.recall)),
        fits=needed is not None and math.ceil(minutes) >= needed,
        minutes_needed=needed,
        new_per_second={deck: count / span for deck, count in rehearsal.new_cards.items() if count},
    )


def rehearse(
    model: RecallModel, situation: Situation, policies: Policies, exam: Exam, other_load: Floats
) -> Rehearsal:
    """Play a sample of the exam's cards up to its day, at several budgets at once.

    `other_load` is the seconds a day that cards outside any exam will take.
    """
    settings, today = situation.settings, situation.today
    days = exam.day - today
    if not settings.mean_seconds:
        settings = Settings(days_off=settings.days_off)
    budget = np.outer(BUDGET_SCALES, settings.seconds(today, days))
    budget[:, 0] = np.maximum(budget[:, 0] - situation.spent_seconds, 0)
    others = other_load[np.minimum(np.arange(days), len(other_load) - 1)]
    budget = np.maximum(budget - others, LEAST_SHARE * budget) * _share(situation, exam)
    most_new = _most_new(exam, situation.limits) * (budget[0] > 0)

    run = _Run(model, situation, policies, exam)
    practice = np.zeros((len(BUDGET_SCALES), days))
    # Far from the exam, one round stands for several days.
    daily = np.arange(max(days - DAILY_ROUNDS, 0), days + 1)
    starts = np.union1d(np.linspace(0, daily[0], ROUNDS - DAILY_ROUNDS).astype(int), daily)
    for start, end in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
        seconds = budget[:, start:end].sum(axis=1, keepdims=True)
        spent = run.study(today + (start + end) // 2, seconds, most_new[start:end].sum())
        practice[:, start:end] = spent[:, None] / (end - start)
    recall = model.recall(run.strength, exam.day - run.last_review) * run.seen
    return Rehearsal(
        day=exam.day,
        new_cards=exam.new_cards,
        minutes=BUDGET_SCALES * settings.mean_seconds / 60,
        recall=np.maximum.accumulate(recall.mean(axis=1)),
        introduced=run.seen.mean(axis=1),
        practice_seconds=practice[:, :FORECAST_DAYS],
    )


def _share(situation: Situation, exam: Exam) -> Floats:
    """Each day's part for this exam among those still to come, by their cards and nearness."""
    days = situation.today + np.arange(exam.day - situation.today)

    def urgency(one: Exam, cards: int) -> Floats:
        return np.asarray((one.day > days) * cards / np.maximum(one.day - days, 1))

    own = urgency(exam, max(1, len(exam.cards) + sum(exam.new_cards.values())))
    rivals = (
        urgency(
            other,
            len(np.setdiff1d(other.cards, exam.cards))
            + sum(max(0, n - exam.new_cards.get(d, 0)) for d, n in other.new_cards.items()),
        )
        for other in situation.coming_exams
        if other.id != exam.id
    )
    return own / sum(rivals, own)


def _most_new(exam: Exam, limits: Sequence[Limit]) -> int:
    rooms = [room_under(limit, 0, 0) for limit in limits]
    intake = Intake(day=0, left=exam.new_cards, introduced={}, limits=limits, rooms=rooms)
    return intake.deal(sum(exam.new_cards.values()), dict.fromkeys(exam.new_cards, 1.0))


class _Run:
    """Arrays by budget and sampled card. Each card stands for `weight` real ones."""

    def __init__(
        self, model: RecallModel, situation: Situation, policies: Policies, exam: Exam
    ) -> None:
        self.model, self.situation, self.policies, self.exam = model, situation, policies, exam
        self.random = np.random.default_rng(0)
        own = situation.cards[np.isin(situation.cards.id, exam.cards)]
        new_cards = sum(exam.new_cards.values())
        self.weight = (len(own) + new_cards) / SAMPLE
        fresh = math.ceil(new_cards / self.weight - 1e-9)
        # A small exam is sampled with repeats, which averages the luck out.
        spread = np.argsort(own.strength).repeat(math.ceil(SAMPLE / max(len(own), 1)))
        old = own[even_sample(spread, SAMPLE - fresh)]
        first = network.introduction(model, situation.costs)
        grade = self.random.choice(4, fresh, p=first.chance[0] / first.chance.sum())

        def column(seen: Floats | Ints, new: Floats) -> Floats:
            return np.tile(np.append(seen, new), (len(BUDGET_SCALES), 1))

        self.strength = column(old.strength, first.strength[0, grade])
        self.difficulty = column(old.difficulty, first.difficulty[0, grade])
        self.last_review = column(old.last_review, np.full(fresh, float(situation.today)))
        self.due = column(old.due, np.full(fresh, np.inf))
        self.seen = np.isfinite(self.due)
        self.carried = np.zeros((len(BUDGET_SCALES), 1))
        self.admitted = np.zeros((len(BUDGET_SCALES), 1))
        decks = {deck for deck, count in exam.new_cards.items() if count}
        caps = [limit.most_learning for limit in situation.limits if decks <= limit.decks]
        self.most_learning = min((cap for cap in caps if cap is not None), default=math.inf)

    def study(self, day: int, seconds: Floats, most_new: float) -> Floats:
        """Due reviews, then new cards, then practice. Returns the seconds of practice."""
        model, costs, shape = self.model, self.situation.costs, self.seen.shape
        strength, waited = self.strength.ravel(), (day - self.last_review).ravel().clip(0)
        step = network.review(model, costs, strength, self.difficulty.ravel(), waited)
        days_left = np.full(len(waited), self.exam.day - day)
        gain = practice_value(model, step, strength, waited, days_left).reshape(shape)
        practising = self.exam.day - day <= RUN_UP_DAYS
        due = (self.due <= day) & ((gain > 0) | (self.exam.day - day > LAST_DAYS))

        learning = (self.seen & (self.strength < LEARNED_STRENGTH)).sum(axis=1, keepdims=True)
        self.admitted = self.admitted % 1 + most_new / self.weight
        room = np.minimum(self.admitted, np.ceil(self.most_learning / self.weight) - learning)
        new = ~self.seen & ((~self.seen).cumsum(axis=1) <= room)
        value = np.where(self.seen, np.where(due, 2 + gain, gain * practising), new)
        cost = self.weight * np.where(self.seen, step.seconds.reshape(shape), costs.new_seconds)
        # One sampled card can cost more than a day has, so a day's remainder is carried over.
        seconds = seconds + self.carried
        chosen = best_within(value, cost, seconds)
        left = seconds - (cost * chosen).sum(axis=1, keepdims=True)
        self.carried = np.minimum(left, self.weight * costs.new_seconds)

        luck = np.tile(self.random.random(shape[1]), shape[0])[:, None]
        grade = np.minimum((step.chance.cumsum(axis=1) < luck).sum(axis=1), 3)
        reviewed, row = chosen & self.seen, np.arange(len(grade))
        self.strength[reviewed] = step.strength[row, grade].reshape(shape)[reviewed]
        self.difficulty[reviewed] = step.difficulty[row, grade].reshape(shape)[reviewed]
        target = self.situation.settings.target
        delay = self.policies.delay(self.strength[chosen], self.difficulty[chosen], target)
        self.last_review[chosen], self.due[chosen] = day, day + delay.round()
        self.seen |= chosen
        return np.asarray((cost * (reviewed & ~due)).sum(axis=1))
