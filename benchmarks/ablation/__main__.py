"""One table of what each part adds to a search. With --work, the deromanizer's parts instead."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.ablation import search


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--indexes", type=Path, help="keep the indexes here, and use them again")
    peers = parser.add_argument_group("the deromanizer")
    peers.add_argument("--work", type=Path, help="where the peers' models are kept")
    peers.add_argument("--sequitur", type=Path, help="its g2p.py; without it, it is left out")
    args = parser.parse_args()
    if args.work:
        from benchmarks.ablation import deromanizer  # it needs the `bench` extra

        deromanizer.main(args.data, args.work, args.sequitur)
    elif args.sequitur:
        parser.error("--sequitur needs --work")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            search.main(args.data, args.split, args.indexes or Path(scratch))


if __name__ == "__main__":
    main()
