import csv
import gzip
import json
import sys
import zlib
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
from django.conf import settings
from django.core.management import CommandError

from recommender.embedding import ModelUnavailable, load_embedder
from recommender.vectors import Bytes, quantised

if TYPE_CHECKING:
    from recommender.related.core.evaluation import Item

HELP = "List the ten most related items for each post, and test tag prediction as λ varies."
SMOOTHINGS = [0, 0.1, 0.3, 1, 3, 10, 30]
_UNREADABLE = (OSError, EOFError, ValueError, zlib.error)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "posts", type=Path, help="JSON lines, plain or gzipped, with user, item, text and tags"
    )
    parser.add_argument("--out", type=Path, help="gets a JSON list of item ids for each post")
    parser.add_argument(
        "--links",
        type=Path,
        help="item,item pairs to score against; by default NAME.links.csv beside the posts",
    )


def run(options: dict[str, Any], out: TextIO) -> None:
    from recommender.related.core import evaluation

    path, target = options["posts"], options["out"]
    beside = path.with_name(f"{path.name.removesuffix('.gz').removesuffix('.jsonl')}.links.csv")
    links_path = options["links"] or (beside if beside.is_file() else None)
    try:
        posted, by_id = _read_posts(path)
        links = _read_links(links_path) if links_path else []
        if target:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text("")
    except _UNREADABLE as error:
        raise CommandError(str(error)) from None

    ids, items = list(by_id), list(by_id.values())
    meanings = _meanings([item.text for item in items])
    found = evaluation.neighbours(items, meanings)
    lists = {pk: [ids[place] for place in places] for pk, places in zip(ids, found, strict=True)}
    if target:
        target.write_text("".join(f"{json.dumps(lists[pk])}\n" for pk in posted))

    model = settings.EMBEDDING_MODEL if meanings.size else "none"
    print(f"{path.name}: {len(items):,} items. Embedding model: {model}", file=out)
    if links:
        queries, recall, mrr = evaluation.recall_and_mrr(lists, links)
        print(f"Recall@10 {recall:.3f}  MRR@10 {mrr:.3f}  over {queries:,} linked items", file=out)
    recalls = [evaluation.tag_recall(items, meanings, smoothing) for smoothing in SMOOTHINGS]
    if recalls[0] is None:
        print("Tag prediction: the last 20% of these items have no tags.", file=out)
        return
    print("Tag prediction for the last 20% of items\n     λ  Recall@5", file=out)
    for smoothing, share in zip(SMOOTHINGS, recalls, strict=True):
        print(f"{smoothing:6g}  {share:8.3f}", file=out)


def _meanings(texts: list[str]) -> Bytes:
    if settings.EMBEDDING_MODEL:
        try:
            embedder = load_embedder(settings.EMBEDDING_MODEL, settings.MODELS_DIR)
            return quantised(embedder.embed(texts))
        except ModelUnavailable as error:
            print(f"Going on without the embedding model. {error}", file=sys.stderr)
    return np.zeros((len(texts), 0), np.int8)


def _read_posts(path: Path) -> tuple[list[int], dict[int, Item]]:
    """Each post's item, and the items in order of their first post."""
    from recommender.related.core.evaluation import Item

    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    posted, items = [], dict[int, Item]()
    for number, line in enumerate(content.decode("utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        try:
            post = json.loads(line)
            if not (isinstance(post["text"], str) and isinstance(post["tags"], list)):
                raise TypeError
            item = items.setdefault(post["item"], Item(post["text"]))
            item.tags.update(map(str, post["tags"]))
            item.people.add(str(post["user"]))
        except ValueError, KeyError, TypeError:
            raise ValueError(f"{path}, line {number}: a post has user, item, text, tags.") from None
        item.decks.update([str(post["deck"])] if post.get("deck") else [])
        posted.append(post["item"])
    if not posted:
        raise ValueError(f"{path} holds no posts.")
    return posted, items


def _read_links(path: Path) -> list[tuple[int, int]]:
    rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    try:
        return [(int(first), int(second)) for first, second in filter(None, rows)]
    except ValueError:
        raise ValueError(f"Each line of {path} must be two item ids with a comma.") from None
