import json
from dataclasses import replace

import numpy as np
import pytest

from flashcards.memory import Context, Grade, RecallModel, ReviewLog, pack, refit, unpack
from flashcards.memory.log import DAY_MS
from tests.flashcards.memory.logs import START_MS, simulated_log

PRIOR = RecallModel.prior()


def stored(value):
    return type(value).from_dict(json.loads(json.dumps(value.to_dict())))


def eventful_log():
    """With resets, imported cards and untimed answers."""
    log = simulated_log(cards=40)
    luck = np.random.default_rng(0).random(len(log))
    return replace(
        log,
        grade=np.where(luck < 0.1, 0, log.grade),
        seed_days=np.where(luck < 0.05, 30.0, np.nan),
        duration_ms=np.where(luck > 0.8, np.nan, log.duration_ms),
    )


def test_a_replay_agrees_with_answering_one_at_a_time():
    log = eventful_log()
    model = refit(log, PRIOR).model
    cards, last_ms, context = {}, {}, Context()
    instant, strength = np.full((2, len(log)), np.nan)
    for row, (card, time_ms) in enumerate(zip(log.card, log.time_ms.tolist(), strict=True)):
        memory = unpack([cards.get(card, b"")])
        delay = (time_ms - last_ms.get(card, time_ms)) / DAY_MS
        when = {"time_ms": time_ms, "deck": int(log.deck[row])}
        if log.grade[row] == 0:
            memory = model.seeded(log.seed_days[row])
        else:
            if model.strength(memory)[0]:
                [instant[row]] = model.instant(memory, delay, context, **when)
            seconds = None if np.isnan(log.duration_ms[row]) else log.duration_ms[row] / 1000
            memory, context = model.answer(
                memory,
                stored(context),
                delay_days=delay,
                grade=log.grade[row],
                seconds=seconds,
                **when,
            )
        [cards[card]], last_ms[card], [strength[row]] = (
            pack(memory),
            time_ms,
            model.strength(memory),
        )

    replay = model.replay(log, rows=True)

    assert replay.card.tolist() == sorted(cards)
    assert replay.last_review_ms.tolist() == [last_ms[card] for card in replay.card]
    assert replay.memories == pytest.approx(unpack([cards[card] for card in replay.card]))
    assert replay.strength_after == pytest.approx(strength)
    assert replay.instant == pytest.approx(instant, nan_ok=True)
    for name, value in context.to_dict().items():
        assert replay.context.to_dict()[name] == pytest.approx(value, abs=1e-6)


def test_a_long_log_gives_each_card_the_memory_that_its_own_rows_give():
    log = replace(simulated_log(cards=9000, reviews=4), duration_ms=np.full(36_000, np.nan))
    some = np.unique(log.card)[::100]

    whole, by_row = PRIOR.replay(log), PRIOR.replay(log, rows=True)

    assert whole.memories[::100] == pytest.approx(
        PRIOR.replay(log[np.isin(log.card, some)]).memories
    )
    assert whole.context.surprise == pytest.approx(by_row.context.surprise, abs=1e-6)


def test_a_reset_card_is_new_and_an_imported_one_keeps_its_interval():
    log = ReviewLog.of(
        [1, 1, 2], START_MS + np.arange(3), [3, 0, 0], seed_days=[np.nan, np.nan, 40]
    )

    reset, imported = PRIOR.replay(log).memories

    assert not reset.any()
    assert PRIOR.delay_for(PRIOR.strength(imported[None]), 0.9) == pytest.approx(40)
    assert PRIOR.strength(PRIOR.advance(imported[None], 40, Grade.GOOD)) > 50


def test_an_empty_log_replays_to_nothing():
    replay = PRIOR.replay(ReviewLog.of([], [], []), rows=True)

    assert (len(replay.card), len(replay.memories), replay.context) == (0, 0, Context())


@pytest.mark.parametrize(
    ("time_ms", "grade", "message"), [([2, 1], 3, "time order"), ([1, 2], 5, "Grades run")]
)
def test_a_malformed_log_is_refused(time_ms, grade, message):
    with pytest.raises(ValueError, match=message):
        ReviewLog.of(1, time_ms, grade)


def test_a_stored_model_comes_back_the_same_and_an_unknown_format_gives_the_prior():
    model = refit(simulated_log(), PRIOR).model

    assert stored(model) == model != PRIOR
    assert RecallModel.from_dict({}) == RecallModel.from_dict({"format": -1}) == PRIOR


def test_a_run_of_failures_lowers_the_instant_prediction_and_it_recovers_with_time():
    card, context = PRIOR.seeded(10), Context()
    for turn in range(8):
        answer = {"time_ms": START_MS + turn, "delay_days": 10, "grade": Grade.AGAIN}
        _, context = PRIOR.answer(card, context, **answer)

    usual = PRIOR.instant(card, 10, Context(), time_ms=START_MS)
    assert PRIOR.instant(card, 10, context, time_ms=START_MS + 9) < usual - 0.1
    assert PRIOR.instant(card, 10, context, time_ms=START_MS + 900 * DAY_MS) == pytest.approx(usual)


def test_a_slow_pass_strengthens_less_than_a_quick_one():
    context = PRIOR.replay(simulated_log()).context
    quick, slow = PRIOR.strength(PRIOR.advance(PRIOR.seeded([9, 9]), 9, 3, [2, 25], context))
    assert slow < quick


def test_typical_cards_go_where_real_ones_with_their_strength_and_difficulty_go():
    log = simulated_log(cards=400, reviews=6)
    model = refit(log, PRIOR).model
    real = model.replay(replace(log, duration_ms=np.full(len(log), np.nan))).memories
    strength, difficulty = model.strength(real), model.difficulty(real)

    typical = model.typical(strength, difficulty)

    assert model.strength(typical) == pytest.approx(strength)
    assert model.difficulty(typical) == pytest.approx(difficulty)
    for grade in (Grade.AGAIN, Grade.GOOD):
        expected, got = (model.strength(model.advance(m, strength, grade)) for m in (real, typical))
        assert np.median(np.abs(np.log(got / expected))) < np.log(1.4)
