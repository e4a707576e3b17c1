"""The server on hi-songs: alone, and under load while a writer commits."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.query_sets import documents_path, shuffled
from benchmarks.server.load import print_alone, print_loads
from benchmarks.speed.comparison import COLLECTION
from lipisearch import index_files


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.server", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--seconds", type=float, default=60, help="of each load (default: 60)")
    parser.add_argument("--pause", type=float, default=5, help="between commits (default: 5)")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    queries = list(shuffled(args.data, COLLECTION, args.split).queries.values())
    with tempfile.TemporaryDirectory() as scratch:
        index_files([documents_path(args.data, COLLECTION)], folder := Path(scratch, "index"))
        print_alone(folder, queries)
        print_loads(folder, queries, args.seconds, args.pause)


if __name__ == "__main__":
    main()
