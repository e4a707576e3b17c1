"""How often a search says that nothing matches closely, with and without the wanted documents."""

import argparse
from pathlib import Path

from benchmarks.query_sets import ALL_SETS, Topics, build, load
from benchmarks.report import print_table
from lipisearch import Index
from lipisearch.queries.syntax import Ids, Query
from lipisearch.retrieval.browse.closeness import is_close
from lipisearch.retrieval.browse.plan import Plan


def flagged(index: Index, topics: Topics, is_removed: bool) -> float:
    """The fraction of queries. Removed documents still count in the index's statistics."""
    retriever = Plan.of(index._backend(), index.scorer, {}).retriever
    queries = [
        Query(text, excluded=(Ids(tuple(topics.qrels[qid])),) if is_removed else ())
        for qid, text in topics.queries.items()
    ]
    pairs = zip(queries, retriever.search(queries, 1), strict=True)
    return sum(not (x and is_close(x[0], query, retriever)) for query, x in pairs) / len(queries)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.closeness", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("indexes", type=Path, help="where indexes are built, and kept for reuse")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    sets = [load(args.data, query_set, args.split) for query_set in ALL_SETS]
    indexes, rows = build(args.data, sets, args.indexes), []
    for topics in sets:
        fractions = (flagged(indexes[topics.collection], topics, x) for x in (False, True))
        rows.append((f"{topics.collection} {topics.name}", *(f"{100 * x:.1f}" for x in fractions)))
    print_table(("Flagged, %", "wanted documents present", "removed"), rows)


if __name__ == "__main__":
    main()
