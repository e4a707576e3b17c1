"""Queries a second on a cluster, singly and in a batch, beside those of another checkout.

Each checkout loads an index of its own, and searches it in a new process. They take turns, and each
round has other topics. A node compiles its Java code during its first thousands of searches, so
each checkout first searches the dev topics for the same time. CPU time is that of the client and of
all the nodes together.
"""

import json
import tempfile
import urllib.request
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError

from benchmarks.query_sets import MEASURE, documents_path, read_documents, shuffled
from benchmarks.report import Figure, print_table, ratio_of
from benchmarks.slowdown import run
from benchmarks.speed.synthetic import write_collection
from benchmarks.speed.timing import with_range
from lipisearch.eval.trec import Run

COLLECTION, SHARDS, TARGET = "hi-songs", 3, 5
ROUNDS, QUERIES, WARM_UP_SECONDS = 3, 150, 45
WAYS = ("singly", "in a batch")
_FIRST_QUERIES = 50
"""Queries with which a new process loads its models and kernels."""
LOAD = f"""
import sys
from lipisearch import index_files
index_files([sys.argv[1]], input(), shards={SHARDS}, replicas=0)
"""
WARM_UP = """
import itertools, json, sys, time
from lipisearch import Index
url, queries, seconds = json.load(sys.stdin)
index, queries = Index.open(url), itertools.cycle(queries)
index.search_many([next(queries)], plain=True)
end = time.monotonic() + seconds
while time.monotonic() < end:
    index.search_many([next(queries)], plain=True)
"""
SEARCH = """
import json, sys, time, urllib.request
from lipisearch import Index
url, first, singly, batch = json.load(sys.stdin)
index = Index.open(url)

def clocks():
    with urllib.request.urlopen(url.rpartition("/")[0] + "/_nodes/stats/process") as reply:
        nodes = json.load(reply)["nodes"].values()
    on_nodes = sum(x["process"]["cpu"]["total_in_millis"] for x in nodes) / 1000
    return time.perf_counter(), time.process_time() + on_nodes

def timed(batches):
    time.sleep(1.1)  # a node keeps its statistics for a second
    before = clocks()
    found = [hits for queries in batches for hits in index.search_many(queries, plain=True)]
    seconds = time.perf_counter() - before[0]
    time.sleep(1.1)
    return seconds, clocks()[1] - before[1], [{x.id: x.score for x in hits} for hits in found]

index.search_many(first, plain=True)
for query in first:
    index.search_many([query], plain=True)
print(json.dumps([timed([[query] for query in singly]), timed([batch])]))
"""


class Side(NamedTuple):
    name: str
    checkout: Path
    url: str


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    hits: list[dict[str, float]]


def count_of(url: str, kind: str) -> int:
    """How many `docs` or `segments` an index has, or 0 if there is no such index."""
    try:
        with urllib.request.urlopen(f"{url}/_stats/{kind}") as reply:
            return int(json.load(reply)["_all"]["primaries"][kind]["count"])
    except HTTPError:
        return 0


def load_missing(sides: list[Side], data: Path, scale: int) -> None:
    """The sides load at the same time. An index whose load was interrupted is loaded again."""
    documents = scale * len(read_documents(data, COLLECTION))
    if not (missing := [side for side in sides if count_of(side.url, "docs") < documents]):
        return
    with tempfile.TemporaryDirectory() as scratch:
        source = real = documents_path(data.resolve(), COLLECTION)
        if scale > 1:
            source = Path(scratch) / "docs.jsonl"
            write_collection(real, source, documents)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda side: run(side.checkout, LOAD, source, input=side.url), missing))


def timed(side: Side, first: list[str], queries: list[list[str]]) -> list[Timing]:
    """There is a list of queries for each of the `WAYS`."""
    _, output = run(side.checkout, SEARCH, input=json.dumps([side.url, first, *queries]))
    return [Timing(*timing) for timing in json.loads(output)]


def measure(data: Path, url: str, before: Path | None, scale: int) -> list[Figure]:
    """A larger `scale` is synthetic, and has no nDCG."""
    name = f"{url}-{COLLECTION}" + f"-{scale}x" * (scale > 1)
    sides = [Side("now", Path(__file__).parents[1], name)]
    sides += [Side("before", before.resolve(), f"{name}-before")] if before else []
    load_missing(sides, data, scale)
    topics = shuffled(data, COLLECTION, "test")
    dev = list(shuffled(data, COLLECTION, "dev").queries.values())
    for side in sides:
        run(side.checkout, WARM_UP, input=json.dumps([side.url, dev, WARM_UP_SECONDS]))
    qids, found = cycle(topics.queries), defaultdict[str, Run](dict)
    rates, cpu = (defaultdict[tuple[str, str], list[float]](list) for _ in range(2))
    for _ in range(ROUNDS):
        chosen = [list(islice(qids, QUERIES)) for _ in WAYS]
        queries = [[topics.queries[qid] for qid in some] for some in chosen]
        for side in sides:
            timings = timed(side, dev[:_FIRST_QUERIES], queries)
            for way, some, timing in zip(WAYS, chosen, timings, strict=True):
                rates[side.name, way].append(QUERIES / timing.seconds)
                cpu[side.name, way].append(1000 * timing.cpu_seconds / QUERIES)
                found[side.name].update(zip(some, timing.hits, strict=True))

    def row(side: Side) -> list[object]:
        judged = topics._replace(qrels={qid: topics.qrels[qid] for qid in found[side.name]})
        score = f"{judged.evaluate(found[side.name]).means[MEASURE]:.4f}" if scale == 1 else None
        cells = (with_range(x[side.name, way]) for x in (rates, cpu) for way in WAYS)
        return [side.name, count_of(side.url, "segments"), *cells, score]

    columns = (f"{what} {way}" for what in ("queries/s", "CPU ms") for way in WAYS)
    print_table((f"{scale}× {COLLECTION}", "segments", *columns, MEASURE), map(row, sides))
    return [
        ratio_of(
            f"OpenSearch over the other checkout, {scale}× {COLLECTION}: {way}",
            *(rates["now", way], rates["before", way], TARGET),
        )
        for way in (WAYS if before else ())
    ]
