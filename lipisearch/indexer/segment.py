"""An immutable segment: a folder of `.npy` files, memory-mapped for reading."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.kernel import Array

DOC_BITS = 16
MAX_DOCS = 1 << DOC_BITS
MAX_FREQUENCY = (1 << 16) - 1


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


def write_segment(folder: Path, *parts: Postings | Letters | Store) -> None:
    folder.mkdir()
    for part in parts:
        for name, array in part._asdict().items():
            with (folder / f"{name}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())
    sync_folder(folder)


def sync_folder(folder: Path) -> None:
    """Make the names in `folder` durable. Windows cannot open a folder, and needs no sync."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Segment:
    """A segment's arrays, and which of its documents have not been replaced since."""

    def __init__(self, folder: Path, deleted: list[int]) -> None:
        self.name = folder.name
        self.postings = Postings._make(_open(folder, name) for name in Postings._fields)
        self.letters = Letters._make(_open(folder, name) for name in Letters._fields)
        self.store = Store._make(_open(folder, name) for name in Store._fields)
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


def _open(folder: Path, name: str) -> Array:
    path = folder / f"{name}.npy"
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise LipisearchError(f"{path}: missing or damaged; build the index again") from error
