"""Building and searching the collection hi-songs, with every engine side by side."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TypeVar

import numpy as np

from benchmarks.query_sets import MEASURE, QUERY_SETS, documents_path, load
from benchmarks.report import Figure, print_table, ratio_of
from benchmarks.speed import timing
from benchmarks.speed.engines import Default, Engine, ReadyTerms, ReadyText
from benchmarks.speed.peers import PEERS, Bm25s, Tantivy
from benchmarks.speed.timing import Built, Searched
from benchmarks.speed.workload import GRAMS, TERMS, Workload
from lipisearch.eval.measures import evaluate
from lipisearch.indexer.analysis.presets import DEFAULT

COLLECTION = "hi-songs"
ROUNDS = 5
REBUILT_BELOW = 60
"""A build that takes fewer seconds than this is repeated in the first three rounds."""

_Figures = TypeVar("_Figures", Built, Searched)


class Row(NamedTuple):
    """One engine's figures in each round, and its hits."""

    built: list[Built]
    searched: list[Searched]
    results: dict[int, list[tuple[str, float]]]


def _topics(data: Path, split: str) -> list[tuple[str, Any]]:
    """Each query, and its judgments."""
    sets = [load(data, s, split) for s in QUERY_SETS if s.collection == COLLECTION]
    return [(query, s.qrels[qid]) for s in sets for qid, query in s.queries.items()]


def workload(data: Path, scratch: Path) -> Workload:
    work = Workload(scratch, documents_path(data, COLLECTION))
    for split in ("dev", "test"):
        work.write_queries(split, [query for query, _ in _topics(data, split)])
    return work


def median_of(rounds: list[_Figures]) -> _Figures:
    return type(rounds[0])(*map(median, zip(*rounds, strict=True)))


def _rows(engines: list[Engine]) -> dict[Engine, Row]:
    """Rounds go over all engines in turn, so that a slow spell of the machine meets them all."""
    built = defaultdict[Path, list[Built]](list)
    searched = defaultdict[Engine, list[Searched]](list)
    results = {}
    for number in range(ROUNDS):
        for engine in engines:
            builds = built[engine.folder]
            if len(builds) == number < 3 and not (builds and builds[0].seconds > REBUILT_BELOW):
                builds.append(timing.build(engine))
        for engine in engines:
            if number == 0 or not engine.sample:
                figures, results[engine] = timing.search(engine)
                searched[engine].append(figures)
    return {x: Row(built[x.folder], searched[x], results[x]) for x in engines}


def _ndcg(row: Row, topics: list[tuple[str, Any]]) -> float:
    qrels = {str(i): topics[i][1] for i in row.results}
    run = {str(i): dict(hits) for i, hits in row.results.items()}
    return evaluate(qrels, run, [MEASURE]).means[MEASURE]


def _agreement(ours: Row, theirs: Row) -> float:
    """The fraction of queries whose scores are the same at every rank, to five digits."""
    pairs = ((hits, theirs.results[i]) for i, hits in ours.results.items())
    scores = ([[score for _, score in hits] for hits in pair] for pair in pairs)
    return float(np.mean([len(a) == len(b) and np.allclose(a, b, 1e-5, 0) for a, b in scores]))


def _print_rows(data: Path, rows: dict[Engine, Row], preset: str) -> None:
    topics = _topics(data, "test")
    cells = (
        (
            engine.name + f" ({engine.sample} queries)" * bool(engine.sample),
            *timing.cells(median_of(row.built), median_of(row.searched)),
            f"{_ndcg(row, topics):.3f}",
        )
        for engine, row in rows.items()
        if engine.preset == preset
    )
    print_table((TERMS[preset].capitalize(), *timing.COLUMNS, MEASURE), cells)


def _searching(
    rows: dict[Engine, Row], ours: Engine, theirs: Engine, target: float | None, how: str = ""
) -> Figure:
    rate = attrgetter("singly" if how else "batched")
    name = f"search{how}: {ours.name} over {theirs.name} on {TERMS[theirs.preset]}"
    above, below = (map(rate, rows[x].searched) for x in (ours, theirs))
    return ratio_of(name, above, below, target)


def _building(
    rows: dict[Engine, Row], ours: Engine, theirs: Engine, target: float | None
) -> Figure:
    name = f"build: {ours.name} over {theirs.name} on {TERMS[theirs.preset]}"
    above, below = ([each.seconds for each in rows[x].built] for x in (theirs, ours))
    return ratio_of(name, above, below, target)


def measure_default(data: Path, work: Workload, threads: int) -> list[Figure]:
    """The whole product beside tantivy, which is given the product's own terms."""
    timing.apart(work.write_documents, [DEFAULT])
    whole, alike = Default(work, DEFAULT, threads), Tantivy(work, DEFAULT, threads)
    with timing.cores(threads):
        rows = _rows([whole, alike])
    _print_rows(data, rows, DEFAULT)
    sizes = [rows[x].built[0].size for x in (alike, whole)]
    return [
        _searching(rows, whole, alike, 2),
        _searching(rows, whole, alike, 1, ", singly"),
        _building(rows, whole, alike, 1),
        Figure("size: tantivy over lipisearch", sizes[0] / sizes[1]),
    ]


def measure_peers(data: Path, work: Workload, peers: Sequence[str], threads: int) -> list[Figure]:
    """BM25 on 2- to 6-grams in every engine. bm25s and tantivy always take part."""
    timing.apart(work.write_documents, [GRAMS])
    kinds: list[type[Engine]] = [Bm25s, Tantivy, *(PEERS[name] for name in peers)]
    others = {kind: kind(work, GRAMS, threads) for kind in kinds}
    terms, text = ReadyTerms(work, GRAMS, threads), ReadyText(work, GRAMS, threads)
    whole = Default(work, DEFAULT, threads)
    with timing.cores(threads):
        rows = _rows([terms, text, others[Bm25s], whole, *list(others.values())[1:]])
    _print_rows(data, rows, GRAMS)
    print(f"BM25 scores equal bm25s's for {_agreement(rows[terms], rows[others[Bm25s]]):.1%}.\n")
    searching, building = partial(_searching, rows), partial(_building, rows)
    searcher = max(others.values(), key=lambda engine: median_of(rows[engine].searched).batched)
    builder = min(others.values(), key=lambda engine: median_of(rows[engine].built).seconds)
    return [
        searching(terms, searcher, 2),
        searching(whole, others[Tantivy], 2)._replace(first_step=0.5),
        building(terms, builder, 2),
        building(whole, others[Tantivy], 1),
        building(whole, others[Bm25s], None)._replace(first_step=1),
        searching(text, searcher, None),
        searching(terms, searcher, None, ", singly"),
        searching(whole, others[Tantivy], None, ", singly"),
    ]
