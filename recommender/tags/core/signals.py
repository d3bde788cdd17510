"""The candidates for a draft, and for each a row of evidence that the ranker weighs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.tags.core.activation import Activation, shares
from recommender.tags.core.history import History
from recommender.tags.core.inventing import SERIES_STEPS, key_phrases, next_in_series, usual_joiner
from recommender.tags.core.posts import Draft, Floats, Indices
from recommender.tags.core.text_signals import Signals, TextSignals, spelling_signals
from recommender.vectors import Vectors

# Starts the name of each signal that only holds for a note being written now.
RECENCY = "recency."

_PHRASES = 6
_MOST_SHARED = 30
_MOST_SERIES = 8
# How many candidates each signal puts forward.
_NOMINATIONS = {
    "words.regression": 20,
    "meaning.regression": 20,
    "words.votes": 8,
    "meaning.name": 8,
    "name.share": 15,
    "recency.bll": 15,
    "recency.previous": 20,
    "recency.previous_in_deck": 20,
    "recency.bll_ac": 15,
    "own.share": 10,
    "deck.share": 10,
    "popularity": 5,
    "chosen.given": 10,
    "item.given": 8,
}
# These also enter as their distance from the best candidate's.
_RELATIVE = (
    "words.regression",
    "words.nearest",
    "words.centroid",
    "meaning.regression",
    "meaning.nearest",
    "meaning.centroid",
    "meaning.name",
    "recency.bll",
    "item.share",
)


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    columns: list[str]
    table: Vectors

    def column(self, name: str) -> Vectors:
        return self.table[:, self.columns.index(name)]


def gather(activation: Activation, *, timeless: bool = False, also: Sequence[str] = ()) -> Evidence:
    """`timeless` is for a note not being written now. `also` names further candidates."""
    history, draft = activation.history, activation.draft
    text = TextSignals(activation)
    by_tag = text.by_tag() | _habits(activation) | _recency(activation)
    series = {} if timeless else _series(activation, by_tag)
    phrases = _phrases(history, draft)
    nominated = [
        history.names[tag]
        for signal, count in _NOMINATIONS.items()
        if not (timeless and signal.startswith(RECENCY))
        for tag in activation.best(by_tag[signal] * (activation.popularity > 0), count).tolist()
    ]
    shared = sorted(draft.shared, key=lambda name: -draft.shared[name])[:_MOST_SHARED]
    offered = [*nominated, *shared, *series, *phrases, *also]
    names = [name for name in dict.fromkeys(offered) if name not in draft.tags]
    tags = np.array([history.id_of(name) for name in names], np.intp)

    signals = {name: values[tags] for name, values in by_tag.items()}
    people = np.array([draft.shared.get(name, 0) for name in names], np.float64)
    steps = np.array([series.get(name, -1) for name in names])
    known = activation.popularity[tags] > 0
    signals |= spelling_signals(text.wording, names) | {
        "item.share": np.sqrt(people / max(sum(draft.shared.values()), 1)),
        "item.people": np.log1p(people),
        "phrase": np.array([phrases.get(name, 0.0) for name in names]),
        "new": ~known,
        **{f"recency.series_{step}": steps == step for step in range(SERIES_STEPS + 1)},
    }
    for name in _RELATIVE:
        signals[f"{name}_behind"] = signals[name] - signals[name].max(initial=0)
    setting = _setting(activation, text)
    table = np.empty((len(names), len(signals) + len(setting)), np.float32)
    table[:, : len(signals)] = np.array(list(signals.values())).T
    table[:, len(signals) :] = list(setting.values())
    columns = [*signals, *setting]
    if timeless:
        table[:, [name.startswith(RECENCY) for name in columns]] = 0
    return Evidence(names, columns, table)


def _in_deck(activation: Activation) -> Indices:
    own, deck = activation.own, activation.draft.deck
    return own.compress((activation.history.posts["deck"][own] == deck) & (deck >= 0))


def _chosen(activation: Activation) -> Floats:
    tags = [activation.history.id_of(name) for name in activation.draft.tags]
    return shares(activation.by_tag(np.array(tags, np.intp)))


def _habits(activation: Activation) -> Signals:
    jaccard, given = activation.association(_chosen(activation))
    deck = _in_deck(activation)
    in_deck = activation.among(deck)
    return {
        "popularity": np.log1p(activation.popularity),
        "popularity.share": np.sqrt(activation.popularity / (activation.live.sum() + 1)),
        "own.count": np.log1p(activation.mp_u),
        "own.share": np.sqrt(activation.mp_u / (len(activation.own) + 1)),
        "deck.share": np.sqrt(in_deck / (len(deck) + 1)),
        "deck.loyalty": in_deck / (activation.mp_u + 0.5),
        "chosen.jaccard": np.sqrt(jaccard),
        "chosen.given": np.sqrt(given),
        "chosen.never_with": (given == 0) * float(given.any()),
        "item.jaccard": np.sqrt(activation.item_association[0]),
        "item.given": np.sqrt(activation.item_association[1]),
    }


def _recency(activation: Activation) -> Signals:
    own, used = activation.own, activation.mp_u > 0
    last = activation.last_place.astype(np.intp)
    anyones = np.flatnonzero(activation.live)[-200:]
    previous, chosen = activation.among(own[-1:]), _chosen(activation)
    return {
        "recency.bll": np.sqrt(activation.bll),
        "recency.bll_steep": np.sqrt(shares(activation.base_level(1.5))),
        "recency.bll_ac": np.sqrt(activation.bll_ac),
        "recency.bll_ac_mp_r": np.sqrt(activation.bll_ac_mp_r),
        "recency.girp": np.sqrt(activation.girp),
        "recency.previous": previous,
        # Choosing tags that the previous note lacks says that the subject has changed.
        "recency.previous_left": previous * (chosen @ (1 - previous)),
        "recency.previous_in_deck": activation.among(_in_deck(activation)[-1:]),
        "recency.last_five": activation.among(own[-5:]) / 5,
        "recency.last_thirty": np.sqrt(activation.among(own[-30:]) / 30),
        "recency.posts_ago": used / np.sqrt(len(own) + 1 - last),
        "recency.time_ago": used * _freshness(np.append(0, activation.age_seconds)[last]),
        "recency.trend": np.sqrt(activation.among(anyones) / (len(anyones) + 1)),
    }


def _freshness(age_seconds: Floats) -> Floats:
    """1 for now, falling to 0 over some years."""
    return np.maximum(1 - np.log1p(age_seconds) / 19, 0)


def _series(activation: Activation, by_tag: Signals) -> dict[str, int]:
    """What follows the previous note's tags, and the deck's, by how many steps it skips."""
    history = activation.history
    steps: dict[str, int] = {}
    for signal in ("recency.previous_in_deck", "recency.previous"):
        following = [next_in_series(history.names[tag]) for tag in np.flatnonzero(by_tag[signal])]
        for names in list(filter(None, following))[-_MOST_SERIES:]:
            for step, name in enumerate(map(history.spelling, names)):
                steps[name] = min(step, steps.get(name, step))
    return steps


def _phrases(history: History, draft: Draft) -> dict[str, float]:
    joiner = usual_joiner(history.names[-200:])
    found = key_phrases(draft.text, history.word_rarity, _PHRASES)
    return {history.tag_for(joiner.join(p)): score for p, score in reversed(found.items())}


def _setting(activation: Activation, text: TextSignals) -> dict[str, float]:
    """The same for every candidate: which kinds of evidence are worth trusting here."""
    posts, own, draft = activation.history.posts, activation.own, activation.draft

    def lately(values: Floats, among: Indices = own[-30:]) -> float:
        return float(values[among].sum() / (len(among) + 1))

    return text.setting() | {
        "posts": min(np.log1p(activation.live.sum()), 9),
        "own.posts": min(np.log1p(len(own)), 8),
        "own.tags_per_post": np.log1p(min(len(activation.own_tag) / (len(own) + 1), 8)),
        "own.new": lately(posts["new"]),
        "anyones.new": lately(posts["new"], np.flatnonzero(activation.live)[-100:]),
        "deck.posts": min(np.log1p(len(_in_deck(activation))), 7),
        "item.tags": np.log1p(min(sum(draft.shared.values()), 100)),
        "chosen.count": np.log1p(min(len(draft.tags), 8)),
        "recency.present": 1.0,
        "recency.repeats": lately(posts["repeated"]),
        "recency.just_repeated": lately(posts["repeated"], own[-3:]),
        "recency.steps": np.sqrt(lately(posts["stepped"])),
        "recency.pause": float(_freshness(activation.age_seconds[-1:]).sum()),
        "recency.same_deck": float(
            draft.deck >= 0 and (posts["deck"][own[-1:]] == draft.deck).any()
        ),
    }
