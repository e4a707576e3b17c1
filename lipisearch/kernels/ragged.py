"""Rows of different lengths in one flat array, as kernels take them."""

from collections.abc import Sequence, Sized
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array


class Ragged(NamedTuple):
    """Row `i` is `values[starts[i]:starts[i + 1]]`."""

    values: Array
    starts: Array

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes]) -> "Ragged":
        return cls(np.frombuffer(bytearray().join(rows), np.uint8), starts_of(rows))

    @classmethod
    def of_strings(cls, rows: Sequence[str]) -> "Ragged":
        """The code points of each string."""
        points = bytearray("".join(rows), "utf-32-le", "surrogatepass")
        return cls(np.frombuffer(points, np.uint32), starts_of(rows))

    def row(self, i: int) -> Array:
        return self.values[self.starts[i] : self.starts[i + 1]]


def starts_of(rows: Sequence[Sized]) -> Array:
    """Where each row starts once they are joined, and where the last one ends."""
    return np.fromiter(accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)


def ranges(starts: Array, ends: Array) -> Array:
    """All numbers from each start up to its end, one range after another."""
    sizes = ends - starts
    numbers: Array = np.arange(sizes.sum()) + np.repeat(ends - sizes.cumsum(), sizes)
    return numbers
