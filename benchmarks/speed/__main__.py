"""Time lipisearch beside other engines, through each interface, at scale, and on first use."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.report import Figure, print_figures
from benchmarks.speed import comparison, first_use, interfaces, scale
from benchmarks.speed.peers import PEERS
from benchmarks.speed.plot import write_plot

PARTS = ("default", "peers", "interfaces", "scale", "first-use")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument(
        "--peers", choices=PEERS, nargs="*", default=PEERS, help="beside bm25s and tantivy"
    )
    parser.add_argument("--threads", type=int, default=1, help="for every engine (default: 1)")
    parser.add_argument("--documents", type=int, help="at scale, only so many short documents")
    parser.add_argument("--plot", type=Path, default="speed.svg", help="default: speed.svg")
    parser.add_argument("--before", type=Path, help="another checkout, for first-use")
    args = parser.parse_args()
    figures: list[Figure] = []
    with tempfile.TemporaryDirectory() as scratch:
        work = comparison.workload(args.data, Path(scratch))
        if "default" in args.only:
            figures += comparison.measure_default(args.data, work, args.threads)
        if "peers" in args.only:
            figures += comparison.measure_peers(args.data, work, args.peers, args.threads)
        if "interfaces" in args.only:
            figures += interfaces.measure(args.data, work.folder, args.threads)
        if "scale" in args.only:
            figures += scale.measure(args.data, work, args.threads, args.documents)
    if "first-use" in args.only:
        figures += first_use.measure(args.before)
    print_figures("Ratio", figures, 2)
    write_plot(figures, args.plot)


if __name__ == "__main__":
    main()
