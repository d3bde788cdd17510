"""The paper's experiments: own, cross-user and unified models, on a held-out fifth."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
from scipy.stats import rankdata

from landmarks.memorability.asking import Candidate, most_informative
from landmarks.memorability.features import PROPERTIES, Cases
from landmarks.memorability.fit_seed import unified_network
from landmarks.memorability.network import Floats, Labels, seed_network
from landmarks.memorability.personal import Model, personalise
from landmarks.memorability.synthetic import Person

HELD_OUT = 0.2
THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
SWIPES = (0, 5, 20)
SUMMED = ("own", "cross-user", "unified", "seed", "personal", "majority", "rule")
_LONG = PROPERTIES["duration"].index("day")


def split(person: Person, seed: int) -> tuple[Person, Person]:
    """A series stays on one side, or a model would be tested on events that it has all but seen."""
    groups = sorted(set(person.groups))
    held = set(Random(seed).sample(groups, max(1, round(len(groups) * HELD_OUT))))
    tested = np.array([group in held for group in person.groups])
    return _part(person, ~tested), _part(person, tested)


def evaluate(people: Sequence[Person], tested: int, seed: int = 0) -> dict[str, Any]:
    """The first `tested` of `people` are predicted; all of them lend models."""
    trains, tests = zip(*(split(person, seed) for person in people), strict=True)
    # These are learned from states alone. Only a person's own models see their titles.
    lent = [Model(unified_network([train])) for train in trains]
    unified = Model(unified_network(trains))
    table = []
    pooled: dict[str, list[tuple[Floats, Labels]]] = {name: [] for name in SUMMED}
    for index, (train, test) in enumerate(zip(trains[:tested], tests, strict=False)):
        guesses = [model.probabilities(test.cases) for model in lent]
        pooled["cross-user"] += [(g, test.labels) for n, g in enumerate(guesses) if n != index]
        own = personalise(lent[index].network, train.cases, train.labels)
        personal = personalise(seed_network(), train.cases, train.labels)
        guesses[index] = own.probabilities(test.cases)
        others = {
            "unified": unified.probabilities(test.cases),
            "seed": Model(seed_network()).probabilities(test.cases),
            "personal": personal.probabilities(test.cases),
            "majority": np.full(len(test.labels), float(train.labels.mean() > 0.5)),
            "rule": simple_rule(test.cases),
        }
        for name, guess in {"own": guesses[index], **others}.items():
            pooled[name].append((guess, test.labels))
        table.append(
            {
                "name": test.name,
                "events": len(test.labels),
                "landmarks": int(test.labels.sum()),
                "by_model_of": [_accuracy(guess, test.labels) for guess in guesses],
                **{name: _accuracy(guess, test.labels) for name, guess in others.items()},
            }
        )
    return {
        "people": [person.name for person in people],
        "table": table,
        "overall": {name: _figures(pairs) for name, pairs in pooled.items()},
        "swipes": _learning_curve(trains[:tested], tests[:tested]),
    }


def simple_rule(cases: Cases) -> Floats:
    """Not recurring, and longer than four hours."""
    once = _column(cases, "recurrence") == PROPERTIES["recurrence"].index("once")
    return np.asarray(once & (_column(cases, "duration") >= _LONG), float)


def swiped(person: Person, count: int) -> list[Model]:
    """The model after each of `count` answers to the swipe's own questions, and before any."""
    models, asked = [Model(seed_network())], []
    subjects, repeats, lengths = (
        _column(person.cases, name) for name in ("subject", "recurrence", "duration")
    )
    kinds = list(zip(subjects.tolist(), repeats > 0, lengths > _LONG, strict=True))
    for _ in range(count):
        chances = models[-1].probabilities(person.cases).tolist()
        events = enumerate(zip(person.cases.titles, kinds, chances, strict=True))
        best = most_informative([Candidate(n, *event, 0, n in asked) for n, event in events])
        asked += [] if best is None else [best]
        rows = np.array(asked, np.intp)
        models.append(personalise(seed_network(), person.cases[rows], person.labels[rows]))
    return models


def _learning_curve(trains: Sequence[Person], tests: Sequence[Person]) -> dict[int, Any]:
    runs = list(zip([swiped(train, max(SWIPES)) for train in trains], tests, strict=True))
    return {
        count: _figures([(run[count].probabilities(test.cases), test.labels) for run, test in runs])
        for count in SWIPES
    }


def _figures(pairs: list[tuple[Floats, Labels]]) -> dict[str, Any]:
    chances, labels = (np.concatenate(side) for side in zip(*pairs, strict=True))
    yes, no = int(labels.sum()), int((~labels).sum())
    wins = rankdata(chances)[labels].sum() - yes * (yes + 1) / 2
    curve = [
        {
            "threshold": threshold,
            "false_positives": _share((chances[~labels] >= threshold).sum(), no),
            "false_negatives": _share((chances[labels] < threshold).sum(), yes),
        }
        for threshold in THRESHOLDS
    ]
    return {
        "accuracy": _accuracy(chances, labels),
        "auc": _share(wins, yes * no),
        "brier": float(((chances - labels) ** 2).mean()),
        "curve": curve,
    }


def _share(part: Any, whole: int) -> float | None:
    return float(part / whole) if whole else None


def _accuracy(chances: Floats, labels: Labels) -> float:
    return float(((chances >= 0.5) == labels).mean())


def _column(cases: Cases, name: str) -> Any:
    return cases.states[:, list(PROPERTIES).index(name)]


def _part(person: Person, chosen: Labels) -> Person:
    rows = np.flatnonzero(chosen)
    groups = [person.groups[row] for row in rows]
    return replace(person, cases=person.cases[rows], labels=person.labels[rows], groups=groups)
