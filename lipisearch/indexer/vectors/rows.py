"""How a sentence's vector is stored: as one row of bytes, which says where the sentence is too."""

import struct

import numpy as np

from lipisearch.indexer.vectors.cutting import Span
from lipisearch.kernels.compiler import Array

IN_TITLE = 0, 0
"""The span of a sentence that is in the title."""
_SPAN = struct.Struct("<ii")
HEADER_SIZE = _SPAN.size + 4
"""The sentence's start and end in the text as int32, and a float32 scale. The int8 values follow.
Times the scale, they are a vector of length 1."""


def quantized(vectors: Array, bits: int) -> tuple[Array, Array]:
    """The vectors as signed integers, and the scale that gives each of those the length 1."""
    vectors = np.nan_to_num(vectors.astype(np.float64))
    largest = np.maximum(abs(vectors).max(1, keepdims=True), 1e-30)
    values = np.rint(vectors / largest * ((1 << bits - 1) - 1)).astype(np.int64)
    return values, (1 / np.sqrt(np.maximum((values * values).sum(1), 1))).astype("<f4")


def packed(vectors: Array) -> list[bytes]:
    """Each vector's row, but for its span."""
    values, scales = quantized(vectors, 8)
    return [x.tobytes() + y.tobytes() for x, y in zip(scales, values.astype(np.int8), strict=True)]


def row(span: Span, packed_vector: bytes) -> bytes:
    return _SPAN.pack(*span) + packed_vector


def columns(rows: Array) -> tuple[Array, Array]:
    """The spans and the scales of rows, which are given as a matrix of bytes."""
    header = rows[:, :HEADER_SIZE].copy()
    return header.view("<i4")[:, :2], np.ascontiguousarray(header.view("<f4")[:, 2])
