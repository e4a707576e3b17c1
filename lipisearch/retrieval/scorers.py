"""The first stage's scoring models: BM25 and divergence from randomness."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.segment import DOC_BITS, MAX_DOCS
from lipisearch.kernel import Array, inner

_BM25, _DFR = 0, 1


def idf(df: Array, doc_count: int) -> Array:
    """Lucene's inverse document frequency, which is never negative."""
    values: Array = np.log1p((doc_count - df + 0.5) / (df + 0.5))
    return values


@dataclass(frozen=True)
class BM25:
    """Lucene's BM25: `idf tf / (tf + k1 (1 - b + b dl / avgdl))`."""

    needs_cf: ClassVar = False
    k1: float = 0.33
    b: float = 0.5

    def __post_init__(self) -> None:
        if not (0 <= self.k1 < math.inf and 0 <= self.b <= 1):
            raise LipisearchError(f"BM25 needs k1 >= 0 and b from 0 to 1, not {self}")

    def constants(
        self, df: Array, cf: Array, doc_count: int, total_terms: int
    ) -> tuple[Array, Array]:
        """What `accumulate` takes: the values shared by all terms, and one value per term."""
        per_length = self.k1 * self.b * doc_count / max(total_terms, 1)
        return np.array([_BM25, self.k1 * (1 - self.b), per_length]), idf(df, doc_count)


@dataclass(frozen=True)
class DFR:
    """Lucene 4's basic model BE (Bose-Einstein), after-effect L (Laplace), normalization H3."""

    needs_cf: ClassVar = True
    mu: float = 800.0

    def __post_init__(self) -> None:
        if not 0 < self.mu < math.inf:
            raise LipisearchError(f"DFR needs mu > 0, not {self}")

    def constants(
        self, df: Array, cf: Array, doc_count: int, total_terms: int
    ) -> tuple[Array, Array]:
        """What `accumulate` takes: the values shared by all terms, and one value per term."""
        return np.array([_DFR, self.mu, doc_count, total_terms], np.float64), cf.astype(np.float64)


Scorer = BM25 | DFR
SCORERS: dict[str, Scorer] = {"bm25": BM25(), "dfr": DFR()}


@inner
def _stirling(n: float, m: float) -> float:
    return (m + 0.5) * math.log2(n / m) + (n - m) * math.log2(n)


@inner
def _dfr(tf: float, dl: float, cf: float, mu: float, doc_count: float, total_terms: float) -> float:
    """This can fall as `tf` rises, so no bound on it may be taken from the highest `tf`."""
    tfn = mu * (tf + mu * (cf + 1) / (total_terms + 1)) / (dl + mu)
    f = cf + 1 + tfn
    n = doc_count + f
    information = _stirling(n + f - 1, n + f - tfn - 2) - _stirling(f, f - tfn)
    return (information - math.log2((n - 1) * math.e)) / (tfn + 1)


@inner
def accumulate(
    postings: Array, lengths: Array, shared: Array, own: float, weight: float, scores: Array
) -> None:
    """Add one term's weighted score to each document of its `postings`."""
    if shared[0] == _BM25:
        base, per_length, gain = (
            np.float32(shared[1]),
            np.float32(shared[2]),
            np.float32(own * weight),
        )
        for posting in postings:
            doc, tf = np.uint16(posting & MAX_DOCS - 1), np.float32(posting >> DOC_BITS)
            scores[doc] += gain * tf / (tf + base + per_length * np.float32(lengths[doc]))
    else:
        for posting in postings:
            doc, count = np.uint16(posting & MAX_DOCS - 1), float(posting >> DOC_BITS)
            scores[doc] += weight * _dfr(count, lengths[doc], own, shared[1], shared[2], shared[3])
