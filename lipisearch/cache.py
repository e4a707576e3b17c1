"""A bounded cache for functions that work best on batches of words."""

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class BatchCache(Generic[_Value]):
    """Calls `compute` once per batch, on the distinct words that it has not seen.

    Past `limit` words the older half is forgotten; frequent words are soon back.
    """

    def __init__(
        self, compute: Callable[[list[str]], Iterable[_Value]], limit: int = 200_000
    ) -> None:
        self._compute = compute
        self._limit = limit
        self._known: dict[str, _Value] = {}
        self._lock = threading.Lock()

    def __call__(self, words: Sequence[str]) -> list[_Value]:
        with self._lock:
            known = self._known
            if new := list(dict.fromkeys([word for word in words if word not in known])):
                known.update(zip(new, self._compute(new), strict=True))
            values = [known[word] for word in words]
            if len(known) > self._limit:
                self._known = dict(islice(known.items(), len(known) - self._limit // 2, None))
            return values
