"""Coordinate search over the ranking's tuned settings, on the dev topics.

Usage: python -m benchmarks.tune DATA
"""

import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.query_sets import QUERY_SETS, build_indexes
from lipisearch import BM25
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.retrieval.searcher import search
from lipisearch.retrieval.settings import Settings

SCORER = ("k1", "b")
TUNED = (
    "alignment_weight",
    "sharpness",
    "trust",
    "whole_title_weight",
    "shared_words_weight",
    "sound_weight",
    "spelling_weight",
    "title_weight",
    "long_query_words",
    "gap_scale",
    "boundary_cost",
    "doubt_scale",
    *SCORER,
)
STEP = 1.5
LEAST_GAIN = 0.0002
"""Smaller gains in mean nDCG@10 are noise."""


def main(data: Path, scratch: Path) -> None:
    snapshots = {name: Snapshot(index.path) for name, index in build_indexes(data, scratch).items()}

    @cache
    def score(*values: float) -> float:
        named: dict[str, Any] = dict(zip(TUNED, values, strict=True))
        scorer = BM25(named.pop("k1"), min(named.pop("b"), 1))
        ranking = partial(
            search, k=10, scorer=scorer, align=True, settings=Settings()._replace(**named)
        )
        scores = [
            s.ndcg(data, "dev", partial(ranking, snapshots[s.collection])) for s in QUERY_SETS
        ]
        print(*values, "|", *(f"{s:.3f}" for s in scores), f"{mean(scores):.4f}", file=sys.stderr)
        return mean(scores)

    best = [getattr(BM25() if name in SCORER else Settings(), name) for name in TUNED]
    start = None
    while best != start:
        start = best
        for place in range(len(TUNED)):
            for factor in (STEP, 1 / STEP):
                trial = [*best[:place], float(f"{best[place] * factor:.2g}"), *best[place + 1 :]]
                if score(*trial) > score(*best) + LEAST_GAIN:
                    best = trial
                    break
    for name, value in zip(TUNED, best, strict=True):
        print(f"{name} = {value}")
    print(f"mean nDCG@10 = {score(*best):.4f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
