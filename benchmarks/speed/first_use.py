"""The first `demo` after an install, which compiles the kernels."""

import compileall
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Figure, print_table, ratio_of
from benchmarks.speed import timing

ROUNDS, TARGET = 3, 2


def first_demo(checkout: Path) -> float:
    """Its seconds, with no kernel on disk."""
    compileall.compile_dir(checkout / "lipisearch", quiet=1)  # as pip does
    with TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-P", "-m", "lipisearch", "demo"]
        return timing.timed(
            lambda: subprocess.run(command, env=environment, check=True, capture_output=True)
        )[0]


def measure(before: Path | None) -> list[Figure]:
    """`before` is another checkout, such as that of 0.4.0. Each round has both in turn."""
    sides = {"now": Path(__file__).parents[2]} | ({"before": before.resolve()} if before else {})
    with timing.cores(1):
        rounds = [list(map(first_demo, sides.values())) for _ in range(ROUNDS)]
    times = dict(zip(sides, zip(*rounds, strict=True), strict=True))
    print_table(("The first `demo`", "s"), ((x, timing.with_range(times[x])) for x in sides))
    name = "the first `demo` over the other checkout's"
    return [ratio_of(name, times["before"], times["now"], TARGET)] if before else []
