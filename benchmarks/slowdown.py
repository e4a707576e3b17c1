"""An index of Hindi and Bengali in this checkout and in another: nDCG, build, search, start-up.

Each step runs in a new process on one core, and the two checkouts take turns.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.query_sets import MEASURE, QUERY_SETS, Topics, documents_path, load
from benchmarks.report import print_table

COLLECTIONS = ("hi-songs", "bn-songs")
BUILD = """
import sys
from lipisearch import index_files
index_files(sys.argv[2:], sys.argv[1], replace=True)
"""
START = """
import sys
from lipisearch import Index
Index.open(sys.argv[1]).search("chand ki raat")[0].snippet
"""
SEARCH = """
import json, sys, time
from lipisearch import Index
index, queries = Index.open(sys.argv[1]), json.load(sys.stdin)
index.search_many(["chand ki raat", "চাঁদের আলো", "amar sonar bangla", "चाँद की रात"], plain=True)
times = [time.process_time()]
found = index.search_many(queries, plain=True)
times.append(time.process_time())
for query in queries:
    index.search_many([query], plain=True)
times.append(time.process_time())
print(json.dumps([times, [{hit.id: hit.score for hit in hits} for hits in found]]))
"""


def run(checkout: Path, program: str, *arguments: Path, input: str = "") -> tuple[float, str]:
    """A program's CPU seconds and output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command, env = (
        [sys.executable, "-c", program, *map(str, arguments)],
        {"PYTHONPATH": str(checkout)},
    )
    output = subprocess.check_output(
        command, cwd=checkout, env=os.environ | env, input=input, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def measured(checkout: Path, data: Path, sets: list[Topics], index: Path) -> dict[str, float]:
    sources = [documents_path(data, name) for name in COLLECTIONS]
    figures = {"build, s": run(checkout, BUILD, index, *sources)[0]}
    figures["start-up and one search, s"] = min(run(checkout, START, index)[0] for _ in range(3))
    queries = [query for topics in sets for query in topics.queries.values()]
    times, found = json.loads(run(checkout, SEARCH, index, input=json.dumps(queries))[1])
    figures["search in a batch, ms"] = 1000 * (times[1] - times[0]) / len(queries)
    figures["search singly, ms"] = 1000 * (times[2] - times[1]) / len(queries)
    rows = iter(found)
    for topics in sets:
        result = topics.evaluate(dict(zip(topics.queries, rows, strict=False)))
        figures[f"{MEASURE}, {topics.name}"] = result.means[MEASURE]
    return figures


def main(data: Path, before: Path, split: str, rounds: int, scratch: Path) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    sets = [load(data, x, split) for x in QUERY_SETS if x.collection in COLLECTIONS]
    checkouts = [before.resolve(), Path(__file__).parents[1]]
    figures = defaultdict[str, tuple[list[float], ...]](lambda: ([], []))
    for _ in range(rounds):
        for side, checkout in enumerate(checkouts):
            for name, value in measured(
                checkout, data.resolve(), sets, scratch / str(side)
            ).items():
                figures[name][side].append(value)
    medians = ((name, median(sides[0]), median(sides[1])) for name, sides in figures.items())
    rows = ((name, f"{a:.3f}", f"{b:.3f}", f"{b / a:.3f}") for name, a, b in medians)
    print_table(("Median", "before", "now", "ratio"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.slowdown", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("before", type=Path, help="the other checkout")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--rounds", type=int, default=5, help="the first may compile kernels")
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
