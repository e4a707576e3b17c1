"""An immutable segment: one memory-mapped file of arrays in NumPy's `.npy` format."""

import json
import mmap
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from lipisearch.errors import LipisearchError
from lipisearch.kernel import Array

DOC_BITS = 16
MAX_DOCS = 1 << DOC_BITS
MAX_FREQUENCY = (1 << 16) - 1
_ALIGNMENT = 64


class Postings(NamedTuple):
    terms: Array
    """Sorted."""
    term_starts: Array
    """Term `i` has `postings[term_starts[i]:term_starts[i + 1]]`."""
    postings: Array
    """`frequency << DOC_BITS | document`, by rising document."""
    lengths: Array
    """Per document: how many terms it has."""


class Letters(NamedTuple):
    """Each document's canonical letters, title first, for alignment."""

    letters: Array
    letter_starts: Array
    title_lengths: Array
    langs: Array


class Store(NamedTuple):
    ids: Array
    """Sorted, so a document's number is its id's rank."""
    records: Array
    """The original documents as UTF-8 JSON."""
    record_starts: Array


def write_segment(path: Path, postings: Postings, letters: Letters, store: Store) -> None:
    with path.open("xb") as file:
        for array in (*postings, *letters, *store):
            npy.write_array(file, array, version=(1, 0))
            file.write(bytes(-file.tell() % _ALIGNMENT))
        file.flush()
        os.fsync(file.fileno())


class Segment:
    """A segment's arrays, and which of its documents have not been replaced since."""

    def __init__(self, path: Path, deleted: list[int]) -> None:
        self.name = path.name
        arrays = _arrays(path)
        try:
            self.postings = Postings._make(islice(arrays, len(Postings._fields)))
            self.letters = Letters._make(islice(arrays, len(Letters._fields)))
            self.store = Store._make(arrays)
        except (FileNotFoundError, ValueError, TypeError) as error:
            raise LipisearchError(f"{path}: missing or damaged; build the index again") from error
        self.live = np.ones(len(self.store.ids), bool)
        self.live[deleted] = False

    def find(self, ids: Array) -> Array:
        """The number of the live document with each id, or -1."""
        docs = np.searchsorted(self.store.ids[:-1], ids)
        return np.where((self.store.ids[docs] == ids) & self.live[docs], docs, -1)

    def record(self, doc: int) -> dict[str, Any]:
        start, end = self.store.record_starts[doc : doc + 2]
        record: dict[str, Any] = json.loads(self.store.records[start:end].tobytes())
        return record


def _arrays(path: Path) -> Iterator[Array]:
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        while file.tell() < len(mapped):
            npy.read_magic(file)
            (count,), _, dtype = npy.read_array_header_1_0(file)
            array = np.frombuffer(mapped, dtype, count, file.tell())
            file.seek(array.nbytes + -array.nbytes % _ALIGNMENT, os.SEEK_CUR)
            yield array
