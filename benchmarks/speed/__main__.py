"""Time lipisearch beside other engines, through each interface, at scale, and on first use."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import catalogue, opensearch_speed
from benchmarks.report import Figure, print_figures
from benchmarks.server.comparison import beside_meilisearch
from benchmarks.speed import comparison, first_use, interfaces, scale
from benchmarks.speed.peers import PEERS
from benchmarks.speed.plot import write_plot

PARTS = (
    *("default", "two-cores", "peers", "interfaces", "scale", "catalogue"),
    *("server", "first-use", "opensearch", "opensearch-10x"),
)
_NEEDS = {"server": "meilisearch", "opensearch": "opensearch", "opensearch-10x": "opensearch"}
"""The option without which a part is skipped."""


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument(
        "--peers", choices=PEERS, nargs="*", default=PEERS, help="beside bm25s and tantivy"
    )
    parser.add_argument("--threads", type=int, default=1, help="for every engine (default: 1)")
    parser.add_argument("--documents", type=int, help="at scale, only so many short documents")
    parser.add_argument("--meilisearch", type=Path, metavar="PROGRAM", help="the server's peer")
    parser.add_argument("--opensearch", metavar="URL", help="indexes URL-NAME are loaded and left")
    parser.add_argument("--before", type=Path, help="a checkout, for OpenSearch and first use")
    parser.add_argument("--plot", type=Path, default="speed.svg", help="default: speed.svg")
    return parser.parse_args()


def _parts(args: argparse.Namespace, scratch: Path) -> dict[str, Callable[[], list[Figure]]]:
    data, threads, work = args.data, args.threads, comparison.workload(args.data, scratch)
    cluster = data, args.opensearch, args.before
    return {
        "default": lambda: comparison.measure_default(data, work, threads),
        "two-cores": lambda: [
            x._replace(name=f"two cores, {x.name}", target=None)
            for x in comparison.measure_default(data, work, 2)
            if x.target
        ],
        "peers": lambda: comparison.measure_peers(data, work, args.peers, threads),
        "interfaces": lambda: interfaces.measure(data, scratch, threads),
        "scale": lambda: scale.measure(data, work, threads, args.documents),
        "catalogue": lambda: catalogue.measure(data, scratch, args.documents),
        "server": lambda: beside_meilisearch(data, args.meilisearch, scratch),
        "first-use": lambda: first_use.measure(args.before),
        "opensearch": lambda: opensearch_speed.measure(*cluster, 1),
        "opensearch-10x": lambda: opensearch_speed.measure(*cluster, 10),
    }


def main() -> None:
    args, figures = _arguments(), list[Figure]()
    with tempfile.TemporaryDirectory() as scratch:
        parts = _parts(args, Path(scratch))
        for name in args.only:
            print(f"## {name}\n", flush=True)
            if name in _NEEDS and not getattr(args, _NEEDS[name]):
                print(f"Skipped, since it needs --{_NEEDS[name]}.\n")
            elif measured := parts[name]():
                print_figures("Ratio", measured, 2)
                figures += measured
    write_plot([figure for figure in figures if figure.target], args.plot)


if __name__ == "__main__":
    main()
