import csv
import gzip
import json
import math
import statistics
import sys
import zlib
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from django.core.management import CommandError

from recommender.decks.core.bags import deck_bag
from recommender.decks.core.content import Bag
from recommender.decks.core.evidence import Evidence, liking

HELP = "Recommend from each person's earlier ratings, by content, by the crowd and by both."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="MovieLens's ratings.csv and movies.csv, or .gz"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="for each person's ten, as JSON")
    parser.add_argument(
        "--validation",
        action="store_true",
        help="drop each person's last 20%% and split the rest again; use this to tune",
    )


def run(options: dict[str, Any], out: TextIO) -> None:
    from recommender.decks.core import evaluation

    ids, bags, evidence = _read(options["folder"])
    if options["validation"]:
        evidence = evidence[evidence.earliest(evaluation.KNOWN_SHARE)]
    known = evidence.earliest(evaluation.KNOWN_SHARE)
    print(f"Training on {known.sum():,} ratings of {len(ids):,} items", file=sys.stderr)
    model = evaluation.trained(np.array(ids), bags, evidence[known])
    people = np.unique(evidence.learners).tolist()
    print(f"Recommending to {len(people):,} people", file=sys.stderr)
    lists = evaluation.recommendations(model, evidence[known], people)
    if options["out"]:
        chosen = {who: model.ids[ten].tolist() for who, ten in lists[evaluation.HYBRID].items()}
        try:
            options["out"].write_text(json.dumps(chosen) + "\n")
        except OSError as error:
            raise CommandError(f"Cannot write {error.filename}: {error.strerror}.") from error
    scores = {name: evaluation.ndcg(ten, evidence[~known]) for name, ten in lists.items()}
    if len(scores.get(evaluation.HYBRID, ())) < 2:
        out.write("Too few people have a later rating of 4 or more to score.\n")
        return
    out.write("| Method | nDCG@10 | Standard error |\n| --- | --: | --: |\n")
    for name, each in scores.items():
        error_of_mean = statistics.stdev(each) / math.sqrt(len(each))
        out.write(f"| {name} | {statistics.mean(each):.3f} | {error_of_mean:.3f} |\n")
    out.write(f"\nOver {len(each):,} people.\n")


def _read(folder: Path) -> tuple[list[int], list[Bag], Evidence]:
    ratings = _table(folder, "ratings", _rating)
    names = dict(_table(folder, "movies", _film))
    if not ratings:
        raise CommandError(f"{folder} has no ratings.")
    ids = sorted(names.keys() | {film for _, film, _, _ in ratings})
    places = {film: place for place, film in enumerate(ids)}
    # Of two ratings of one item, the later stands.
    latest = {
        (who, film): (who, places[film], seconds / 86400, liking(taken=True, stars=stars), True)
        for who, film, stars, seconds in sorted(ratings, key=lambda rating: rating[3])
    }
    bags: list[Bag] = [deck_bag(names=names.get(film, "")) for film in ids]
    return ids, bags, Evidence.of(list(latest.values()))


def _rating(row: dict[str, str]) -> tuple[int, int, float, int]:
    stars = float(row["rating"])
    if not 0 <= stars <= 5:
        raise ValueError(f"a rating of {stars} is not from 0 to 5")
    return int(row["userId"]), int(row["movieId"]), stars, int(row["timestamp"])


def _film(row: dict[str, str]) -> tuple[int, str]:
    return int(row["movieId"]), f"{row['title']} {row['genres']}"


def _table[Row](folder: Path, name: str, parse: Callable[[dict[str, str]], Row]) -> list[Row]:
    path = next((p for end in ("csv.gz", "csv") if (p := folder / f"{name}.{end}").is_file()), None)
    if path is None:
        raise CommandError(f"{folder} has neither {name}.csv nor {name}.csv.gz.")
    opened = gzip.open if path.suffix == ".gz" else open
    try:
        with opened(path, "rt", encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            return [parse(row) for row in rows]
    except KeyError as error:
        raise CommandError(f"{path} needs a column named {error}.") from error
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise CommandError(f"Cannot read {path}: {error}.") from error
    except (ValueError, csv.Error) as error:
        raise CommandError(f"{path}, line {rows.line_num}: {error}.") from error
