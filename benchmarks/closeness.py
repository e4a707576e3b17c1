"""How often a search says that nothing matches closely, with and without the wanted documents."""

import argparse
from pathlib import Path

from benchmarks.query_sets import QUERY_SETS, QuerySet, Topics, build, load
from benchmarks.report import print_table
from lipisearch import Index
from lipisearch.queries.syntax import Ids, Query
from lipisearch.retrieval.browse.closeness import is_close
from lipisearch.retrieval.browse.plan import Plan
from lipisearch.retrieval.hit import Hit

MORE_SETS = [
    *(QuerySet("hi-catalogue", name) for name in ("line-and-name", "line-and-wish", "names")),
    *(QuerySet("hi-qa", name) for name in ("hinglish", "english")),
]


def best_hits(index: Index, topics: Topics, is_removed: bool) -> list[list[Hit]]:
    """Each query's best hit, if it has one. Removed documents still count in the statistics."""
    retriever = Plan.of(index._backend(), index.scorer, {}).retriever
    queries = [
        Query(text, excluded=(Ids(tuple(topics.qrels[qid])),) if is_removed else ())
        for qid, text in topics.queries.items()
    ]
    return retriever.search(queries, 1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.closeness", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("indexes", type=Path, help="where indexes are built, and kept for reuse")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    sets = [load(args.data, x, args.split) for x in dict.fromkeys([*QUERY_SETS, *MORE_SETS])]
    indexes, rows = build(args.data, sets, args.indexes), []
    for topics in sets:
        found = (best_hits(indexes[topics.collection], topics, x) for x in (False, True))
        flagged = [sum(not (x and is_close(x[0])) for x in each) / len(each) for each in found]
        rows.append((f"{topics.collection} {topics.name}", *(f"{100 * x:.1f}" for x in flagged)))
    print_table(("Flagged, %", "wanted documents present", "removed"), rows)


if __name__ == "__main__":
    main()
