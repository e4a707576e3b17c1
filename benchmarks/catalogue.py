"""What names, facets and sorting cost beside a plain query, on hi-catalogue and at scale.

Times are processor times, and the best of a few rounds. The first round, which builds what a
snapshot keeps, is reported apart.
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.query_sets import QuerySet, documents_path, load
from benchmarks.report import print_table
from benchmarks.speed.synthetic import write_collection
from lipisearch import Index, index_files
from lipisearch.indexer.readers import read_documents

CATALOGUE = "hi-catalogue"
FACETS = ("singer", "composer", "film", "year")
NAMES_TARGET, FACETS_TARGET = 1.5, 2.0
NAME_SHARES = {"film": 0.5, "singer": 0.15, "composer": 0.1, "lyricist": 0.1, "cast": 0.15}
"""How the distinct names of the synthetic catalogue are divided among its fields."""
_LIST_SIZES = {"singer": (1, 1, 2), "cast": (2, 3, 4)}
_LINES = 6


class Workload(NamedTuple):
    name: str
    queries: list[str]
    options: dict[str, Any]
    baseline: str | None = None  # the name of the workload that it is compared with
    target: float | None = None


def _workloads(lines: list[str], named: list[str], names: list[str], number: str) -> list[Workload]:
    facets: dict[str, Any] = {"facets": FACETS}
    filtered: dict[str, Any] = {"filters": ["year:1960..1969"]}
    return [
        Workload("a line", lines, {}),
        Workload("a line and a name", named, {}, "a line", NAMES_TARGET),
        Workload("names", names, {}, "a line", NAMES_TARGET),
        Workload("a line, with facets", lines, facets, "a line", FACETS_TARGET),
        Workload(
            "a line and a name, with facets", named, facets, "a line and a name", FACETS_TARGET
        ),
        Workload("names, with facets", names, facets, "names", FACETS_TARGET),
        Workload("a line, filtered", lines, filtered, "a line"),
        Workload("a line, filtered, with facets", lines, filtered | facets, "a line, filtered"),
        Workload("a line, sorted", lines, {"sort": "-year"}, "a line"),
        Workload("names, sorted", names, {"sort": "-year"}, "names"),
        Workload("a line, boosted", lines, {"boost": number}, "a line"),
        Workload("names, boosted", names, {"boost": number}, "names"),
        Workload("everything, sorted, with facets", [""] * 20, facets | {"sort": number}, "a line"),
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


def measure(title: str, path: Path, works: list[Workload], rounds: int) -> bool:
    """Prints a table, and returns whether single queries meet the targets."""
    index, firsts = Index.open(path), {}
    for work in works:
        firsts[work.name] = _seconds(partial(index.search, work.queries[0], **work.options))
    best = {(x.name, how): float("inf") for x in works for how in (_singly, _batched)}
    for _ in range(rounds + 1):
        for work in works:
            for how in (_singly, _batched):
                each = _seconds(partial(how, index, work)) / len(work.queries)
                best[work.name, how] = min(best[work.name, how], each)
    rows, is_met = [], True
    for name, _, _, baseline, target in works:
        times = best[name, _singly], best[name, _batched]
        ratios = [best[name, x] / best[baseline or name, x] for x in (_singly, _batched)]
        is_met &= not target or ratios[0] <= target
        cells = [*(f"{1000 * x:.2f}" for x in times), *(baseline and f"{x:.2f}" for x in ratios)]
        rows.append((name, *cells[:2], baseline, *cells[2:], target, f"{firsts[name]:.2f}"))
    columns = "singly, ms", "in a batch, ms", "over", "singly", "in a batch", "target", "first, s"
    print_table((f"{title}, {len(index):,} documents", *columns), rows)
    return is_met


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


def build_synthetic(data: Path, path: Path, documents: int, names: int) -> None:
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
    index_files([records], draft := path.with_suffix(".draft"))
    draft.rename(path)  # an interrupted build must not be reused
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


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.catalogue", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("indexes", type=Path, help="where indexes are built, and kept for reuse")
    parser.add_argument("--documents", type=int, default=1_000_000, help="0 for hi-catalogue alone")
    parser.add_argument("--names", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=300, help="of each kind")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    def queries(collection: str, name: str) -> list[str]:
        topics = load(args.data, QuerySet(collection, name), "dev")
        return list(topics.queries.values())[: args.queries]

    args.indexes.mkdir(parents=True, exist_ok=True)
    if not (path := args.indexes / CATALOGUE).exists():
        index_files([documents_path(args.data, CATALOGUE)], path)
    lines = queries("hi-songs", "roman-to-native")
    named, names = (queries(CATALOGUE, name) for name in ("line-and-name", "names"))
    is_met = measure(CATALOGUE, path, _workloads(lines, named, names, "year"), args.rounds)
    if args.documents:
        if not (path := args.indexes / f"synthetic-{args.documents}-{args.names}").exists():
            build_synthetic(args.data, path, args.documents, args.names)
        works = _workloads(lines, *_with_names(path, lines), "plays")
        measure(f"{args.names:,} names", path, works, args.rounds)
    return not is_met


if __name__ == "__main__":
    sys.exit(main())
