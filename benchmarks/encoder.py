"""What an encoder adds to nDCG@10, what it costs, and what it leaves alone.

The parts are `questions` (hi-qa), `bengali` (NTREX's 999 passages), `lines` (quotations, titles
and names), and `costs`. Encoding hi-qa takes minutes, so keep the indexes with --indexes.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.query_sets import (
    CATALOGUE_SETS,
    MEASURE,
    QUERY_SETS,
    Topics,
    build,
    documents_path,
    load,
)
from benchmarks.question_sets import parallel_sets, passages, question_sets
from benchmarks.report import print_table
from lipisearch import Index, Settings, index_files, index_info
from lipisearch.eval.comparison import compared
from lipisearch.indexer.analysis.presets import DEFAULT

MINILM, LABSE = "paraphrase-multilingual-MiniLM-L12-v2", "LaBSE"
PARTS = ("questions", "bengali", "lines", "costs")
_ALONE = Settings(dense_weight=1000, dense_cutoff=2)
_TIMED_QUERIES, _TIMED_DOCUMENTS = 100, 300


def path_of(scratch: Path, encoder: str, collection: str) -> Path:
    return scratch / Path(encoder).name / collection


def encoded(data: Path, collection: str, scratch: Path, encoder: str) -> Index:
    """An index with vectors. One that is already in `scratch` is reused."""
    if not (path := path_of(scratch, encoder, collection)).exists():
        if collection.startswith("ntrex-"):
            Index.create(path, encoder=encoder)
        else:
            index_files([documents_path(data, collection)], path, encoder=encoder)
    if not len(index := Index(path)):
        index.add(passages(data, collection.removeprefix("ntrex-"), others=0))
    return index


def print_gains(index: Index, sets: Iterable[Topics], settings: Settings) -> None:
    rows = []
    for topics in sets:
        results = {
            "terms": topics.search(index, encoder=False),
            "both": topics.search(index, settings=settings),
            "vectors": topics.search(index, settings=_ALONE),
        }
        terms, both, vectors = (x[MEASURE] for x in compared(results).figures.values())
        means = (f"{x.mean:.3f}" for x in (vectors, terms))
        name, mark = f"{topics.collection} {topics.name}", "*" * bool(both.mark)
        rows.append((name, len(topics.queries), *means, f"{both.mean:.3f}{mark}"))
    header = f"{MEASURE}, {Path(index.encoder or '').name}", "topics", "vectors", "terms", "both"
    print_table(header, rows)


def print_unquoted(data: Path, sets: list[Topics], scratch: Path, settings: Settings) -> None:
    """Only these queries can rank differently with any encoder, so none has to be run."""
    indexes, rows = build(data, sets, scratch), []
    for topics in sets:
        found = indexes[topics.collection].search_many(topics.queries.values(), 200, plain=True)
        best = (max((hit.similarity for hit in hits), default=0) for hits in found)
        count = sum(similarity < settings.dense_cutoff for similarity in best)
        rows.append((f"{topics.collection} {topics.name}", len(found), count))
    print_table(("set", "topics", "with a say for the vectors"), rows)


def print_costs(data: Path, index: Index, topics: Topics, scratch: Path, encoder: str) -> None:
    """Times are CPU seconds, summed over threads. Run this part alone, for the time to load."""
    plain, rows = build(data, [topics], scratch)[topics.collection], list[tuple[str, ...]]()
    sizes = (index_info(x.path).bytes for x in (plain, index))
    rows.append(("MB on disk", *(f"{size / 1e6:.1f}" for size in sizes)))
    queries, figures = list(topics.queries.values())[: 2 * _TIMED_QUERIES], []
    records = [{"id": x.id, "text": x.text} for x in plain.documents()]
    sample = records[:: len(records) // _TIMED_DOCUMENTS]
    for each, model in (plain, None), (index, encoder):
        start = time.process_time()
        each.load_encoder()
        loading = time.process_time() - start
        each.search_many(queries[_TIMED_QUERIES:])
        start = time.process_time()
        for query in queries[:_TIMED_QUERIES]:
            each.search(query, plain=True)
        searching = (time.process_time() - start) / _TIMED_QUERIES
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        with tempfile.TemporaryDirectory() as folder:
            Index.create(Path(folder, "warm"), encoder=model).add(records[1:4])
            empty, start = Index.create(Path(folder, "timed"), encoder=model), time.process_time()
            rate = empty.add(sample) / (time.process_time() - start)
        figures.append([f"{x:,.1f}" for x in (loading, 1000 * searching, memory / 1000, rate)])
    names = (
        "seconds to load the model",
        "ms a question",
        "MB of memory",
        "passages indexed a second",
    )
    rows += zip(names, *figures, strict=True)
    print_table((topics.collection, DEFAULT, Path(encoder).name), rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.encoder", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--indexes", type=Path, help="keep the indexes here, and use them again")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--encoder", help=f"default: {LABSE} for Bengali, and else {MINILM}")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    args = parser.parse_args()
    data, split, settings = args.data, args.split, Settings.parse(args.set)
    encoder = args.encoder or MINILM
    with tempfile.TemporaryDirectory() as temporary:
        scratch = args.indexes or Path(temporary)
        if {"questions", "costs"} & set(args.only):
            sets = [x for x in question_sets(data, split) if x.collection == "hi-qa"]
            index = encoded(data, "hi-qa", scratch, encoder)
            if "costs" in args.only:
                print_costs(data, index, sets[0], scratch, encoder)
            if "questions" in args.only:
                print_gains(index, sets, settings)
        if "bengali" in args.only:
            sets = [x for x in parallel_sets(data, "bn", split) if x.collection == "ntrex-bn"]
            print_gains(encoded(data, "ntrex-bn", scratch, args.encoder or LABSE), sets, settings)
        if "lines" in args.only:
            lines = (x for x in (*QUERY_SETS, *CATALOGUE_SETS) if x.collection != "hi-qa")
            print_unquoted(data, sets := [load(data, x, split) for x in lines], scratch, settings)
            posts = [x for x in sets if x.collection == "bn-posts"]
            print_gains(encoded(data, "bn-posts", scratch, encoder), posts, settings)


if __name__ == "__main__":
    main()
