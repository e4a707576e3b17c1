"""Servers side by side, on the same queries, for ten highlighted hits each.

Each measurement has a new process, which first answers other queries, and then sees each query
once. Rounds go over the servers in turn.
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import product
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple, Protocol
from urllib.parse import urlencode

from benchmarks.query_sets import documents_path, shuffled
from benchmarks.report import Figure, print_table, ratio_of
from benchmarks.server.clients import Load, requested
from benchmarks.server.meilisearch import Meilisearch, get
from benchmarks.server.processes import serving
from benchmarks.speed.comparison import COLLECTION
from benchmarks.speed.timing import rounded, with_range
from lipisearch import Index, index_files
from lipisearch.indexer.store.segment import parsed
from lipisearch.kernels.threads import threads
from lipisearch.web.server import serve

CLIENTS, ROUNDS = 32, 3
_TYPED_FRACTION = 20
"""One in so many queries is typed, which makes about as many requests as there are queries."""
_COUNTED_REPLIES = 100


class Server(Protocol):
    name: str

    def serving(self) -> AbstractContextManager[int]: ...

    def path(self, query: str, is_unfinished: bool) -> str: ...


class Ours:
    def __init__(self, folder: Path, workers: int) -> None:
        self._folder, self._workers = folder, workers
        self.name = "lipisearch" + f", {workers} workers" * (workers > 1)

    @contextmanager
    def serving(self) -> Iterator[int]:
        with serving(_serve, self._folder, self._workers, workers=self._workers) as (port, _):
            yield port

    def path(self, query: str, is_unfinished: bool) -> str:
        return f"/api/search?{urlencode({'q': query})}" + "&prefix=1" * is_unfinished


def _serve(port: int, folder: Path, workers: int) -> None:
    sys.stdin = None  # uvicorn's workers would reopen it, but do not inherit this process's
    serve(Index.open(folder), "127.0.0.1", port, workers=workers, kept_bytes=0)


class Workload(NamedTuple):
    name: str
    clients: int
    is_typed: bool
    target: int | None  # the ratio to the peer's rate

    def paths(self, server: Server, queries: list[str]) -> list[str]:
        if self.is_typed:
            typed = queries[::_TYPED_FRACTION]
            queries = [query[:end] for query in typed for end in range(1, len(query) + 1)]
        return [server.path(query, self.is_typed) for query in queries]


WORKLOADS = (
    Workload("one kept-alive client", 1, False, 4),
    Workload(f"{CLIENTS} clients", CLIENTS, False, 8),
    Workload("typing letter by letter", 1, True, None),
)


def _measured(
    server: Server, work: Workload, warm_up: list[str], queries: list[str]
) -> tuple[Load, float]:
    """The load, and the mean number of hits in a reply."""
    paths = work.paths(server, queries)
    with server.serving() as port:
        requested(port, work.paths(server, warm_up), work.clients)
        load = requested(port, paths, work.clients)
        if load.errors:
            raise RuntimeError(f"{server.name} answered {load.errors[0]!r}")
        counted = paths[:: len(paths) // _COUNTED_REPLIES + 1]
        return load, mean(len(get(port, path)["hits"]) for path in counted)


def beside_meilisearch(data: Path, program: Path, scratch: Path) -> list[Figure]:
    """Print the median of the rounds, with the least and the most."""
    topics, figures = (shuffled(data, COLLECTION, split) for split in ("dev", "test")), []
    warm_up, queries = (list(x.queries.values()) for x in topics)
    index_files([documents_path(data, COLLECTION)], folder := scratch / "served")
    records = [parsed(x.stored.decode()) for x in Index.open(folder).documents()]
    peer = Meilisearch(program, scratch / "meilisearch", records)
    print(
        f"Each server has the same documents and all cores, and warms up on {len(warm_up):,} other "
        f"queries before these {len(queries):,}. No reply is cached. Both return ten hits with "
        "their metadata, and a highlighted title and snippet. lipisearch has its defaults. "
        f"{peer.name} has its own, typo tolerance included, but searches only titles and texts, "
        "and cannot match across scripts.\n"
    )
    for work in WORKLOADS:
        counts = sorted({1, min(threads(), work.clients)})
        servers: list[Server] = [*(Ours(folder, count) for count in counts), peer]
        results: dict[Server, list[tuple[Load, float]]] = {server: [] for server in servers}
        for _, server in product(range(ROUNDS), servers):
            results[server].append(_measured(server, work, warm_up, queries))
        columns = "queries/s", "p50, ms", "p99, ms", "hits", "bytes"
        print_table((work.name, *columns), (_row(x.name, results[x]) for x in servers))
        ours, theirs = ([load.rate for load, _ in results[x]] for x in servers[-2:])
        figures.append(ratio_of(f"server over Meilisearch: {work.name}", ours, theirs, work.target))
    return figures


def _row(name: str, results: list[tuple[Load, float]]) -> list[str]:
    (first, hits), rates = results[0], [load.rate for load, _ in results]
    cuts = [quantiles(load.latencies, n=100) for load, _ in results]
    latencies = (rounded(median(1000 * x[cut] for x in cuts)) for cut in (49, 98))
    return [name, with_range(rates), *latencies, f"{hits:.1f}", rounded(mean(first.sizes))]
