"""Kowald's methods: how ready each tag is in its user's memory. Each is an array by tag."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.tags.core.history import NO_TAG, History
from recommender.tags.core.posts import Draft, Floats, Indices

DECAY = 0.5
OWN_SHARE = 0.5


def shares(values: Floats) -> Floats:
    return values / max(float(values.sum()), 1e-300)


class Activation:
    def __init__(self, history: History, draft: Draft) -> None:
        self.history, self.draft = history, draft
        posts = history.posts
        self.use_post, self.use_tag = history.uses["post"], history.uses["tag"]
        self.live = posts["live"]
        if draft.key >= 0 and (itself := posts["key"] == draft.key).any():
            self.live = self.live & ~itself
            self.use_tag = np.where(itself[self.use_post], NO_TAG, self.use_tag)
        own = np.flatnonzero(self.live & (posts["user"] == draft.user))
        # The user's posts, oldest first; and of each use in them, its place there and its tag.
        self.own: Indices = own[np.argsort(posts["seconds"][own], kind="stable")]
        self.own_place, uses = history.uses_in(self.own)
        self.own_tag = self.use_tag[uses]
        self.age_seconds = np.maximum(draft.seconds - posts["seconds"][self.own], 0)

    def by_tag(self, tags: Indices, weights: NDArray[Any] | None = None) -> Floats:
        totals = np.bincount(tags, weights, len(self.history.names)).astype(np.float64)
        totals[NO_TAG] = 0
        return totals

    def most_by_tag(self, tags: Indices, values: NDArray[Any]) -> Floats:
        most = np.zeros(len(self.history.names), values.dtype)
        np.maximum.at(most, tags, values)
        most[NO_TAG] = 0
        return most.astype(np.float64)

    def among(self, posts: Indices, weights: NDArray[Any] | None = None) -> Floats:
        """The total weight of those of `posts` that have each tag."""
        places, uses = self.history.uses_in(posts)
        return self.by_tag(self.use_tag[uses], None if weights is None else weights[places])

    @cached_property
    def popularity(self) -> Floats:
        return self.by_tag(self.use_tag)

    @cached_property
    def mp_u(self) -> Floats:
        """How often the user has used each tag."""
        return self.by_tag(self.own_tag)

    @cached_property
    def mp_r(self) -> Floats:
        """Each tag's share of those that other people gave to the item."""
        tags = [self.history.id_of(name) for name in self.draft.shared]
        people = np.array(list(self.draft.shared.values()), np.float64)
        return self.by_tag(np.array(tags, np.intp), shares(people))

    @cached_property
    def last_place(self) -> Floats:
        """Counting the user's posts from 1, the last with each tag; 0 for none."""
        return self.most_by_tag(self.own_tag, self.own_place + 1)

    @cached_property
    def girp(self) -> Floats:
        """Frequency, times a decay set by how many posts ago the first and last uses were."""
        count = len(self.own)
        since_first = np.log(
            np.maximum(self.most_by_tag(self.own_tag, count + 1 - self.own_place), 2)
        )
        since_last = np.log(count + 2 - self.last_place)
        return shares(self.mp_u * since_first * since_last**-since_first)

    def base_level(self, decay: float) -> Floats:
        return self.by_tag(self.own_tag, ((self.age_seconds + 1) ** -decay)[self.own_place])

    @cached_property
    def bll(self) -> Floats:
        return shares(self.base_level(DECAY))

    def association(self, cues: Floats) -> tuple[Floats, Floats]:
        """Summed over weighted cues: Jaccard(cue, tag), and the chance of the tag given the cue."""
        jaccard, given = np.zeros_like(cues), np.zeros_like(cues)
        uses = np.flatnonzero((cues > 0)[self.use_tag])
        if not len(uses):
            return jaccard, given
        places, beside = self.history.uses_in(self.use_post[uses])
        pairs = self.use_tag[uses][places] * len(cues) + self.use_tag[beside]
        pairs, together = np.unique(pairs, return_counts=True)
        cue, tag = np.divmod(pairs, len(cues))
        either = self.popularity[cue] + self.popularity[tag] - together
        return (
            self.by_tag(tag, cues[cue] * together / either),
            self.by_tag(tag, cues[cue] * together / (self.popularity[cue] + 1)),
        )

    @cached_property
    def item_association(self) -> tuple[Floats, Floats]:
        return self.association(self.mp_r)

    @cached_property
    def bll_ac(self) -> Floats:
        return shares(self.bll + self.item_association[0] * (self.mp_u > 0))

    @cached_property
    def bll_ac_mp_r(self) -> Floats:
        return OWN_SHARE * self.bll_ac + (1 - OWN_SHARE) * self.mp_r

    def best(self, scores: Floats, count: int) -> Indices:
        """Only tags that score above 0. Ties go to the more popular."""
        tags = np.flatnonzero(scores > 0)
        if len(tags) > count:
            tags = tags[scores[tags] >= np.partition(scores[tags], -count)[-count]]
        return tags[np.lexsort((-self.popularity[tags], -scores[tags]))[:count]]

    def published_methods(self) -> dict[str, Floats]:
        return {
            "MP_u": self.mp_u,
            "GIRP": self.girp,
            "BLL": self.bll,
            "BLL_AC": self.bll_ac,
            "BLL_AC+MP_r": self.bll_ac_mp_r,
        }
