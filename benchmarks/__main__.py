"""Measure ranking, deromanization and speed. Exits with 1 if a first step is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import accuracy
from benchmarks.query_sets import ALL_SETS, MEASURE, build, load
from benchmarks.report import Figure, print_figures
from benchmarks.speed import comparison

PARTS = ("ranking", "accuracy", "speed")


def ranking(data: Path, split: str, scratch: Path) -> list[Figure]:
    sets = [load(data, query_set, split) for query_set in ALL_SETS]
    indexes = build(data, sets, scratch)
    results = (topics.search(indexes[topics.collection]) for topics in sets)
    return [
        Figure(f"{s.collection} {s.name}", result.means[MEASURE], s.first_step, s.target)
        for s, result in zip(ALL_SETS, results, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--models", type=Path, help="score these models' accuracy instead")
    args = parser.parse_args()
    figures: list[Figure] = []

    def report(title: str, measured: list[Figure], digits: int) -> None:
        print_figures(title, measured, digits)
        figures.extend(measured)

    with tempfile.TemporaryDirectory() as scratch:
        if "ranking" in args.only:
            report("nDCG@10", ranking(args.data, args.split, Path(scratch)), 3)
        if "accuracy" in args.only:
            report("Accuracy, %", accuracy.measure(args.data, args.split, args.models), 1)
            accuracy.print_dakshina(args.data, args.split, args.models)
        if "speed" in args.only:
            work = comparison.workload(args.data, Path(scratch))
            ratios = comparison.measure_default(args.data, work, threads=1)
            report("Ratio", ratios + comparison.measure_peers(args.data, work, (), threads=1), 2)
    return any(figure.missed for figure in figures)


if __name__ == "__main__":
    sys.exit(main())
