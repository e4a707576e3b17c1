"""What names, facets and sorting cost beside a plain query, on hi-catalogue and at scale.

Times are processor times, and the best of a few rounds. The first query of each kind, which
builds what a snapshot keeps, is reported apart.
"""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.query_sets import QuerySet, documents_path, load
from benchmarks.report import Figure, print_table
from benchmarks.speed import timing
from benchmarks.speed.synthetic import write_collection
from lipisearch import Index, index_files
from lipisearch.indexer.readers import read_documents

CATALOGUE = "hi-catalogue"
FACETS = ("singer", "composer", "film", "year")
NAMES_LIMIT, FACETS_LIMIT = 1.5, 2.0
DOCUMENTS, NAMES, QUERIES, ROUNDS = 1_000_000, 100_000, 100, 3
NAME_SHARES = {"film": 0.5, "singer": 0.15, "composer": 0.1, "lyricist": 0.1, "cast": 0.15}
"""How the distinct names of the synthetic catalogue are divided among its fields."""
_LIST_SIZES = {"singer": (1, 1, 2), "cast": (2, 3, 4)}
_LINES = 6


class Workload(NamedTuple):
    name: str
    queries: list[str]
    options: dict[str, Any]
    limit: tuple[float, str] | None = None  # it should cost at most so many times that workload


def _workloads(lines: list[str], named: list[str], names: list[str], number: str) -> list[Workload]:
    facets: dict[str, Any] = {"facets": FACETS}
    filtered: dict[str, Any] = {"filters": ["year:1960..1969"]}
    return [
        Workload("a line", lines, {}),
        Workload("a line and a name", named, {}, (NAMES_LIMIT, "a line")),
        Workload("names", names, {}, (NAMES_LIMIT, "a line")),
        Workload("a line, with facets", lines, facets, (FACETS_LIMIT, "a line")),
        Workload("names, with facets", names, facets, (FACETS_LIMIT, "names")),
        Workload("a line, filtered", lines, filtered),
        Workload("a line, filtered, with facets", lines, filtered | facets),
        Workload("a line, sorted", lines, {"sort": "-year"}),
        Workload("a line, boosted", lines, {"boost": number}),
        Workload("everything, sorted, with facets", [""] * 20, facets | {"sort": number}),
    ]


def _singly(index: Index, work: Workload) -> None:
    for query in work.queries:
        results = index.search(query, **work.options)
        _ = results.facets and results.total


def _batched(index: Index, work: Workload) -> None:
    for results in index.search_many(work.queries, list_all=True, **work.options):
        _ = results.facets and results.total


def _seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def _timed(title: str, path: Path, works: list[Workload]) -> list[Figure]:
    """Prints a table. A figure is the most that a query may cost, over what it does cost."""
    index, firsts = Index.open(path), {}
    for work in works:
        firsts[work.name] = _seconds(partial(index.search, work.queries[0], **work.options))
    ways = {_singly: "singly", _batched: "in a batch"}
    best = {(x.name, how): float("inf") for x in works for how in ways}
    for _ in range(ROUNDS):
        for work in works:
            for how in ways:
                each = _seconds(partial(how, index, work)) / len(work.queries)
                best[work.name, how] = min(best[work.name, how], each)
    rows = (
        (
            x.name,
            *(timing.rounded(1000 * best[x.name, how]) for how in ways),
            f"{firsts[x.name]:.2f}",
        )
        for x in works
    )
    columns = "singly, ms", "in a batch, ms", "the first, s"
    print_table((f"{title}, {len(index):,} documents", *columns), rows)
    return [
        Figure(f"{x.name}, {way}: its limit over its cost", limit / best[x.name, how], None, 1)
        for x in works
        for how, way in ways.items()
        if x.limit and (limit := x.limit[0] * best[x.limit[1], how])
    ]


def _invented(data: Path, count: int, rng: random.Random) -> dict[str, list[str]]:
    """So many distinct names in all. Each joins words of the real names of its field."""
    words: dict[str, set[str]] = {field: set() for field in NAME_SHARES}
    for document in read_documents(documents_path(data, CATALOGUE)):
        for field, text, _ in document.fields:
            words.get(field, set()).update(x for x in text.split() if x.isalpha() and len(x) > 2)
    invented, seen = {field: list[str]() for field in NAME_SHARES}, set()
    for field, share in NAME_SHARES.items():
        pool = sorted(words[field])
        while len(invented[field]) < share * count:
            if (name := " ".join(rng.sample(pool, rng.choice((2, 2, 3))))) not in seen:
                seen.add(name)
                invented[field].append(name)
    return invented


def _draws(names: list[str], rng: random.Random) -> Iterator[str]:
    """Every name once, and from then on a few names often and most rarely, by Zipf's law."""
    yield from names
    weights = list(accumulate(1 / (rank + 5) for rank in range(len(names))))
    while True:
        yield from rng.choices(names, cum_weights=weights, k=10_000)


def _build_synthetic(data: Path, path: Path, documents: int, names: int) -> None:
    rng, texts, records = random.Random(names), *(path.with_suffix(x) for x in (".txt", ".jsonl"))
    write_collection(documents_path(data, "hi-songs"), texts, documents, _LINES)
    draws = {field: _draws(some, rng) for field, some in _invented(data, names, rng).items()}
    with texts.open(encoding="utf-8") as lines, records.open("w", encoding="utf-8") as file:
        for line in lines:
            record = json.loads(line) | {"plays": int(rng.lognormvariate(8, 3))}
            for field, drawn in draws.items():
                size = rng.choice(_LIST_SIZES.get(field, (1,)))
                record[field] = ", ".join(next(drawn) for _ in range(size))
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    texts.unlink()
    index_files([records], path)
    records.unlink()


def _with_names(path: Path, lines: list[str]) -> tuple[list[str], list[str]]:
    """Each line with a name of its best hit, and queries of one or two such names alone."""
    rng, named, names = random.Random(0), [], []
    for line, hits in zip(lines, Index.open(path).search_many(lines, 1), strict=True):
        for hit in hits:
            two = [hit.metadata[x].split(", ")[0].lower() for x in rng.sample(list(NAME_SHARES), 2)]
            named.append(f"{line} {two[0]}")
            names.append(" ".join(two[: rng.choice((1, 2))]))
    return named, names


def measure(data: Path, scratch: Path, documents: int | None) -> list[Figure]:
    """The ratios that have targets, on hi-catalogue. The synthetic one has so many `documents`."""

    def queries(collection: str, name: str) -> list[str]:
        return list(load(data, QuerySet(collection, name), "test").queries.values())[:QUERIES]

    index_files([documents_path(data, CATALOGUE)], path := scratch / CATALOGUE)
    lines = queries("hi-songs", "roman-to-native")
    named, names = (queries(CATALOGUE, name) for name in ("line-and-name", "names"))
    with timing.cores(1):
        figures = _timed(CATALOGUE, path, _workloads(lines, named, names, "year"))
    _build_synthetic(data, path := scratch / "synthetic-catalogue", documents or DOCUMENTS, NAMES)
    with timing.cores(1):
        _timed(f"{NAMES:,} names", path, _workloads(lines, *_with_names(path, lines), "plays"))
    return figures
