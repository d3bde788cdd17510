"""Fit the shipped weights, on the first 80% of each set only.

python -m recommender.tags.core.fit_weights SET.jsonl.gz...
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from platformdirs import user_cache_path

from recommender.embedding import load_embedder
from recommender.tags.core.data_sets import embedded, read_posts, training_count
from recommender.tags.core.history import History
from recommender.tags.core.learning import Embed, Lessons, replay
from recommender.tags.core.posts import Draft
from recommender.tags.core.ranker import SHIPPED, Ranker, fit

# How many posts give lessons: of a set as it is, and of each rearrangement of it.
_AS_IT_IS, _REARRANGED = 1200, 500
_MOST_REARRANGED = 2000
_BUSIEST_USERS = 10


def lessons_of(posts: Sequence[Draft], embed: Embed) -> Lessons:
    posts, embed = embedded(posts[: training_count(posts)], embed)
    lessons, random = Lessons(), np.random.default_rng(0)
    for run, most in [(posts, _AS_IT_IS), *_rearrangements(posts, random)]:
        history = History()
        for index in replay(history, run, embed):
            if run[index].tags and random.random() < most / len(run):
                lessons.learn_from(history, run[index], random)
    return lessons


def _rearrangements(posts: list[Draft], random: Generator) -> Iterator[tuple[list[Draft], int]]:
    """The same posts as one learner might have written them, in ways that no public set shows."""
    users = Counter(post.user for post in posts)
    if len(users) == 1:
        yield _as_one_learner(_taking_turns(posts, random), random), _REARRANGED
    elif any(post.shared for post in posts):
        # Alone, but for the tags that others share; and with a deck for each person's vocabulary.
        busiest = [user for user, _count in users.most_common(_BUSIEST_USERS)]
        for user in busiest:
            yield [post for post in posts if post.user == user][:300], _REARRANGED // len(busiest)
        in_decks = [replace(post, deck=post.user) for post in posts if post.user in busiest]
        yield _as_one_learner(_taking_turns(in_decks, random), random), _REARRANGED
    else:
        # One deck, in which the subject changes with every note.
        in_one = [replace(post, deck=0) for post in posts[:_MOST_REARRANGED]]
        yield _as_one_learner(in_one, random), _REARRANGED


def _taking_turns(posts: list[Draft], random: Generator) -> list[Draft]:
    """Each deck's posts keep their order, but every few the learner moves to another deck."""
    decks = defaultdict(list)
    for post in reversed(posts):
        decks[post.deck].append(post)
    mixed: list[Draft] = []
    while (left := [deck for deck in decks.values() if deck]) and len(mixed) < _MOST_REARRANGED:
        deck = left[random.integers(len(left))]
        mixed += [deck.pop() for _ in range(min(len(deck), random.geometric(0.4)))]
    return mixed


def _as_one_learner(posts: list[Draft], random: Generator) -> list[Draft]:
    times = np.cumsum(random.lognormal(5, 2.5, len(posts)))
    return [
        replace(post, user=0, seconds=time, shared={})
        for post, time in zip(posts, times.tolist(), strict=True)
    ]


def fit_shipped(sets: Sequence[Lessons]) -> Ranker:
    table = np.concatenate([table for lessons in sets for table in lessons.tables])
    given = np.concatenate([given for lessons in sets for given in lessons.given])
    start = Ranker.untrained(sets[0].columns, table)
    return fit(start, table, given, np.ones_like(given), passes=5, rate=0.004, pull=1e-4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2")
    parser.add_argument(
        "--without-each", type=Path, metavar="DIR", help="also fit without each set, for evaluating"
    )
    options = parser.parse_args()
    embed = load_embedder(options.model, user_cache_path("cairn")).embed
    sets = {path.name: lessons_of(read_posts(path), embed) for path in options.sets}
    _write(fit_shipped(list(sets.values())), options.out)
    for name in sets if options.without_each else ():
        others = [lessons for other, lessons in sets.items() if other != name]
        _write(fit_shipped(others), options.without_each / f"{name.split('.')[0]}.json")


def _write(ranker: Ranker, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(ranker.to_json(), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
