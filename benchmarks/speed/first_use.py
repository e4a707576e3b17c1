"""The first `demo` after an install, which compiles the kernels."""

import compileall
import os
import resource
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.report import Figure, print_table, ratio_of
from benchmarks.speed import timing

ROUNDS, TARGET = 3, 2
CORES = {"one core": 1, "two cores": 2}


class Seconds(NamedTuple):
    elapsed: float
    cpu: float  # of all its processes


def first_demo(checkout: Path) -> Seconds:
    """With no kernel on disk."""
    with TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": cache}
        command, cpu = [sys.executable, "-P", "-m", "lipisearch", "demo"], _cpu()
        elapsed, _ = timing.timed(
            lambda: subprocess.run(command, env=environment, check=True, capture_output=True)
        )
    return Seconds(elapsed, _cpu() - cpu)


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(before: Path | None, rounds: int = ROUNDS) -> list[Figure]:
    """`before` is another checkout, such as that of 0.4.0. Each round has both in turn."""
    sides = {"now": Path(__file__).parents[2]} | ({"before": before.resolve()} if before else {})
    for checkout in sides.values():
        compileall.compile_dir(checkout / "lipisearch", quiet=1)  # as pip does
    times = defaultdict[tuple[str, str], list[Seconds]](list)
    for _ in range(rounds):
        for cores, count in CORES.items():
            with timing.cores(count):
                for side, checkout in sides.items():
                    times[side, cores].append(first_demo(checkout))
    rows = (
        (f"{side}, {cores}", *map(timing.with_range, zip(*each, strict=True)))
        for (side, cores), each in times.items()
    )
    print_table(("The first `demo`", "s", "CPU s"), rows)
    return [
        ratio_of(
            f"the first `demo` over the other checkout's, {cores}",
            (x.elapsed for x in times["before", cores]),
            (x.elapsed for x in times["now", cores]),
            TARGET,
        )
        for cores in (CORES if before else ())
    ]
