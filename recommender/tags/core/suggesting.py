"""The best tags for a draft. Pages, the API and the evaluation all end here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.tags.core.activation import Activation
from recommender.tags.core.inventing import SERIES_STEPS
from recommender.tags.core.posts import Floats
from recommender.tags.core.ranker import Ranker, chance
from recommender.tags.core.signals import Evidence, gather
from recommender.tags.core.words import Wording
from recommender.text import fold

CHIPS = 5
_MOST_COMPLETIONS = 60
# These are changes in log odds. They are set by judgement: no public set records dismissals.
_DISMISSED_ANYWHERE = 0.7
_DISMISSED_FOR_THIS_TEXT = 6.0
_KIND_DISMISSED = 0.5
_FAVOURED = 1.5
_STARTS_AS_TYPED = 2.0
_DISMISSAL_HALF_LIFE_SECONDS = 90 * 86400


class Kind(StrEnum):
    KNOWN = "known"
    SERIES = "series"
    SHARED = "shared"
    PHRASE = "phrase"


@dataclass(frozen=True)
class Suggestion:
    name: str
    # Anything but KNOWN is a tag that none of the learner's other notes has.
    kind: Kind
    chance: float
    # Whether other notes in the same deck have it.
    in_deck: bool = False
    # A tag of the draft's that this one would take the place of.
    replaces: str | None = None


@dataclass(frozen=True)
class Dismissal:
    name: str
    kind: str
    text: str
    seconds: float


def suggest(
    activation: Activation,
    ranker: Ranker,
    count: int = CHIPS,
    *,
    typed: str = "",
    timeless: bool = False,
    dismissals: Sequence[Dismissal] = (),
    favoured: Collection[str] = (),
    without: Collection[str] = (),
) -> list[Suggestion]:
    """With `typed`, only tags that hold it. `favoured` are the deck's own and the shared tags."""
    wanted = fold(typed)
    favoured = [activation.history.spelling(name) for name in favoured]
    evidence = gather(
        activation, timeless=timeless, also=[*favoured, *_holding(activation, wanted)]
    )
    kinds = _kinds(evidence)
    log_odds = ranker.log_odds(evidence.table)
    log_odds += _FAVOURED * np.array([name in favoured for name in evidence.names])
    if dismissals:
        log_odds -= _dislike(activation, evidence.names, kinds, dismissals)
    if wanted:
        log_odds += _STARTS_AS_TYPED * np.array([_starts(name, wanted) for name in evidence.names])
    unwanted = {name.casefold() for name in without}
    chances, in_deck = chance(log_odds).tolist(), (evidence.column("deck.share") > 0).tolist()
    return [
        Suggestion(name, kinds[row], chances[row], in_deck[row])
        for row in np.argsort(-log_odds, kind="stable").tolist()
        if (name := evidence.names[row]).casefold() not in unwanted
        and (not wanted or wanted in fold(name))
    ][:count]


def _holding(activation: Activation, wanted: str) -> list[str]:
    """Of the tags that hold what was typed, those most ready in memory."""
    if not wanted:
        return []
    history = activation.history
    holds = np.array([wanted in name for name in history.folded_names])
    ready = activation.best(activation.bll * holds, _MOST_COMPLETIONS)
    return [history.names[tag] for tag in ready.tolist()]


def _starts(name: str, wanted: str) -> bool:
    return f"::{wanted}" in f"::{fold(name)}"


def _kinds(evidence: Evidence) -> list[Kind]:
    in_series = sum(evidence.column(f"recency.series_{step}") for step in range(SERIES_STEPS + 1))
    rules = [evidence.column("new") == 0, evidence.column("item.people") > 0, in_series > 0]
    kinds = np.select(rules, [Kind.KNOWN, Kind.SHARED, Kind.SERIES], Kind.PHRASE)
    return [Kind(kind) for kind in kinds.tolist()]


def _dislike(
    activation: Activation, names: list[str], kinds: list[Kind], dismissals: Sequence[Dismissal]
) -> Floats:
    """A dismissal counts most against its tag on a like text. Until the tag is used again, it
    counts a little on any text; and one of a new tag counts against that kind of new tag."""
    history, draft = activation.history, activation.draft
    rows = {name.casefold(): row for row, name in enumerate(names)}
    wording = Wording.of(draft.text)
    anywhere, here = np.zeros(len(names)), np.zeros(len(names))
    of_kind = dict.fromkeys(Kind, 0.0)
    ages = np.append(np.inf, activation.age_seconds)
    for dismissal in dismissals:
        age = max(draft.seconds - dismissal.seconds, 0)
        strength = 0.5 ** (age / _DISMISSAL_HALF_LIFE_SECONDS)
        if dismissal.kind in (Kind.SERIES, Kind.PHRASE):
            of_kind[Kind(dismissal.kind)] += strength
        if (row := rows.get(dismissal.name.casefold())) is None:
            continue
        last_used = ages[int(activation.last_place[history.id_of(names[row])])]
        anywhere[row] += strength * (age <= last_used)
        here[row] = max(here[row], strength * _overlap(wording, Wording.of(dismissal.text)))
    by_kind = np.array([of_kind[kind] for kind in kinds])
    dislike: Floats = (
        _DISMISSED_ANYWHERE * np.log2(1 + anywhere)
        + _DISMISSED_FOR_THIS_TEXT * here**2
        + _KIND_DISMISSED * np.log1p(by_kind)
    )
    return dislike


def _overlap(one: Wording, other: Wording) -> float:
    shared = len(set(one.terms.tolist()).intersection(other.terms.tolist()))
    return float(shared / max(len(one.terms) * len(other.terms), 1) ** 0.5)
