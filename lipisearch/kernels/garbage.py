"""Keeping Python's garbage collector out of work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_PER_COLLECTION = 100_000
"""At Python's default of 700, the collector goes through the caches of words again and again. That
takes a twelfth of a large build."""


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """The program's own threshold is restored afterwards, and kept if it is the rarer one."""
    threshold = gc.get_threshold()[0]
    if not 0 < threshold < OBJECTS_PER_COLLECTION:
        yield
        return
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(threshold)
