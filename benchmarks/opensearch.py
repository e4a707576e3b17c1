"""hi-songs on a cluster, beside the embedded index."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.query_sets import MEASURE, QUERY_SETS, K, documents_path, load
from benchmarks.report import print_table
from benchmarks.speed.comparison import COLLECTION
from benchmarks.speed.timing import rounded, timed
from lipisearch import BM25, DFR, Index, index_files
from lipisearch.eval.runs import make_run
from lipisearch.retrieval.scorers import Scorer

SHARDS = 3
SCORERS: dict[str, Scorer] = {"BM25": BM25(), "DFR G": DFR(model="G")}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.opensearch", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("url", help="of an index that is not there yet; it is left there")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    sets = [load(args.data, s, args.split) for s in QUERY_SETS if s.collection == COLLECTION]

    def scores(index: Index, scorer: Scorer) -> list[str]:
        results = (x.evaluate(make_run(index, x.queries, K, scorer=scorer)) for x in sets)
        return [f"{result.means[MEASURE]:.4f}" for result in results]

    rows, count = [], sum(len(topics.queries) for topics in sets)
    with tempfile.TemporaryDirectory() as folder:
        Index.create(args.url, shards=SHARDS, replicas=0)
        for name, path in (("embedded", folder), (f"{SHARDS} shards", args.url)):
            built, _ = timed(index_files, [documents_path(args.data, COLLECTION)], path)
            for model, scorer in SCORERS.items():
                seconds, own = timed(scores, Index.open(path), scorer)
                rows.append((f"{name}, {model}", *own, rounded(built), rounded(count / seconds)))
    print_table((MEASURE, *(x.name for x in sets), "build, s", "queries/s"), rows)


if __name__ == "__main__":
    main()
