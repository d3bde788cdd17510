"""Fit the prior that Cairn ships: python -m flashcards.memory.fit_prior LOG..."""

import argparse
from pathlib import Path

from flashcards.memory.log_file import UnreadableLog, read_log
from flashcards.memory.population import evidence, fit_prior
from flashcards.memory.prior import SHIPPED


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="one learner's reviews")
    parser.add_argument("--out", type=Path, default=SHIPPED, metavar="FILE")
    options = parser.parse_args(arguments)
    try:
        learners = [evidence(read_log(path)[0]) for path in options.logs]
    except UnreadableLog as error:
        parser.error(str(error))
    fit_prior(learners).save(options.out)


if __name__ == "__main__":
    main()
