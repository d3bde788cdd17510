"""Fit the shipped weights, on the first 80% of each set only.

python -m recommender.tags.core.fit_weights SET.jsonl.gz... [--out weights.json]
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from recommender.embedding import load_embedder
from recommender.tags.core.data_sets import embedded, read_posts, training_count
from recommender.tags.core.history import History
from recommender.tags.core.learning import Embed, Lessons, replay
from recommender.tags.core.posts import Draft
from recommender.tags.core.ranker import SHIPPED, Ranker, fit

_POSTS_PER_SET = 1500
_POSTS_FOR_ONE_LEARNER = 600


def lessons_of(posts: Sequence[Draft], embed: Embed) -> Lessons:
    posts, embed = embedded(posts[: training_count(posts)], embed)
    lessons, random = Lessons(), np.random.default_rng(0)
    runs = [(posts, _POSTS_PER_SET)]
    if len({post.user for post in posts}) > 1:
        runs.append((_as_one_learner(posts[:2000], random), _POSTS_FOR_ONE_LEARNER))
    for run, most in runs:
        history = History()
        for index in replay(history, run, embed):
            if run[index].tags and random.random() < most / len(run):
                lessons.learn_from(history, run[index], random)
    return lessons


def _as_one_learner(posts: Sequence[Draft], random: np.random.Generator) -> list[Draft]:
    """Stands in for someone who tags by subject, in one deck, and changes subject every note.

    Without it, all that the ranker saw of decks and short pauses would be people who do not.
    """
    times = np.cumsum(random.lognormal(5, 2.5, len(posts)))
    return [
        replace(post, user=0, deck=0, seconds=time, shared={})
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
    options = parser.parse_args()
    embed = load_embedder(options.model, user_cache_path("cairn")).embed
    ranker = fit_shipped([lessons_of(read_posts(path), embed) for path in options.sets])
    options.out.write_text(json.dumps(ranker.to_json(), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
