"""Makes seed.json: `python -m landmarks.memorability.fit_seed`."""

from collections.abc import Sequence

import numpy as np

from landmarks.memorability.network import SEED_FILE, Network, learn_network
from landmarks.memorability.synthetic import Person, synthetic_people

PEOPLE = 280


def unified_network(people: Sequence[Person]) -> Network:
    """It is given states alone, so no title of anyone's can reach it."""
    states = np.concatenate([person.cases.states for person in people])
    return learn_network(states, np.concatenate([person.labels for person in people]))


if __name__ == "__main__":
    network = unified_network(synthetic_people("seed", PEOPLE))
    SEED_FILE.write_text(network.as_json())
    for node in network.nodes:
        print(node.name, "<-", ", ".join(["landmark", *node.parents]))
