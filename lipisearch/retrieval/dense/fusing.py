"""Adding the documents that are nearest in meaning to a query's candidates, and scoring them.

Models differ in their cosines: unrelated texts get 0.1 from one and 0.7 from another. So a cosine
counts on a scale from the median document's to 1. Only a fixed number of documents gain anything,
so the order does not depend on `k`.
"""

import math
from dataclasses import dataclass
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.vectors.encoder import Encoder, encoder_of
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import TERMS_PART, joined, no_candidates
from lipisearch.retrieval.dense.cosines import NO_SENTENCE, Cosines
from lipisearch.retrieval.dense.nearness import Nearness, Neighbours
from lipisearch.retrieval.dense.query_vectors import vector_of
from lipisearch.retrieval.query_parts import Queries
from lipisearch.retrieval.searchable import Searchable
from lipisearch.settings import Settings

NEIGHBOURS = 200
WEAK_TERMS, MOST_GAIN = 0.8, 3.0
"""The best score for the terms counts 1 however little it rests on. If it is less than the first
number for each unit of the query's weights, the vectors gain in proportion, up to the second."""
_encoders = WeakKeyDictionary[Searchable, Encoder]()


class Stage(Protocol):
    """What the first stage of an index with vectors offers."""

    def threshold(self, values: list[Array], k: int) -> float:
        """Given a value for each document of each segment: the highest in scope after the best `k`.

        It is minus infinity if there are no more.
        """

    def above(self, values: list[Array], threshold: float, query: int) -> Array:
        """The candidates in scope whose values are higher, each with its score for the query."""


@dataclass
class Dense:
    """The dense stage of a batch of queries."""

    index: Searchable
    segments: list[Segment]
    settings: Settings

    def __post_init__(self) -> None:
        """The model's files are checked once for each commit that is opened, whatever the query."""
        assert self.index.encoder
        if self.index not in _encoders:
            _encoders[self.index] = encoder_of(self.index.encoder)

    def fused(
        self, queries: Queries, stage: Stage, tops: Array, found: Array
    ) -> tuple[Array, list[Neighbours]]:
        """The candidates with the neighbours among them, and each query's neighbours.

        `found` has its final scores, and `tops` each query's best score in the first stage.
        """
        added, neighbours = no_candidates(len(found), NEIGHBOURS), list[Neighbours]()
        similarities = found["similarities"].max(2) * (found["doc"] >= 0)
        is_quoted = similarities.max(1) >= self.settings.dense_cutoff
        for query, text in enumerate(queries.texts):
            if is_quoted[query] or not any(map(str.isalpha, text)):
                neighbours.append({})
                continue
            checkpoint()
            gain = _gain(queries.batch.terms, query, tops.item(query))
            near, nearness = self._nearest(text, stage, query, gain * self.settings.dense_weight)
            near["score"] /= tops[query] or 1
            near["parts"][:, TERMS_PART] = near["score"]
            _merge(found[query], near, nearness, added[query])
            neighbours.append(nearness)
        return joined(found, added), neighbours

    def _nearest(
        self, text: str, stage: Stage, query: int, weight: float
    ) -> tuple[Array, Neighbours]:
        vector = vector_of(text, _encoders[self.index], self.index, self.settings)
        cosines = [Cosines(segment, vector) for segment in self.segments]
        values = [x.of_documents for x in cosines]
        median = _median(np.concatenate(values))
        floor = max(stage.threshold(values, NEIGHBOURS), median)
        near, nearness = stage.above(values, floor, query), {}
        for segment, doc in near[["segment", "doc"]].tolist():
            cosine, scale = values[segment].item(doc), max(1 - median, 1e-6)
            part, similarity = (
                weight * (cosine - floor) / scale,
                min((cosine - median) / scale, 1.0),
            )
            sentence = cosines[segment].nearest_sentence(doc)
            nearness[segment, doc] = Nearness(part, similarity, sentence)
        return near, nearness


def _gain(terms: WeightedTerms, query: int, top: float) -> float:
    total = sum(
        math.fsum(x.weights[x.starts[query] : x.starts[query + 1]].tolist())
        for x in (terms, terms.blends)
        if len(x.weights)
    )
    return min(max(WEAK_TERMS * total / (top or 1e-30), 1.0), MOST_GAIN)


def _median(cosines: Array) -> float:
    """That of the whole index, whatever the filters. A lone document is compared with 0."""
    cosines = cosines[cosines > NO_SENTENCE]
    return float(np.quantile(cosines, 0.5, method="lower")) if len(cosines) > 1 else 0.0


def _merge(row: Array, near: Array, nearness: Neighbours, added: Array) -> None:
    """Add each neighbour's part to its candidate in `row`, or else put it in `added`.

    A candidate that was not rescored is replaced, since it is in `row` only when k is large.
    """
    wanted, missing = _addresses(near), np.ones(len(near), bool)
    places = {address: place for place, address in enumerate(wanted.tolist())}
    near["is_rescored"] = True
    parts = np.array([x.part for x in nearness.values()], np.float32)
    for rank in np.flatnonzero(np.isin(addresses := _addresses(row), wanted)).tolist():
        if row["is_rescored"][rank]:
            missing[place := places[addresses.item(rank)]] = False
            row["score"][rank] += parts[place]
        else:
            row["doc"][rank] = -1
    near["score"] += parts
    added[: missing.sum()] = near[missing]


def _addresses(found: Array) -> Array:
    return np.where(found["doc"] >= 0, found["segment"].astype(np.int64) << 32 | found["doc"], -1)
