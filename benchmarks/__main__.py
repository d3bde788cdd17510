"""Run the benchmarks, or those named, and print one table."""

import argparse
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

import benchmarks
from benchmarks.harness import Bench, Row

_SUPPORT = {"__main__", "collection", "harness", "library_site", "school"}


def main() -> None:
    names = sorted({module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - _SUPPORT)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--notes", type=int, default=100_000)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build collections here, once")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((options.keep or Path(scratch)).resolve(), options.notes, options.reviews)
        bench.folder.mkdir(parents=True, exist_ok=True)
        print(f"A synthetic collection of {bench.notes:,} notes and {bench.reviews:,} reviews\n")
        print("| Measure | Cairn | Peer | Ratio | Target |\n| --- | --: | --: | --: | --- |")
        for name in options.names or names:
            for row in import_module(f"benchmarks.{name}").run(bench):
                print(_line(row), flush=True)


def _line(row: Row) -> str:
    beside = f"{row.peer:.4g} {row.unit} | {row.ours / row.peer:.2f}" if row.peer else " | "
    return f"| {row.name} | {row.ours:.4g} {row.unit} | {beside} | {row.target} |"


if __name__ == "__main__":
    main()
