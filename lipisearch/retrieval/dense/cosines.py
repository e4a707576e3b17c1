"""The cosine of a query's vector with that of every sentence in a segment.

The products are of integers, so a cosine does not depend on the order in which they are added.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lipisearch.indexer.store import stored_vectors
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.vectors import rows
from lipisearch.indexer.vectors.cutting import Span
from lipisearch.indexer.vectors.rows import HEADER_SIZE
from lipisearch.kernels.compiler import Array, kernel

_QUERY_BITS = 12
"""The sum of 8,192 products with int8 values then fits an int32."""
NO_SENTENCE = -1.0
"""The cosine of a document that has neither title nor text."""


class _Loaded(NamedTuple):
    rows: Array  # a matrix of int8
    starts: Array  # document `d` has the rows `starts[d]:starts[d + 1]`
    spans: Array
    scales: Array


_loaded = WeakKeyDictionary[Segment, _Loaded]()


def _load(segment: Segment, dimensions: int) -> _Loaded:
    if segment not in _loaded:
        size = HEADER_SIZE + dimensions
        matrix = segment.file.whole(stored_vectors.ROWS).view(np.int8).reshape(-1, size)
        starts = segment.file.whole(stored_vectors.STARTS) // size
        _loaded[segment] = _Loaded(matrix, starts, *rows.columns(matrix))
    return _loaded[segment]


class Cosines:
    """`of_documents` has the cosine of each document's nearest sentence."""

    def __init__(self, segment: Segment, vector: Array) -> None:
        self._stored = stored = _load(segment, len(vector))
        (values,), (scale,) = rows.quantized(vector[None], _QUERY_BITS)
        products = _products(stored.rows, values.astype(np.int16))
        self._of_sentences = products.astype(np.float32) * stored.scales * scale
        has_any = np.diff(stored.starts) > 0
        self.of_documents = np.full(segment.doc_count, NO_SENTENCE, np.float32)
        firsts = stored.starts[:-1][has_any]
        self.of_documents[has_any] = np.maximum.reduceat(self._of_sentences, firsts)

    def nearest_sentence(self, doc: int) -> Span:
        first, end = self._stored.starts[doc : doc + 2].tolist()
        start, stop = self._stored.spans[first + self._of_sentences[first:end].argmax()].tolist()
        return start, stop


@kernel
def _products(matrix: Array, query: Array) -> Array:
    """The dot product of each row's values with the query's, which are as many."""
    products = np.empty(len(matrix), np.int32)
    for row in range(len(matrix)):
        values, total = matrix[row, HEADER_SIZE:], np.int32(0)
        for i in range(len(query)):
            total = np.int32(total + np.int32(values[i]) * np.int32(query[i]))
        products[row] = total
    return products
