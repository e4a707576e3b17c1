"""Coordinate search over the ranking's tuned settings, on the dev topics."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import english
from benchmarks.query_sets import ALL_SETS, ENGLISH, FRAGMENTS, MEASURE, build, load, load_slips
from lipisearch import BM25, LipisearchError, Settings

SCORER = ("k1", "b")
FIXED = (
    "language_prior",
    "min_language_odds",
    "early_stop_similarity",
    "native_strictness",
    "exact_weight",
    "min_similarity",
    "sound_alike_cost",
    "rare_native_weight",
)
TUNED = (
    *SCORER,
    *(n for n, v in Settings()._asdict().items() if isinstance(v, float) and n not in FIXED),
)
STEP = 1.5
MIN_GAIN = 0.0002
"""Smaller gains in mean nDCG@10 are noise."""
FRAGMENT_WEIGHT, SLIP_WEIGHT = 2.0, 0.1
"""Against 1 for the other sets. Finding a song by a line is the main use; slips are made up."""


def main(data: Path, descriptions: Path, scratch: Path) -> None:
    english.write_collection(descriptions, scratch)
    sets = [load(data, query_set, "dev") for query_set in ALL_SETS]
    weights = [FRAGMENT_WEIGHT if query_set in FRAGMENTS else 1 for query_set in ALL_SETS]
    slips, plain = load_slips(data, "dev")[1:], load(scratch, ENGLISH, "dev")
    indexes = build(data, sets, scratch) | build(scratch, [plain], scratch)
    sets, weights = [*sets, plain, *slips], [*weights, 1] + [SLIP_WEIGHT] * len(slips)

    @cache
    def score(*values: float) -> float:
        named: dict[str, Any] = dict(zip(TUNED, values, strict=True))
        try:
            scorer, settings = BM25(named.pop("k1"), named.pop("b")), Settings(**named).checked()
        except LipisearchError:  # a step has left the allowed range
            return 0
        options = {"scorer": scorer, "settings": settings}
        with ThreadPoolExecutor() as pool:
            results = pool.map(lambda s: s.search(indexes[s.collection], **options), sets)
            scores = [result.means[MEASURE] for result in results]
        mean = fmean(scores, weights)
        print(*values, "|", *(f"{s:.3f}" for s in scores), f"{mean:.4f}", file=sys.stderr)
        return mean

    best = [getattr(BM25() if name in SCORER else Settings(), name) for name in TUNED]
    start = None
    while best != start:
        start = best
        for i in range(len(TUNED)):
            for factor in (STEP, 1 / STEP):
                trial = [*best[:i], float(f"{best[i] * factor:.2g}"), *best[i + 1 :]]
                if score(*trial) > score(*best) + MIN_GAIN:
                    best = trial
                    break
    for name, value in zip(TUNED, best, strict=True):
        print(f"{name} = {value}")
    print(f"weighted mean {MEASURE} = {score(*best):.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tune", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("descriptions", type=Path, help="Debian's Translation-en.xz")
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
