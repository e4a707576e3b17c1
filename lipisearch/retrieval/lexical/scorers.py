"""The first stage's scoring models: BM25 and divergence from randomness."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.store.postings import DOC_BITS
from lipisearch.kernels.compiler import Array, inline, inner, kernel

_BM25, _BE, _G = range(3)
_LN_2, _ROOT_OF_A_HALF = math.log(2), int(np.sqrt(0.5).view(np.int64))

Constants = tuple[Array, float, float]
"""The scorer's values for all terms, its value for one term, and that term's weight."""


@inline
def idf_of(df: float, doc_count: int) -> float:
    """Lucene's inverse document frequency, which is never negative."""
    return math.log1p((doc_count - df + 0.5) / (df + 0.5))


@kernel
def idf(df: Array, doc_count: int) -> Array:
    values = np.empty(len(df))
    for i in range(len(df)):
        values[i] = idf_of(df[i], doc_count)
    return values


@dataclass(frozen=True)
class BM25:
    """Lucene's BM25: `idf tf / (tf + k1 (1 - b + b dl / avgdl))`."""

    is_bounded: ClassVar = True  # a term scores less than its idf, which pruning relies on
    k1: float = 0.4
    b: float = 0.65

    def __post_init__(self) -> None:
        if not (0 <= self.k1 < math.inf and 0 <= self.b <= 1):
            raise LipisearchError(f"BM25 needs k1 >= 0 and b from 0 to 1, not {self}")

    def constants(self, df: Array, cf: Array, docs: int, tokens: int) -> tuple[Array, Array]:
        """For an index of this size: the values shared by all terms, and one value per term."""
        per_length = self.k1 * self.b * docs / max(tokens, 1)
        return np.array([_BM25, self.k1 * (1 - self.b), per_length]), idf(df, docs)


@dataclass(frozen=True)
class DFR:
    """Lucene 4's DFR with after-effect L (Laplace) and normalization H3 (Dirichlet).

    The basic model is BE (Bose-Einstein), or its geometric approximation G.
    """

    is_bounded: ClassVar = False  # a BE score can fall as `tf` rises, so nothing is pruned
    mu: float = 800.0
    model: Literal["BE", "G"] = "BE"

    def __post_init__(self) -> None:
        if not (0 < self.mu < math.inf and self.model in ("BE", "G")):
            raise LipisearchError(f"DFR needs mu > 0 and the model BE or G, not {self}")

    def constants(self, df: Array, cf: Array, docs: int, tokens: int) -> tuple[Array, Array]:
        """For an index of this size: the values shared by all terms, and one value per term."""
        model = _BE if self.model == "BE" else _G
        return np.array([model, self.mu, docs, tokens], np.float64), cf.astype(np.float64)


Scorer = BM25 | DFR
SCORERS: dict[str, Scorer] = {"bm25": BM25(), "dfr": DFR(), "dfr-g": DFR(model="G")}


def default_scorer(preset: str) -> Scorer:
    return choose_scorer(SCORERS[PRESETS[preset].scorer], None, PRESETS[preset].scorer_parameters)


def choose_scorer(default: Scorer, name: str | None, parameters: Mapping[str, Any]) -> Scorer:
    """The scorer of this `name`, or else the `default`, with the parameters that are not None."""
    scorer = default
    if name is not None and not (name == "bm25" and isinstance(default, BM25)):
        scorer = SCORERS[name]
    given = {key: value for key, value in parameters.items() if value is not None}
    for key in given.keys() - asdict(scorer).keys():
        raise LipisearchError(f"{type(scorer).__name__} has no parameter {key}")
    return replace(scorer, **given)


@inline
def _log2(x: float) -> float:
    """A logarithm that is good to 12 digits. Unlike the C library's, it can be vectorized.

    With `x = m 2^e` and `m` near 1, `ln m` is twice the series of `atanh((m - 1) / (m + 1))`.
    """
    bits = np.float64(x).view(np.int64)
    e = bits - _ROOT_OF_A_HALF >> 52
    m = np.int64(bits - (e << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    z = s * s
    series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * (1 / 11 + z / 13)))))
    return float(np.int32(e) + 2 / _LN_2 * s * series)


@inline
def _stirling(n: float, m: float) -> float:
    return (m + 0.5) * _log2(n / m) + (n - m) * _log2(n)


@inline
def _bose_einstein(tfn: float, cf: float, doc_count: float) -> float:
    f = cf + 1 + tfn
    n = doc_count + f
    information = _stirling(n + f - 1, n + f - tfn - 2) - _stirling(f, f - tfn)
    return information - _log2((n - 1) * math.e)


@inline
def _geometric(tfn: float, cf: float, doc_count: float) -> float:
    rate = (cf + 1) / (doc_count + cf + 1)
    return _log2(1 + rate) + tfn * _log2((1 + rate) / rate)


_Dfr = tuple[bool, float, float, float, float, float]


@inline
def _dfr_of(constants: Constants) -> _Dfr:
    shared, cf, weight = constants
    mu, doc_count, total_terms = shared[1], shared[2], shared[3]
    return shared[0] == _BE, mu, mu * (cf + 1) / (total_terms + 1), cf, doc_count, weight


@inline
def _dfr(frequency: float, length: float, term: _Dfr) -> float:
    is_be, mu, prior, cf, doc_count, weight = term
    tfn = mu * (frequency + prior) / (length + mu)
    if is_be:
        return weight * _bose_einstein(tfn, cf, doc_count) / (tfn + 1)
    return weight * _geometric(tfn, cf, doc_count) / (tfn + 1)


_Bm25 = tuple[np.float32, np.float32, np.float32]


@inline
def _bm25_of(constants: Constants) -> _Bm25:
    shared, idf, weight = constants
    return np.float32(idf * weight), np.float32(max(shared[1], 1e-20)), np.float32(shared[2])


@inline
def _bm25(frequency: np.int32 | np.float32, length: int, term: _Bm25) -> np.float32:
    (gain, base, per_length), tf = term, np.float32(frequency)
    return gain * tf / (tf + (base + per_length * np.float32(length)))


@inline
def term_score(frequency: np.float32, length: int, constants: Constants) -> np.float32:
    """A term's weighted score in one document, where its frequency may be a fraction."""
    if constants[0][0] == _BM25:
        return _bm25(frequency, length, _bm25_of(constants))
    return np.float32(_dfr(float(frequency), length, _dfr_of(constants)))


@inner
def add_row(row: Array, lengths: Array, constants: Constants, scores: Array) -> None:
    """Add a term's weighted BM25 score to every document, given its frequency in each."""
    term = _bm25_of(constants)
    for doc in range(len(scores)):
        scores[doc] += _bm25(row[doc], lengths[doc], term)


@inner
def add_some(docs: Array, row: Array, lengths: Array, constants: Constants, scores: Array) -> None:
    """Like `add_row`, but only for these documents."""
    term = _bm25_of(constants)
    for doc in docs:
        scores[doc] += _bm25(row[doc], lengths[doc], term)


@inner
def add_postings(
    postings: Array, lengths: Array, constants: Constants, spare: Array, scores: Array
) -> None:
    """Add a term's weighted score to each of its documents."""
    if constants[0][0] == _BM25:
        term = _bm25_of(constants)
        for posting in postings:
            doc = np.uint16(posting)
            scores[doc] += _bm25(np.int32(posting >> DOC_BITS), lengths[doc], term)
        return
    gains = spare[: len(postings)]  # in three steps, so that the costly one is vectorized
    for i in range(len(postings)):
        gains[i] = lengths[np.uint16(postings[i])]
    dfr = _dfr_of(constants)
    for i in range(len(postings)):
        gains[i] = _dfr(int(np.int32(postings[i] >> DOC_BITS)), gains[i], dfr)
    for i in range(len(postings)):
        scores[np.uint16(postings[i])] += gains[i]
