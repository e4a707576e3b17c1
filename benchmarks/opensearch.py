"""A cluster's rankings beside those of a folder with the same records, and its speed."""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import books
from benchmarks.opensearch_speed import SHARDS, measure
from benchmarks.query_sets import MEASURE, K, QuerySet, Topics, documents_path, load
from benchmarks.report import print_table
from benchmarks.speed.timing import rounded, timed
from lipisearch import Index
from lipisearch.backends.opensearch.cluster import Cluster, NoSuchIndex
from lipisearch.backends.opensearch.mapping import Mapping
from lipisearch.eval.runs import make_run
from lipisearch.indexer.readers import read_documents
from lipisearch.indexer.store.segment import parsed
from lipisearch.retrieval.lexical.scorers import SCORERS

BOOK, SPEED = "book", "speed"
SETS = {
    "hi-songs": ("roman-to-native", "native-to-roman", "mixed-titles"),
    "hi-catalogue": ("line-and-name", "line-and-wish", "names"),
    "hi-qa": ("questions", "hinglish", "english"),
}
_BESIDE_THE_BOOK = 2000

Collection = tuple[str, list[dict[str, Any]], list[Topics]]


def collections(data: Path, name: str, split: str) -> Iterator[Collection]:
    """The book is 300 songs among 2,000 others. It is compared with the same songs apart."""
    if name != BOOK:
        records = [parsed(x.stored.decode()) for x in read_documents(documents_path(data, name))]
        yield name, records, [load(data, QuerySet(name, x), split) for x in SETS[name]]
        return
    rng = random.Random(split)
    records = rng.sample(books.records_of(data, "hi-songs"), books.SONGS + _BESIDE_THE_BOOK)
    songs = records[: books.SONGS] = [x | {"title": ""} for x in records[: books.SONGS]]
    topics, bound = books.quoted_lines(songs, rng), [[song["id"] for song in songs]]
    yield f"apart-{split}", records, [topics]
    yield (
        f"{BOOK}-{split}",
        books.bound(records, bound, "lines"),
        [books.judged_by_book(topics, bound)],
    )


def loaded(url: str, records: list[dict[str, Any]]) -> Index:
    try:
        Mapping.read(Cluster(url))
    except NoSuchIndex:
        Index.create(url, shards=SHARDS, replicas=0).add(records)
    return Index.open(url)


def compare_rankings(data: Path, url: str, names: list[str], split: str, scorer: str) -> None:
    def score(index: Index, topics: Topics) -> float:
        run = make_run(index, topics.queries, K, scorer=SCORERS[scorer])
        return topics.evaluate(run).means[MEASURE]

    rows = []
    for name, records, sets in (x for y in names for x in collections(data, y, split)):
        with tempfile.TemporaryDirectory() as scratch:
            both = books.index_of(records, Path(scratch)), loaded(f"{url}-{name}", records)
            for topics in sets:
                seconds, scores = zip(*(timed(score, index, topics) for index in both), strict=True)
                rates = (rounded(len(topics.queries) / x) for x in seconds)
                rows.append((f"{name} {topics.name}", *(f"{x:.4f}" for x in scores), *rates))
    kinds = "a folder", f"{SHARDS} shards"
    print_table((MEASURE, *kinds, *(f"queries/s, {kind}" for kind in kinds)), rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.opensearch", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument(
        "url", help="each index is URL-NAME; it is loaded if it is not there, and left"
    )
    parts = [*SETS, BOOK, SPEED]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--scorer", choices=("bm25", "dfr-g"), default="bm25")
    args = parser.parse_args()
    if names := [name for name in args.only if name != SPEED]:
        compare_rankings(args.data, args.url, names, args.split, args.scorer)
    if SPEED in args.only:
        measure(args.data, args.url, None, 1)


if __name__ == "__main__":
    main()
