"""Running every simulated learner, and summing up."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any

from flashcards.leitner.simulation.experiments import DEFAULT_RETENTION, Result, evaluate
from flashcards.leitner.simulation.learners import KINDS, profiles

MEASURES: dict[str, Callable[[Result], float]] = {
    "time_saved": lambda r: r.year.time_saved(r.year.cairn),
    "mean_recall": lambda r: r.year.cairn.recall,
    "exam_forgotten_ratio": lambda r: r.exam.cairn / r.exam.fsrs[DEFAULT_RETENTION],
    "exam_forgotten_ratio_to_best": lambda r: r.exam.cairn / min(r.exam.fsrs.values()),
    "days_on_budget": lambda r: r.days_on_budget,
    "load_forecast_error": lambda r: abs(r.year.load_forecast_error),
    "recall_forecast_error": lambda r: abs(r.year.recall_forecast_error),
    "exam_forecast_error": lambda r: abs((1 - r.exam.expected) / (1 - r.exam.cairn) - 1),
}
LEGEND = """
All learners are simulated. Each figure is a mean over learners.
time_saved: over a year, against FSRS-6 at the same mean recall.
exam_forgotten_ratio: against FSRS-6 at 90%, and at its best retention for each learner.
days_on_budget: days within 15% of the budget while new cards remain.
"""


def evaluate_all(learners: int, seed: int, scale: float, jobs: int) -> Iterator[Result]:
    chosen = profiles()[:learners]
    kinds = [kind for kind in KINDS for _ in chosen]
    seeds = range(seed * 100, seed * 100 + len(kinds))
    run = partial(evaluate, scale=scale)
    if jobs == 1:
        yield from map(run, kinds, chosen * len(KINDS), seeds, strict=True)
        return
    with ProcessPoolExecutor(min(jobs, len(kinds))) as pool:
        yield from pool.map(run, kinds, chosen * len(KINDS), seeds)


def summarise(results: Sequence[Result]) -> dict[str, Any]:
    by_kind = {
        name: {kind: fmean(measure(r) for r in results if r.kind == kind) for kind in KINDS}
        for name, measure in MEASURES.items()
    }
    return {
        **{name: fmean(values.values()) for name, values in by_kind.items()},
        "time_saved": by_kind["time_saved"],
        "by_kind": by_kind,
        "learners": [asdict(result) for result in results],
    }


def table(results: Sequence[Result], summary: dict[str, Any]) -> str:
    def row(label: str, cells: Sequence[str]) -> str:
        return f"{label:30}" + "".join(f"{cell:>10}" for cell in cells)

    lines = [row("", [*KINDS, "mean"])]
    for name, values in summary["by_kind"].items():
        lines.append(row(name, [f"{v:.3f}" for v in (*values.values(), fmean(values.values()))]))
    for kind in KINDS:
        own = [result for result in results if result.kind == kind]
        lines += ["", row(f"{kind} learners", ["hours", "recall", "exam lost"])]
        schedulers = {
            "Cairn": [(r.year.cairn, r.exam.cairn) for r in own],
            "FSRS-6 at 90%": [
                (r.year.fsrs[DEFAULT_RETENTION], r.exam.fsrs[DEFAULT_RETENTION]) for r in own
            ],
            "SM-2": [(r.year.sm2, r.exam.sm2) for r in own],
            "Leitner ladder": [(r.year.ladder, r.exam.ladder) for r in own],
        }
        for name, runs in schedulers.items():
            hours, recall = fmean(y.hours for y, _ in runs), fmean(y.recall for y, _ in runs)
            lost = fmean(forgotten for _, forgotten in runs)
            lines.append(row(name, [f"{hours:.1f}", f"{recall:.1%}", f"{lost:.1%}"]))
    return "\n".join(lines) + "\n" + LEGEND
