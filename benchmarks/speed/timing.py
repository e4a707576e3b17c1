"""Timing engines. Each build and each search has a new process, so caches start empty."""

import gc
import multiprocessing
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TypeVar

import numpy as np

from benchmarks.speed.engines import Engine, Results

_Result = TypeVar("_Result")
_MOST_SINGLY = 1000


class Built(NamedTuple):
    seconds: float
    memory: float  # the process's peak, in MB
    size: float  # in MB


class Searched(NamedTuple):
    batched: float  # queries a second
    singly: float  # the same, one query at a time
    p50: float  # latency of single queries, in ms
    p99: float


COLUMNS = ("build, s", "peak, MB", "size, MB", "queries/s", "singly", "p50, ms", "p99, ms")


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 3 else f"{value:.2f}"


def with_range(values: Sequence[float]) -> str:
    return f"{rounded(median(values))} ({rounded(min(values))} to {rounded(max(values))})"


def cells(*figures: Built | Searched) -> list[str]:
    return [rounded(value) for row in figures for value in row]


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Confine this process, and those that it starts, to so many cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def apart(function: Callable[..., _Result], *arguments: object) -> _Result:
    """Call it in a new process, whose output is dropped."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _silence) as pool:
        return pool.submit(function, *arguments).result()


def _silence() -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def timed(function: Callable[..., _Result], *arguments: object) -> tuple[float, _Result]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def memory(field: str, pid: int | str = "self") -> float:
    """A line of /proc's status, in MB. Unlike getrusage's, its peak is not inherited."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def build(engine: Engine) -> Built:
    shutil.rmtree(engine.folder, ignore_errors=True)
    return apart(_build, engine)


def search(engine: Engine, sample: int | None = None) -> tuple[Searched, dict[int, Any]]:
    """The figures, and the batch's results by the query's number."""
    total = len(engine.work.queries("test"))
    count = min(engine.sample or total, sample or total)
    chosen = _spread(total, count)
    seconds, results = apart(_batch, engine, chosen)
    each = np.array(apart(_singly, engine, _spread(total, min(count, _MOST_SINGLY))))
    p50, p99 = np.percentile(each, [50, 99]) * 1000
    figures = Searched(count / seconds, 1 / each.mean(), p50, p99)
    return figures, dict(zip(chosen, results, strict=True))


def _spread(total: int, count: int) -> list[int]:
    return [i * total // count for i in range(count)]


def _build(engine: Engine) -> Built:
    engine.load()
    seconds, _ = timed(engine.build)
    return Built(seconds, memory("VmHWM"), engine.size() / 1e6)


def _ready(engine: Engine, chosen: list[int]) -> list[Any]:
    engine.open()
    dev, test = engine.work.queries("dev"), engine.work.queries("test")
    warm_up = [engine.prepare(dev[i]) for i in _spread(len(dev), engine.warm_up)]
    engine.search(warm_up)
    engine.search(warm_up[:1])
    queries = [engine.prepare(test[i]) for i in chosen]
    del dev, test
    gc.collect()  # of what this harness has left
    return queries


def _batch(engine: Engine, chosen: list[int]) -> tuple[float, Results]:
    seconds, found = timed(engine.search, _ready(engine, chosen))
    return seconds, engine.results(found)


def _singly(engine: Engine, chosen: list[int]) -> list[float]:
    return [timed(engine.search, [query])[0] for query in _ready(engine, chosen)]
