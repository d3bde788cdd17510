import json
import sys
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from django.conf import settings
from django.core.management import CommandError

from recommender.embedding import ModelUnavailable, load_embedder
from recommender.tags.core.activation import Activation
from recommender.tags.core.data_sets import embedded, read_posts, recall_and_ndcg, training_count
from recommender.tags.core.history import History
from recommender.tags.core.learning import Embed, Lessons, refitted, replay, study
from recommender.tags.core.posts import Draft
from recommender.tags.core.ranker import SHIPPED, Ranker
from recommender.tags.core.suggesting import CHIPS, suggest

HELP = "Suggest tags for each of the last 20 in 100 posts, from the posts before it."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("posts", type=Path, metavar="POSTS", help="JSON lines, oldest first")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="in place of the shipped")


def run(options: dict[str, Any], out: TextIO) -> None:
    try:
        posts = read_posts(options["posts"])
    except (OSError, EOFError, ValueError) as error:
        raise CommandError(f"{options['posts']} cannot be read: {error}") from None
    if not any(post.tags for post in posts[training_count(posts) :]):
        raise CommandError(f"The last 20% of {options['posts']} has no tags to predict.")
    try:
        shipped = Ranker.from_json(json.loads(options["weights"].read_text()))
        options["out"].parent.mkdir(parents=True, exist_ok=True)
        options["out"].write_text("")
    except (OSError, ValueError, KeyError) as error:
        raise CommandError(str(error)) from None
    suggested = _suggestions(*_with_meanings(posts), shipped)
    options["out"].write_text("".join(json.dumps(names) + "\n" for names in suggested["Cairn"]))

    tested = posts[training_count(posts) :]
    out.write(f"{len(tested)} test posts\n\n{'Method':<14}Recall@5  nDCG@5\n")
    for method, lists in suggested.items():
        pairs = zip(lists, tested, strict=True)
        scores = [recall_and_ndcg(names, post.tags, CHIPS) for names, post in pairs if post.tags]
        recall, ndcg = np.mean(scores, axis=0)
        out.write(f"{method:<14}{recall:>8.3f}{ndcg:>8.3f}\n")


def _with_meanings(posts: list[Draft]) -> tuple[list[Draft], Embed | None]:
    if not settings.EMBEDDING_MODEL:
        return posts, None
    try:
        return embedded(posts, load_embedder(settings.EMBEDDING_MODEL, settings.MODELS_DIR).embed)
    except ModelUnavailable as error:
        print(f"Going on without the embedding model. {error}", file=sys.stderr)
        return posts, None


def _suggestions(
    posts: list[Draft], embed: Embed | None, shipped: Ranker
) -> dict[str, list[list[str]]]:
    """The weights are refitted once, as the worker does it, before the first test post."""
    history, lessons, split = History(), Lessons(), training_count(posts)
    for _index in study(history, posts[:split], embed, lessons):
        pass
    ranker, tested = refitted(shipped, lessons), posts[split:]
    suggested = defaultdict(list)
    for index in replay(history, tested, embed):
        activation = Activation(history, replace(tested[index], tags=()))
        for method, scores in activation.published_methods().items():
            suggested[method].append([history.names[tag] for tag in activation.best(scores, CHIPS)])
        suggested["Cairn"].append([each.name for each in suggest(activation, ranker)])
    return suggested
