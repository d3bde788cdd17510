"""A Bayesian network over the properties of events and whether they are landmarks.

Being a landmark is the root, and a parent of every property. Structure search decides how the
properties depend on one another, so that evidence which they share counts once. Every property is
observed, so the posterior is a product of table entries.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from landmarks.memorability.features import PROPERTIES, States

type Floats = NDArray[np.float64]
type Labels = NDArray[np.bool_]

SEED_FILE = Path(__file__).with_name("seed.json")
LANDMARK = "landmark"
_NAMES = list(PROPERTIES)
_MOST_PARENTS = 3
# How many cases it takes for a cell of a table to outweigh the simpler table behind it.
_SMOOTHING = 3.0


@dataclass(frozen=True)
class Node:
    """A property, which depends on being a landmark and on its other `parents`."""

    name: str
    parents: list[str]
    log_ratios: Floats
    """log P(state | parents, landmark) / P(state | parents, not one), by parents and then state."""


@dataclass(frozen=True)
class Network:
    prior_log_odds: float
    nodes: list[Node]

    def evidence(self, states: States) -> Floats:
        """What each property of each event adds to its log odds."""
        added = np.zeros(states.shape)
        for node in self.nodes:
            family = [_NAMES.index(name) for name in (*node.parents, node.name)]
            added[:, family[-1]] = node.log_ratios[tuple(states[:, family].T)]
        return added

    def log_odds(self, states: States) -> Floats:
        total: Floats = self.prior_log_odds + self.evidence(states).sum(axis=1)
        return total

    def as_json(self) -> str:
        nodes = [
            {"name": n.name, "parents": n.parents, "log_ratios": n.log_ratios.round(2).tolist()}
            for n in self.nodes
        ]
        stored = {"states": PROPERTIES, "prior": round(self.prior_log_odds, 3), "nodes": nodes}
        return json.dumps(stored, separators=(",", ":")) + "\n"


def probability(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance


@cache
def seed_network() -> Network:
    stored = json.loads(SEED_FILE.read_text())
    nodes = [Node(n["name"], n["parents"], np.array(n["log_ratios"])) for n in stored["nodes"]]
    return Network(stored["prior"], nodes)


def learn_network(states: States, labels: Labels) -> Network:
    nodes = [
        Node(name, parents, _log_ratios(states, labels, name, parents))
        for name, parents in _search_structure(states, labels).items()
    ]
    return Network(float(np.log((labels.sum() + 1) / ((~labels).sum() + 1))), nodes)


def _search_structure(states: States, labels: Labels) -> dict[str, list[str]]:
    """Each property's parents besides the root, by greedy search on the BDeu score."""
    import pyagrum

    domains = pyagrum.BayesNet()
    for name, count in [*((name, len(s)) for name, s in PROPERTIES.items()), (LANDMARK, 2)]:
        domains.add(name, count)
    with TemporaryDirectory() as folder:
        path = Path(folder, "cases.csv")
        header = ",".join([*_NAMES, LANDMARK])
        np.savetxt(path, np.column_stack([states, labels]), "%d", ",", header=header, comments="")
        learner = pyagrum.BNLearner(str(path), domains)
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    learner.setMaxIndegree(_MOST_PARENTS)
    learner.addNoParentNode(LANDMARK)
    for name in _NAMES:
        # Left to itself, the search spends each property's parents on its fellow properties.
        learner.addMandatoryArc(LANDMARK, name)
    graph = learner.learnDAG()
    parents = {
        name: {learner.nameFromId(node) for node in graph.parents(learner.idFromName(name))}
        for name in _NAMES
    }
    return {name: sorted(found - {LANDMARK}) for name, found in parents.items()}


def _log_ratios(states: States, labels: Labels, name: str, parents: list[str]) -> Floats:
    family = [*parents, name]
    counts = np.zeros([2, *(len(PROPERTIES[member]) for member in family)])
    np.add.at(counts, (labels.astype(int), *states[:, list(map(_NAMES.index, family))].T), 1)
    # A cell with few cases falls back on a muted form of what its state says alone, and a state
    # never seen says nothing. So no rare combination looks certain.
    alone = _lift(counts.sum(axis=tuple(range(1, len(family))), keepdims=True), 1.0)
    table = _shares(_pooled(counts) * _lift(counts, np.sqrt(alone)))
    ratios: Floats = np.log(table[1] / table[0])
    return ratios


def _pooled(counts: Floats) -> Floats:
    """P(state | parents), whatever the label."""
    return _shares(counts.sum(axis=0, keepdims=True) + 0.1)


def _lift(counts: Floats, usual: Floats | float) -> Floats:
    """Each count against what it would be if the label made no difference, drawn to `usual`."""
    expected = counts.sum(axis=-1, keepdims=True) * _pooled(counts)
    lift: Floats = (counts + _SMOOTHING * usual) / (expected + _SMOOTHING)
    return lift


def _shares(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return shares
