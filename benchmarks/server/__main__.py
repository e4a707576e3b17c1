"""The server on hi-songs: beside Meilisearch, under load while a writer commits, and alone."""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks.query_sets import QUERY_SETS, documents_path, load
from benchmarks.server.comparison import compare
from benchmarks.server.load import print_alone, print_loads
from benchmarks.server.meilisearch import Meilisearch
from benchmarks.speed.comparison import COLLECTION
from lipisearch import Index, index_files
from lipisearch.indexer.store.segment import parsed
from lipisearch.kernels.threads import threads


def _queries(data: Path, split: str) -> list[str]:
    sets = [load(data, x, split) for x in QUERY_SETS if x.collection == COLLECTION]
    queries = [query for topics in sets for query in topics.queries.values()]
    random.Random(0).shuffle(queries)
    return queries


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.server", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--meilisearch", type=Path, metavar="PROGRAM", help="compare with it")
    parser.add_argument("--rounds", type=int, default=3, help="of the comparison (default: 3)")
    parser.add_argument("--seconds", type=float, default=60, help="of each load; 0 for none")
    parser.add_argument("--pause", type=float, default=5, help="between commits (default: 5)")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    queries = _queries(args.data, args.split)
    if args.split == "dev":
        warm_up, queries = queries[::2], queries[1::2]
    else:
        warm_up = _queries(args.data, "dev")
    with tempfile.TemporaryDirectory() as scratch:
        index_files([documents_path(args.data, COLLECTION)], folder := Path(scratch, "index"))
        if args.meilisearch:
            records = [parsed(x.stored.decode()) for x in Index.open(folder).documents()]
            peer = Meilisearch(args.meilisearch, Path(scratch, "meilisearch"), records)
            compare(folder, peer, warm_up, queries, args.rounds, threads())
        if args.seconds:
            print_alone(folder, queries)
            print_loads(folder, queries, args.seconds, args.pause)


if __name__ == "__main__":
    main()
