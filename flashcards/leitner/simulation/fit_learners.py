"""Fit the simulated learners of `cairn evaluate schedule` to real review logs.

python -m flashcards.leitner.simulation.fit_learners LOG... > learners.json
"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from flashcards.leitner.arrays import Bools, Floats, Ints
from flashcards.leitner.simulation.fsrs import Fsrs
from flashcards.leitner.simulation.learners import ActR, Profile

FEWEST_SPACED_REVIEWS = 2500
MOST_CARDS, MOST_TRACES = 1000, 24
# Pavlik and Anderson's values, to start from, and bounds that keep every learner forgetful.
START = ActR(least_decay=0.177, massing=0.217, threshold=-0.704, noise=0.255, ease_spread=1.0)
BOUNDS = [(0.1, 0.8), (0.05, 2.0), (-10.0, 1.0), (0.15, 1.5), (0.5, 2.0)]


@dataclass(frozen=True)
class Log:
    name: str
    card: Ints
    time: Floats  # In days, which turn at 4 in the morning.
    grade: Ints
    seconds: Floats
    kinds: dict[str, Bools]


def read(path: Path) -> Log:
    card, time_ms, grade, duration_ms = np.genfromtxt(
        path, delimiter=",", skip_header=1, usecols=range(4), unpack=True
    )
    time = (time_ms / 3_600_000 - 4) / 24
    order = np.argsort(card, kind="stable")
    first, gap = np.zeros(len(card), dtype=bool), np.zeros(len(card))
    first[order] = np.diff(card[order], prepend=-1) != 0
    gap[order] = np.diff(np.floor(time[order]), prepend=0)
    spaced = ~first & (gap > 0)
    kinds = {
        "first": first,
        "step": ~first & ~spaced,
        "pass": spaced & (grade > 1),
        "lapse": spaced & (grade == 1),
    }
    name = path.name.partition(".")[0]
    return Log(name, card.astype(int), time, grade.astype(int), duration_ms / 1000, kinds)


def fit_act_r(log: Log) -> ActR:
    """By the likelihood of spaced answers, with each card's ease integrated out."""
    cards = np.random.default_rng(0).permutation(np.unique(log.card))[:MOST_CARDS]
    rows = np.full((len(cards), MOST_TRACES), -1)
    for index, card in enumerate(cards):
        own = np.flatnonzero(log.card == card)[:MOST_TRACES]
        rows[index, : len(own)] = own
    times, passed = log.time[rows], log.kinds["pass"][rows] & (rows >= 0)
    lapsed = log.kinds["lapse"][rows] & (rows >= 0)
    eases, weights = np.polynomial.hermite_e.hermegauss(11)

    def loss(parameters: Floats) -> float:
        law, decays = ActR(*parameters), np.zeros(rows.shape)
        likelihood = np.zeros((len(cards), len(eases)))
        for trace in range(MOST_TRACES):
            has = np.flatnonzero(rows[:, trace] >= 0)
            activity = law.activity(times[has, :trace], decays[has, :trace], times[has, trace])
            decays[has, trace] = law.decay(activity)
            recall = law.recall(activity.clip(1e-12)[:, None], eases).clip(1e-9, 1 - 1e-9)
            likelihood[has] += passed[has, trace, None] * np.log(recall)
            likelihood[has] += lapsed[has, trace, None] * np.log1p(-recall)
        return -float(np.sum(logsumexp(likelihood, b=weights, axis=1)))

    best = minimize(loss, list(asdict(START).values()), bounds=BOUNDS, method="L-BFGS-B")
    return ActR(*best.x.round(4).tolist())


def profile(log: Log, seconds: dict[str, float]) -> Profile:
    def shares(kind: str, usual: list[float]) -> list[float]:
        counts = np.bincount(log.grade[log.kinds[kind]], minlength=5)[-len(usual) :]
        # A log with next to no same-day repeats borrows a usual mix.
        smoothed = counts + 50 * np.array(usual)
        return [round(float(share), 4) for share in smoothed / smoothed.sum()]

    fsrs = Fsrs.fitted(log.card, log.time.astype(np.int64), log.grade)
    return Profile(
        log=log.name,
        first_grades=shares("first", [0.3, 0.1, 0.5, 0.1]),
        pass_grades=shares("pass", [0.1, 0.8, 0.1]),
        step_grades=shares("step", [0.2, 0.05, 0.7, 0.05]),
        seconds=seconds,
        fsrs=[round(weight, 4) for weight in fsrs.weights],
        act_r=asdict(fit_act_r(log)),
    )


def main(paths: list[Path]) -> None:
    logs = [read(path) for path in paths]
    timed = [log for log in logs if np.isfinite(log.seconds).all()]
    # All get the median learner's speed, so that 30 minutes means the same for each.
    seconds = {
        kind: round(float(np.median([log.seconds[log.kinds[kind]].mean() for log in timed])), 1)
        for kind in logs[0].kinds
    }
    large = [
        log
        for log in logs
        if (log.kinds["pass"] | log.kinds["lapse"]).sum() >= FEWEST_SPACED_REVIEWS
    ]
    print("[\n" + ",\n".join(json.dumps(asdict(profile(log, seconds))) for log in large) + "\n]")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
