import json
import os
import sys
from argparse import ArgumentParser
from importlib.util import find_spec
from typing import Any, TextIO

from django.core.management import CommandError

HELP = "Run the scheduler against simulated learners, beside FSRS-6, SM-2 and the Leitner ladder."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="write only JSON")
    parser.add_argument("--learners", type=int, default=10, help="of each kind, at most 10")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="below 1, shorter courses with fewer cards"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes to use")


def run(options: dict[str, Any], out: TextIO) -> None:
    if find_spec("fsrs_rs_python") is None:
        raise CommandError(
            "This evaluation compares Cairn with FSRS-6, which needs the development "
            "dependency fsrs-rs-python. Install it with `pip install fsrs-rs-python`."
        )
    if min(options["learners"], options["jobs"]) < 1 or options["seed"] < 0:
        raise CommandError("--learners and --jobs must be at least 1, and --seed at least 0.")
    if not 0.01 <= options["scale"] <= 10:
        raise CommandError("--scale must be between 0.01 and 10.")
    from flashcards.leitner.simulation import report

    results = []
    for result in report.evaluate_all(
        options["learners"], options["seed"], options["scale"], options["jobs"]
    ):
        results.append(result)
        print(f"Simulated {result.kind} {result.log}", file=sys.stderr)
    summary = report.summarise(results)
    out.write(json.dumps(summary) + "\n" if options["json"] else report.table(results, summary))
