import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from django.core.management import CommandError

from flashcards.memory import Grade, ReviewLog, reddy
from flashcards.memory.evaluation import Predictions, auc, predict, scored_runs
from flashcards.memory.fitting import log_loss
from flashcards.memory.log import Floats, Ints
from flashcards.memory.log_file import UnreadableLog, read_log
from flashcards.memory.population import evidence, fit_prior
from flashcards.memory.prior import Prior, shipped_prior

HELP = "Predict each review of some logs from the reviews before it, beside Reddy's models."

CAIRN = ("Cairn, scheduled", "Cairn, instant")
# By model: log loss and AUC.
type Scores = dict[str, tuple[float, float]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "logs",
        nargs="+",
        type=Path,
        metavar="LOG",
        help="one learner's CSV, plain or gzipped, with card_id, review_time and review_rating",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for predictions")
    parser.add_argument(
        "--leave-one-out",
        action="store_true",
        help="start each learner from a prior fitted on the other logs, not the shipped one",
    )


def run(options: dict[str, Any], out: TextIO) -> None:
    paths: list[Path] = options["logs"]
    if options["leave_one_out"] and len(paths) < 2:
        raise CommandError("--leave-one-out needs at least two logs.")
    targets = _targets(paths, options["out"])
    try:
        files = [read_log(path) for path in paths]
        options["out"].mkdir(parents=True, exist_ok=True)
        priors = _priors([log for log, _ in files], options["leave_one_out"])
        scores = {}
        for target, (log, order), prior in zip(targets, files, priors, strict=True):
            print(f"Predicting {target.stem}: {len(log):,} reviews", file=sys.stderr)
            predictions = predict(log, prior)
            _write(target, predictions, order)
            if score := _score(log, predictions):
                scores[target.stem] = score
    except UnreadableLog as error:
        raise CommandError(str(error)) from error
    except OSError as error:
        raise CommandError(f"Cannot write {error.filename}: {error.strerror}.") from error
    out.write(_tables(scores) if scores else "No log has enough spaced reviews to score.\n")


def _targets(paths: list[Path], folder: Path) -> list[Path]:
    targets = [folder / path.name.removesuffix(".gz") for path in paths]
    if len(set(targets)) < len(targets):
        raise CommandError("Two logs have the same name, so their predictions would too.")
    if {target.resolve() for target in targets} & {path.resolve() for path in paths}:
        raise CommandError("The predictions would overwrite a log. Choose another --out.")
    return targets


def _priors(logs: list[ReviewLog], leave_one_out: bool) -> list[Prior]:
    if not leave_one_out:
        return [shipped_prior()] * len(logs)
    learners = [evidence(log) for log in logs]
    return [fit_prior(learners[:index] + learners[index + 1 :]) for index in range(len(logs))]


def _write(target: Path, predictions: Predictions, order: Ints) -> None:
    rows = np.column_stack([predictions.scheduled, predictions.instant])[np.argsort(order)]
    lines = "".join(f"{scheduled:.6f},{instant:.6f}\n" for scheduled, instant in rows.tolist())
    target.write_text("scheduled,instant\n" + lines.replace("nan", ""), encoding="utf-8")


def _score(log: ReviewLog, predictions: Predictions) -> Scores:
    runs = scored_runs(log)[1:]
    rows = np.concatenate(runs)
    if not len(rows):
        return {}
    passed = np.where(log.grade[rows] > Grade.AGAIN, 1.0, 0.0)
    recalls: dict[str, Floats] = {
        **{f"{n:2} {reddy.MODELS[n]}": recall for n, recall in reddy.predict(log).items()},
        CAIRN[0]: predictions.scheduled[rows],
        CAIRN[1]: predictions.instant[rows],
    }
    return {name: (log_loss(passed, each), auc(passed, each)) for name, each in recalls.items()}


def _tables(scores: dict[str, Scores]) -> str:
    width = max(26, *map(len, scores))
    lines = [f"{'Log loss':{width}} {'scheduled':>9} {'instant':>9}"]
    for name, score in scores.items():
        lines.append(f"{name:{width}} {score[CAIRN[0]][0]:9.4f} {score[CAIRN[1]][0]:9.4f}")
    lines += ["", f"{'Mean over learners':{width}} {'log loss':>9} {'AUC':>9}"]
    for model in next(iter(scores.values())):
        losses, areas = np.array([score[model] for score in scores.values()]).T
        areas = areas[~np.isnan(areas)]
        area = f"{areas.mean():.3f}" if len(areas) else "-"
        lines.append(f"{model:{width}} {losses.mean():9.4f} {area:>9}")
    lines += ["", "Numbered as in Reddy et al. θi: a card's own difficulty, d: the delay,"]
    return "\n".join([*lines, "n: the card's reviews so far, q: its Leitner box.\n"])
