"""Using all cores. Kernels, ONNX Runtime and NumPy release the GIL, so threads are enough."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba

_Item, _Result = TypeVar("_Item"), TypeVar("_Result")


def threads() -> int:
    """The cores that this process may use, unless `NUMBA_NUM_THREADS` says otherwise."""
    return int(numba.config.NUMBA_NUM_THREADS)


def spread(function: Callable[[_Item], _Result], items: list[_Item]) -> Iterator[_Result]:
    """`ahead` for a list. One item starts no thread."""
    return ahead(function, items) if len(items) > 1 else map(function, items)


def ahead(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """`map`, with an item per thread in work beyond the one that is given out.

    Results and errors come in the order in which `map` gives them. No thread outlives the call.
    """
    if threads() == 1:
        yield from map(function, items)
        return
    pending, rest = deque[Future[_Result]](), iter(items)
    with ThreadPoolExecutor(threads()) as pool:
        while True:
            try:
                pending.append(pool.submit(function, next(rest)))
            except StopIteration:
                break
            except Exception:
                yield from (future.result() for future in pending)
                raise
            if len(pending) > threads():
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
