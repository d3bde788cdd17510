"""How much harder than usual other people find an item of which each has a copy."""

import numpy as np

from flashcards.memory.log import Floats, Ints

# With fewer, what is pooled could be traced to a person.
FEWEST_CONTRIBUTORS = 5
# Later answers mostly show how well the scheduler has adapted.
ANSWERS_COUNTED = 6
# Indexed by grade.
TROUBLE = np.array([0, 1.0, 0.5, 0.0, -0.25])
# Ordinary answers, cards and people added to each mean, so that a little evidence says little.
PRIOR_ANSWERS, PRIOR_CARDS, PRIOR_PEOPLE = 1, 5, 2
# Coarse steps, so that one more person's answer seldom shows.
STEP = 0.05
LOWEST, HIGHEST = -0.3, 0.3


def pooled_difficulty(person: Ints, item: Ints, answered: Ints, grade: Ints) -> Floats:
    """For each card, what everyone but its owner adds to its difficulty.

    `person` and `item` number each card's owner and original from 0, and a person has at most one
    card of an item. `answered` and `grade` give the card and grade of each answer, in time order.
    """
    cards = len(person)
    if not len(answered):
        return np.zeros(cards)
    order = np.argsort(answered, kind="stable")
    card = answered[order]
    turn = np.arange(len(card)) - np.searchsorted(card, card)
    early = turn < ANSWERS_COUNTED
    card, turn, trouble = card[early], turn[early], TROUBLE[grade[order][early]]

    # Against what that person usually answers at that turn, since people grade differently.
    surprise = trouble - _mean_by(turn, trouble, 0)[turn]
    habit = person[card] * ANSWERS_COUNTED + turn
    surprise -= _mean_by(habit, surprise, PRIOR_CARDS)[habit]
    own = _mean_by(card, surprise, PRIOR_ANSWERS, cards)
    contributes = np.bincount(card, minlength=cards) > 0

    others = np.bincount(item, contributes)[item] - contributes
    mean = (np.bincount(item, own)[item] - own) / (others + PRIOR_PEOPLE)
    rounded = np.round(STEP * np.round(mean.clip(LOWEST, HIGHEST) / STEP), 2)
    return np.where(others >= FEWEST_CONTRIBUTORS, rounded, 0.0)


def _mean_by(keys: Ints, values: Floats, zeros_added: int, size: int = 0) -> Floats:
    counts = np.bincount(keys, minlength=size) + zeros_added
    return np.asarray(np.bincount(keys, values, size) / np.maximum(counts, 1))
