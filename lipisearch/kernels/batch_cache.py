"""Bounded caches for functions that work best on batches of words."""

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import Any, Generic, TypeVar

import numpy as np

from lipisearch.kernels.compiler import Array

_Value = TypeVar("_Value")


class BatchCache(Generic[_Value]):
    """Maps words to values. It calls `compute` once per batch, on the words that are not cached.

    When the recent words pass `limit`, they become the older ones, and the older ones are dropped.
    That approximates an LRU cache, but a hit is one dictionary look-up, far faster than cachetools.
    """

    def __init__(
        self, compute: Callable[[list[str]], Iterable[_Value]], limit: int = 150_000
    ) -> None:
        self._compute, self._limit, self._lock = compute, limit, threading.Lock()
        self._recent: dict[str, _Value] = {}
        self._older: dict[str, _Value] = {}

    def __call__(self, words: Sequence[str]) -> list[_Value]:
        try:
            return list(map(self._recent.__getitem__, words))
        except KeyError:
            pass
        with self._lock:
            return self._added(words)

    def _added(self, words: Sequence[str]) -> list[_Value]:
        recent, older = self._recent, self._older
        new = list(dict.fromkeys(filterfalse(recent.__contains__, words)))
        if older:
            recent.update((word, older[word]) for word in new if word in older)
            new = [word for word in new if word not in older]
        if new:
            recent.update(zip(new, self._compute(new), strict=True))
        if len(recent) > self._limit:
            self._recent, self._older = {}, recent
        return list(map(recent.__getitem__, words))


def packed(records: Array) -> list[bytes]:
    """Each record as bytes, for a cache. The garbage collector skips those."""
    rows: list[bytes] = records.view(f"V{records.itemsize}").tolist()
    return rows


def unpacked(rows: Iterable[bytes], dtype: np.dtype[Any]) -> Array:
    return np.frombuffer(bytearray().join(rows), dtype)
