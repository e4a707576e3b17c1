"""The server under load while a writer commits, and for one client beside slow requests."""

import http.client
import random
import string
import time
from collections.abc import Iterator
from itertools import accumulate, count, cycle, islice
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Request, Response

from benchmarks.report import print_table
from benchmarks.server.clients import Load, requested
from benchmarks.server.comparison import CLIENTS
from benchmarks.server.processes import running, serving
from benchmarks.speed.timing import memory, rounded
from lipisearch import Index
from lipisearch.web import schemas
from lipisearch.web.app import create_app
from lipisearch.web.processes import run
from lipisearch.web.sockets import listening
from lipisearch.web.warm_up import warm_up

SLOW_QUERIES = 12


def _serve(port: int, folder: Path, fixed: int | None = None) -> None:
    app = create_app(index := Index.open(folder))
    if fixed:
        reply = b" " * fixed

        @app.get("/api/search")
        async def search(request: Request, asked: Annotated[schemas.Search, Query()]) -> Response:
            return Response(reply, media_type="application/json")

        app.router.routes.insert(0, app.router.routes.pop())
    warm_up(index)
    run(lambda: app, listening("127.0.0.1", port))


def _write(folder: Path, texts: list[str], pause: float) -> None:
    index = Index.open(folder)
    for number in count():
        index.add([{"id": f"new-{number % 50}", "text": texts[number % len(texts)]}])
        time.sleep(pause)


def _paths(queries: list[str]) -> list[str]:
    return [f"/api/search?{urlencode({'q': query})}" for query in queries]


def _measure(
    folder: Path, paths: Iterator[str], seconds: float, fixed: int | None = None
) -> tuple[Load, list[float]]:
    """The load, and the server's memory in MB after each quarter of the time."""
    sizes: list[float] = []

    def until_the_end(pid: int) -> Iterator[str]:
        start = time.perf_counter()
        for quarter in range(1, 5):
            while time.perf_counter() < start + seconds * quarter / 4:
                yield next(paths)
            sizes.append(memory("RssAnon", pid))

    with serving(_serve, folder, fixed) as (port, pid):
        return requested(port, until_the_end(pid), CLIENTS), sizes


def print_loads(folder: Path, queries: list[str], seconds: float, pause: float) -> None:
    paths, rng = _paths(queries), random.Random(0)
    zipf = list(accumulate(1 / rank for rank in range(1, len(paths) + 1)))
    workloads = {  # a number of trailing spaces makes a query miss the cache of replies
        "every query searched": (
            f"{x}{'+' * (n // len(paths))}" for n, x in enumerate(cycle(paths))
        ),
        "queries repeated by Zipf's law": cycle(rng.choices(paths, cum_weights=zipf, k=500_000)),
    }
    with running(_write, folder, queries, pause):
        loads = {name: _measure(folder, own, seconds) for name, own in workloads.items()}
        size = round(mean(next(iter(loads.values()))[0].sizes))
        fixed = _measure(folder, cycle(paths), seconds, size)
    rows = (
        (
            name,
            rounded(load.rate),
            f"{load.rate / fixed[0].rate:.2f}",
            *(rounded(1000 * quantiles(load.latencies, n=100)[cut]) for cut in (49, 98)),
            len(load.errors),
            ", ".join(f"{x:.0f}" for x in sizes),
        )
        for name, (load, sizes) in (loads | {f"a fixed reply of {size:,} bytes": fixed}).items()
    )
    columns = "queries/s", "of the fixed", "p50, ms", "p99, ms", "errors", "MB, by quarter"
    print_table((f"{CLIENTS} clients", *columns), rows)


def _milliseconds(port: int, paths: list[str]) -> list[float]:
    load = requested(port, paths)
    assert not load.errors
    return [1000 * seconds for seconds in load.latencies]


def _start_slow_queries(port: int, rng: random.Random) -> list[http.client.HTTPConnection]:
    """Costly searches: each excludes many phrases of unknown words, and asks for a late page."""
    connections = [http.client.HTTPConnection("127.0.0.1", port) for _ in range(SLOW_QUERIES)]
    for connection in connections:
        words = ("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in count())
        phrases = " ".join(f'-"{" ".join(islice(words, 7))}"' for _ in range(32))
        asked = {"q": f"dil {phrases}", "collapse": True, "offset": 900, "limit": 100}
        connection.request("GET", f"/api/search?{urlencode(asked)}")
    time.sleep(0.2)
    return connections


def print_alone(folder: Path, queries: list[str]) -> None:
    paths, rng = iter(_paths(queries)), random.Random(0)
    with serving(_serve, folder) as (port, _):
        times = {
            "health": _milliseconds(port, ["/api/health"] * 1000),
            "a file of the page": _milliseconds(port, ["/static/page.js"] * 1000),
            "a kept reply": _milliseconds(port, [next(paths)] * 1000),
            "a search": _milliseconds(port, list(islice(paths, 300))),
        }
        for have_hung_up in (True, False):
            clients = "have hung up" if have_hung_up else "wait"
            own = times[f"a search after {SLOW_QUERIES} slow ones, whose clients {clients}"] = []
            for _ in range(10):
                slow = _start_slow_queries(port, rng)
                for connection in slow if have_hung_up else ():
                    connection.close()
                own += _milliseconds(port, list(islice(paths, 10)))
                for connection in slow:
                    connection.close()
    print_table(
        ("One kept-alive client", "p50, ms", "p99, ms"),
        ((x, rounded(median(ms)), rounded(quantiles(ms, n=100)[98])) for x, ms in times.items()),
    )
