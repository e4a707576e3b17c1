"""Arrays in memory, which a segment reads as it reads its file."""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from lipisearch.indexer.store.arrayfile import ArrayFile
from lipisearch.kernels.compiler import Array


class HeldArrays(ArrayFile):
    """Each array lies in one endless block, which is loaded. There are no checksums to verify."""

    path, loaded = Path(), np.frombuffer(b"\1", bool)

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = dict(arrays)
        for array in arrays.values():
            array.setflags(write=False)  # as a file's are, or kernels would be compiled again

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def length(self, name: str) -> int:
        return len(self._arrays[name])

    def whole(self, name: str) -> Array:
        return self._arrays[name]

    unloaded = whole

    def layout(self, name: str, past: int = 0) -> tuple[int, int, int, int, int]:
        return 0, self._arrays[name].itemsize, self.length(name), past, sys.maxsize

    def unchecked_bytes(self, name: str, start: int, end: int) -> bytes:
        return self._arrays[name][start:end].tobytes()

    checked_bytes = unchecked_bytes
