from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, lsq_linear

from flashcards.memory import RecallModel, refit, refit_due
from flashcards.memory.evaluation import predict, previous_rows
from flashcards.memory.fit_prior import main as fit_prior
from flashcards.memory.fitting import scheduled_problem
from flashcards.memory.newton import bounded_step
from flashcards.memory.prior import Prior, shipped_prior
from flashcards.memory.trace import trace
from tests.flashcards.memory.logs import simulated_log

PRIOR = RecallModel.prior()


@pytest.mark.parametrize("hardiness", [0.4, 4])
def test_a_refit_adapts_to_a_learner_unlike_the_prior(hardiness):
    result = refit(simulated_log(hardiness=hardiness), PRIOR)
    unseen = simulated_log(cards=600, hardiness=hardiness, seed=1)

    def error(model):
        recall = model.replay(unseen, rows=True).scheduled
        return abs(np.nanmean(recall - (unseen.grade > 1)))

    assert result.adopt
    assert result.refitted_loss < result.current_loss
    assert error(result.model) < error(PRIOR) / 2


def test_a_refit_that_predicts_recent_reviews_worse_is_not_adopted():
    old, recent = simulated_log(cards=1500, hardiness=0.1), simulated_log(cards=25, hardiness=4)
    recent = replace(recent, card=recent.card + 1, time_ms=recent.time_ms + 10**11)
    both = type(old)(*(np.append(vars(old)[name], vars(recent)[name]) for name in vars(old)))
    suits_now = refit(simulated_log(cards=1500, hardiness=4, seed=2), PRIOR).model

    result = refit(both, replace(suits_now, fitted_until_ms=int(old.time_ms[-1])))

    assert result.refitted_loss > result.current_loss
    assert not result.adopt


@pytest.mark.parametrize("rows", [0, 1, 10])
def test_too_few_reviews_keep_the_current_model(rows):
    result = refit(simulated_log()[:rows], PRIOR)
    assert (result.adopt, result.model) == (False, PRIOR)


def test_refits_come_often_at_first_and_never_stop():
    assert not refit_due(0, 10)
    assert refit_due(0, 40)
    assert not refit_due(1_000_000, 1_000_100)
    assert refit_due(1_000_000, 1_002_000)


@pytest.mark.parametrize("cut", [121, 250])
def test_rewriting_the_future_changes_no_prediction(cut):
    log = simulated_log(cards=60, hardiness=0.3)
    future = np.arange(len(log)) >= cut
    rewritten = replace(
        log,
        grade=np.where(future, np.where(log.grade > 1, 1, 4), log.grade),
        duration_ms=np.where(future, 59_000.0, log.duration_ms),
    )

    before, after = (predict(each, shipped_prior()) for each in (log, rewritten))

    # Row `cut` itself is rewritten, and so are answers between a card's two reviews.
    known = previous_rows(log) < cut
    assert (known & future & (previous_rows(log) >= 0)).any()
    assert after.scheduled[known] == pytest.approx(before.scheduled[known], nan_ok=True)
    assert after.instant[: cut + 1] == pytest.approx(before.instant[: cut + 1], nan_ok=True)
    assert after.scheduled[~known] != pytest.approx(before.scheduled[~known])
    assert before.scheduled != pytest.approx(PRIOR.replay(log, rows=True).scheduled, nan_ok=True)


def test_fitting_only_the_latest_answers_still_reads_their_cards_whole_histories():
    log = simulated_log()
    whole, latest = trace(log), trace(log, latest_answers=100)

    assert len(latest.log) < len(log)
    np.testing.assert_array_equal(
        latest.features[:, latest.before_tests], whole.features[:, whole.before_tests[-100:]]
    )


def test_the_fit_follows_the_true_gradient():
    problem = scheduled_problem(trace(simulated_log(cards=40)))
    weights = np.array(PRIOR.weights) + 0.03
    log_odds, derivatives = problem.predict(weights)

    numeric = approx_fprime(weights, lambda tried: problem.loss(problem.predict(tried)[0]))

    assert problem.slopes(log_odds, derivatives())[0] == pytest.approx(numeric, abs=1e-3)


@given(st.integers(0, 10_000))
def test_a_bounded_step_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    matrix, target = random.normal(size=(9, 6)), random.normal(size=9) * 3
    lowest, highest = -random.integers(0, 2, 6).astype(float), random.uniform(0.1, 1, 6)

    step = bounded_step(-matrix.T @ target, matrix.T @ matrix, lowest, highest)

    expected = lsq_linear(matrix, target, (lowest, highest), method="bvls").x
    assert step == pytest.approx(expected, abs=1e-6)


def test_the_shipped_prior_is_what_its_script_makes(shared, tmp_path):
    logs = sorted((shared / "data" / "reviews").glob("learner-??.csv.gz"))[:13]
    fit_prior([*map(str, logs), "--out", str(tmp_path / "prior.json")])

    made = RecallModel.prior(Prior.load(tmp_path / "prior.json"))

    assert made.weights == pytest.approx(PRIOR.weights, abs=2e-3)
    assert made.instant_weights == pytest.approx(PRIOR.instant_weights, abs=2e-3)
