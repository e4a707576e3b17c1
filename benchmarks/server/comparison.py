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

from benchmarks.report import print_table
from benchmarks.server.clients import Load, requested
from benchmarks.server.meilisearch import get
from benchmarks.server.processes import serving
from benchmarks.speed.timing import rounded
from lipisearch import Index
from lipisearch.web.server import serve

CLIENTS = 32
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


def _spread(values: list[float]) -> str:
    return f"{rounded(median(values))} ({rounded(min(values))} to {rounded(max(values))})"


def compare(
    folder: Path, peer: Server, warm_up: list[str], queries: list[str], rounds: int, workers: int
) -> None:
    """Print the median of the rounds, with the least and the most."""
    print(
        f"Each server has the same documents and all cores, and warms up on {len(warm_up):,} other "
        f"queries before these {len(queries):,}. No reply is cached. Both return ten hits with "
        "their metadata, and a highlighted title and snippet. lipisearch has its defaults. "
        f"{peer.name} has its own, typo tolerance included, but searches only titles and texts, "
        "and cannot match across scripts.\n"
    )
    for work in WORKLOADS:
        counts = sorted({1, min(workers, work.clients)})
        servers = [*(Ours(folder, count) for count in counts), peer]
        results: dict[Server, list[tuple[Load, float]]] = {server: [] for server in servers}
        for _, server in product(range(rounds), servers):
            results[server].append(_measured(server, work, warm_up, queries))
        theirs = [load.rate for load, _ in results[peer]]
        target = f" (target {work.target})" if work.target else ""
        columns = "queries/s", f"over {peer.name}{target}", "p50, ms", "p99, ms", "hits", "bytes"
        print_table((work.name, *columns), (_row(x.name, results[x], theirs) for x in servers))


def _row(name: str, results: list[tuple[Load, float]], theirs: list[float]) -> list[str]:
    (first, hits), rates = results[0], [load.rate for load, _ in results]
    ratios = [rate / other for rate, other in zip(rates, theirs, strict=True)]
    cuts = [quantiles(load.latencies, n=100) for load, _ in results]
    latencies = ([1000 * x[cut] for x in cuts] for cut in (49, 98))
    spreads = map(_spread, (rates, ratios, *latencies))
    return [name, *spreads, f"{hits:.1f}", rounded(mean(first.sizes))]
