"""Which notes of a very large collection to learn from, so that a suggestion's cost is bounded."""

import numpy as np

from recommender.tags.core.posts import Floats, Indices

MOST_REMEMBERED = 12_000
_NEWEST_SHARE = 1 / 3
_PER_TAG = 3


def worth_remembering(
    notes: Floats, link_notes: Floats, link_tags: Floats, most: int = MOST_REMEMBERED
) -> Indices:
    """Places in `notes`, which runs from oldest to newest.

    Each tag keeps its newest note, however many that makes. Then come the newest of all, a few
    more of each tag, and the rest at random, which keeps common tags common.
    """
    if len(notes) <= most:
        return np.arange(len(notes))
    among = np.isin(link_notes, notes)
    by_id = np.argsort(notes)
    places = by_id[np.searchsorted(notes[by_id], link_notes[among])]
    order = np.lexsort((-places, link_tags[among]))
    places, tags = places[order], link_tags[among][order]
    newer_with_tag = np.arange(len(tags)) - np.searchsorted(tags, tags)

    turn = _PER_TAG + np.random.default_rng(0).random(len(notes))
    np.minimum.at(turn, places, np.where(newer_with_tag < _PER_TAG, newer_with_tag, np.inf))
    turn[-int(most * _NEWEST_SHARE) :] = 0
    return np.sort(np.argsort(turn, kind="stable")[: max(most, int((turn == 0).sum()))])
