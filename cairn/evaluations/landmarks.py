import json
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TextIO

from django.core.management import CommandError

if TYPE_CHECKING:
    from landmarks.memorability.synthetic import Person

HELP = "Test the landmark model as Horvitz et al. did, on synthetic people or on learners' labels."
FEWEST_EVENTS = 10
_BESIDE = ("unified", "seed", "personal", "majority", "rule")
_KEY = """\
own         the diagonal: a network learned from that person's labels, with their titles
cross-user  the rest: another person's network, without titles
unified     one network learned from everyone in the table, without titles
seed        the network that Cairn ships, learned from other synthetic people
personal    the seed retrained on that person's labels: what Cairn serves
majority    that person's commoner answer
rule        not recurring, and longer than four hours"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--user", action="append", metavar="NAME", help="test on this learner's labels; repeatable")
    add("--people", type=int, default=7, help="how many synthetic people, from 2 to 50")
    add("--seed", type=int, default=0)
    add("--bare", action="store_true", help="synthetic calendars with no people and no places")
    add("--foreign", action="store_true", help="bare, and in a language that Cairn cannot read")
    add("--json", action="store_true", help="write only JSON")


def run(options: dict[str, Any], out: TextIO) -> None:
    from landmarks.memorability.evaluation import evaluate
    from landmarks.memorability.synthetic import Habits, synthetic_people

    if not 2 <= options["people"] <= 50:
        raise CommandError("--people must be from 2 to 50.")
    real = [_learner(name) for name in options["user"] or ()]
    bare = options["bare"] or options["foreign"]
    habits = Habits(False, False, "foreign" if options["foreign"] else "plain") if bare else None
    synthetic = synthetic_people(f"evaluation {options['seed']}", options["people"], habits)
    people = [*real, *(replace(p, name=f"S{n}") for n, p in enumerate(synthetic, 1))]
    data = "synthetic, model-labelled calendars"
    if real:
        data = f"the learners' own labels; the S people and the seed come from {data}"
    result = {"data": data, **evaluate(people, len(real or people), options["seed"])}
    out.write((json.dumps(result) if options["json"] else "\n".join(_lines(result))) + "\n")


def _learner(name: str) -> Person:
    from cairn.accounts.backends import user_named
    from landmarks.calendars.scoring import library_of
    from landmarks.memorability.synthetic import Person

    user = user_named(name)
    if user is None:
        raise CommandError(f"There is no learner called {name!r}.")
    cases, labels, series = library_of(user.learner).labelled()
    if len(set(series)) < FEWEST_EVENTS:
        raise CommandError(
            f"{name} has labelled {len(set(series))} different events, "
            f"and this needs at least {FEWEST_EVENTS}."
        )
    return Person(name, cases, labels, series)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield f"Data: {result['data']}.\n"
    yield "Accuracy on each person's held-out fifth (rows), by model (columns)"
    yield _row("", ["events", "landmarks", *result["people"], *_BESIDE])
    for row in result["table"]:
        accuracies = [*row["by_model_of"], *(row[name] for name in _BESIDE)]
        yield _row(row["name"], [row["events"], row["landmarks"], *accuracies])
    yield f"\n{_KEY}\n"

    overall = result["overall"]
    swipes = {f"{count} swipes": figures for count, figures in result["swipes"].items()}
    yield _row("Overall", ["accuracy", "AUC", "Brier"])
    for name, figures in (overall | swipes).items():
        yield _row(name, [figures["accuracy"], figures["auc"], figures["brier"]])

    yield "\nFalse positives / false negatives, as shares, at each threshold"
    yield _row("", list(overall), 13)
    for points in zip(*(figures["curve"] for figures in overall.values()), strict=True):
        pairs = [f"{_cell(p['false_positives'])}/{_cell(p['false_negatives'])}" for p in points]
        yield _row(str(points[0]["threshold"]), pairs, 13)


def _row(name: str, cells: list[Any], width: int = 10) -> str:
    return f"{name[:11]:<11}" + "".join(f"{_cell(cell)[: width - 1]:>{width}}" for cell in cells)


def _cell(value: Any) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
