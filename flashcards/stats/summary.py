"""A learner's whole log, traced and partly summed, as arrays that can be stored.

Sums for a few large sets of cards are kept. The sum for any other set starts from the nearest of
them, and adds and takes away the cards that differ. So a summary stays exact when cards are moved,
tagged, suspended or deleted, and a card that is answered again can be left out of it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from flashcards.memory import RecallModel
from flashcards.memory.log import Bools, Floats, Ints
from flashcards.stats.itinerary import Itinerary
from flashcards.stats.scope import Members
from flashcards.stats.tallies import COLUMNS, Activity, seen_and_known
from flashcards.stats.traces import Traces

# Raise it when the arrays change: summaries in another layout are made again.
LAYOUT = 1
# Fewer cards than this are summed in a moment.
WORTH_KEEPING = 4000
MOST_KEPT = 24


@dataclass(frozen=True, kw_only=True)
class Summary:
    model: RecallModel
    itinerary_key: str
    traces: Traces
    # Notes in rising order, a tag of each, and the id of the newest such link.
    tagged_notes: Ints
    tags: Ints
    last_link: Ints
    # See `calibration.tabulate`.
    backtest: Floats
    # The rest have a row for each kept set of cards. The first set is empty.
    worked: Bools
    days: Ints
    activity: Floats
    studied: Bools
    instants_ms: Ints
    recall: Floats

    @cached_property
    def tag_sizes(self) -> dict[int, int]:
        tags, sizes = np.unique(self.tags, return_counts=True)
        return dict(zip(tags.tolist(), sizes.tolist(), strict=True))

    def activity_of(self, chosen: Bools) -> Activity:
        nearest, added, removed = _nearest(self.worked, chosen)
        kept = Activity(self.days, self.activity[nearest])
        gained = Activity.of(self.traces[added])
        return kept + gained + -Activity.of(self.traces[removed]) if nearest else gained

    def recall_of(self, chosen: Bools, instants_ms: Ints) -> Floats:
        """As `seen_and_known`."""
        nearest, added, removed = _nearest(self.studied, chosen)
        at_hand = np.isin(instants_ms, self.instants_ms)
        near_ms = instants_ms[at_hand]
        sums = np.zeros((len(instants_ms), 2))
        sums[at_hand] = (
            self.recall[nearest, np.searchsorted(self.instants_ms, near_ms)]
            + seen_and_known(self.model, self.traces[added], near_ms)
            - seen_and_known(self.model, self.traces[removed], near_ms)
        )
        if not at_hand.all():
            sums[~at_hand] = seen_and_known(self.model, self.traces[chosen], instants_ms[~at_hand])
        return sums

    def keeping(self, sets: Iterable[Members], instants_ms: Ints) -> Self:
        """With sums for those of these sets that are far from any already kept."""
        days = np.unique(self.traces.rows["day"]).astype(np.int64)
        kept = replace(
            self,
            days=days,
            activity=np.zeros((1, len(days), COLUMNS)),
            instants_ms=instants_ms,
            recall=np.zeros((1, len(instants_ms), 2)),
        )
        for worked, studied in (choose(self.traces, members) for members in sets):
            if _is_worth_keeping(kept.worked, worked):
                activity, table = kept.activity_of(worked), np.zeros((1, len(days), COLUMNS))
                np.add.at(table[0], np.searchsorted(days, activity.days), activity.table)
                tables = np.vstack([kept.activity, table])
                kept = replace(kept, worked=np.vstack([kept.worked, worked]), activity=tables)
            if _is_worth_keeping(kept.studied, studied):
                sums = np.vstack([kept.recall, [kept.recall_of(studied, instants_ms)]])
                kept = replace(kept, studied=np.vstack([kept.studied, studied]), recall=sums)
        return kept

    def dated(self, itinerary: Itinerary) -> Self:
        if itinerary.key == self.itinerary_key:
            return self
        return replace(self, traces=self.traces.dated(itinerary), worked=self.worked[:1])


def choose(traces: Traces, members: Members) -> tuple[Bools, Bools]:
    """Which of the traced cards count as worked on, and which as being studied."""
    everything = np.ones(len(traces.cards), np.bool_)
    worked = everything if members.worked is None else traces.among(members.worked)
    return worked, traces.among(members.studied) & traces.remembered


def _nearest(kept: Bools, chosen: Bools) -> tuple[int, Bools, Bools]:
    """The kept set that differs least, the cards that it lacks, and those that it has too many."""
    nearest = int(np.argmin([np.count_nonzero(cards != chosen) for cards in kept]))
    return nearest, chosen & ~kept[nearest], kept[nearest] & ~chosen


def _is_worth_keeping(kept: Bools, chosen: Bools) -> bool:
    _, added, removed = _nearest(kept, chosen)
    return len(kept) <= MOST_KEPT and int(np.count_nonzero(added | removed)) >= WORTH_KEEPING
