"""Public sets of tagged posts: one JSON object a line, oldest first."""

import gzip
import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from recommender.tags.core.learning import Embed, looked_up
from recommender.tags.core.posts import Draft
from recommender.tags.core.words import spoken

TRAINING_SHARE = 0.8


def read_posts(path: Path) -> list[Draft]:
    """Each post is handed the tags that earlier posts gave its item. Raises ValueError."""
    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    posts = []
    on_item: defaultdict[object, Counter[str]] = defaultdict(Counter)
    users: dict[object, int] = {}
    decks: dict[object, int] = {}
    for number, line in enumerate(content.decode("utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            text, tags, deck = row["text"], row["tags"], row.get("deck")
            if not isinstance(tags, list) or not all(isinstance(s, str) for s in [text, *tags]):
                raise TypeError
            post = Draft(
                text=text,
                seconds=float(row["time"]),
                user=users.setdefault(row["user"], len(users)),
                deck=decks.setdefault(deck, len(decks)) if deck else -1,
                tags=list(dict.fromkeys(tags)),
                shared=dict(on_item[row["item"]]),
            )
        except ValueError, KeyError, TypeError:
            raise ValueError(f"line {number} is not a post: user, item, time, text, tags") from None
        on_item[row["item"]].update(post.tags)
        posts.append(post)
    return posts


def training_count(posts: Sequence[Draft]) -> int:
    return int(len(posts) * TRAINING_SHARE)


def embedded(posts: Sequence[Draft], embed: Embed) -> tuple[list[Draft], Embed]:
    """The posts with their vectors, and a look-up for their tags' names, made in one batch."""
    names = {spoken(tag) for post in posts for tag in post.tags}
    texts = sorted(names | {post.text for post in posts})
    vectors = dict(zip(texts, embed(texts), strict=True))
    with_vectors = [replace(post, vector=vectors[post.text]) for post in posts]
    return with_vectors, looked_up(vectors)


def recall_and_ndcg(suggested: Sequence[str], given: Sequence[str], count: int) -> list[float]:
    gains = [1 / math.log2(place + 2) for place in range(count)]
    hits = [gain for gain, name in zip(gains, suggested, strict=False) if name in given]
    return [len(hits) / len(given), sum(hits) / sum(gains[: len(given)])]
