"""An immutable segment: up to 65,536 documents, their postings and their letters.

Kernels do not check bounds, so nothing of the file reaches one before its checksum has passed.
Arrays that go by document are checked whole, when they are first used. The large ones are checked
row by row, by the method that finds the rows.
"""

import json
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from lipisearch.indexer.arrayfile import ArrayFile, write_arrays
from lipisearch.indexer.postings import Postings, blocks_of, look_up
from lipisearch.indexer.unpacking import Lists, Unpacker, mark_documents
from lipisearch.kernel import Array
from lipisearch.ragged import Ragged

_LARGE = ("stream", "letters", "records")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


class Letters(NamedTuple):
    """Each document's canonical letters, title first, for alignment."""

    letters: Array
    letter_starts: Array
    title_lengths: Array
    langs: Array
    """The place in `LANGUAGES` of the one that the document was read in."""


class Traits(NamedTuple):
    """Per document: its place in `traits.SCRIPTS` and `traits.LABELS`."""

    scripts: Array
    labels: Array


class Fields(NamedTuple):
    """What filters need beside terms."""

    field_names: Array
    """In UTF-8."""
    number_fields: Array
    """Per number in the metadata: its field's term. Sorted."""
    numbers: Array
    number_docs: Array


class Store(NamedTuple):
    ids: Array
    """In UTF-8, and sorted, so a document's number is its id's rank."""
    records: Array
    """The original documents as UTF-8 JSON."""
    record_starts: Array


def write_segment(file: BinaryIO, *parts: Postings | Letters | Traits | Fields | Store) -> str:
    """Return the file's digest."""
    return write_arrays(file, {k: array for part in parts for k, array in part._asdict().items()})


def encoded(ids: list[str]) -> Array:
    return np.array([name.encode(errors="surrogatepass") for name in ids], bytes)


class Segment:
    """A segment's arrays, and which of its documents have not been deleted or replaced since."""

    def __init__(
        self, path: Path, digest: str, deleted: list[int], content: bytes | None = None
    ) -> None:
        self.name, self.digest, self.file = path.name, digest, ArrayFile(path, digest, content)
        self.live = np.ones(len(self.file.unchecked("ids")), bool)
        self.live[deleted] = False

    def without(self, deleted: list[int]) -> "Segment":
        """As another commit has it. What has been checked and unpacked is shared."""
        other = copy(self)
        other.live = np.ones_like(self.live)
        other.live[deleted] = False
        return other

    def _arrays(self, names: tuple[str, ...]) -> list[Array]:
        return [self.file.unchecked(x) if x in _LARGE else self.file.whole(x) for x in names]

    @cached_property
    def postings(self) -> Postings:
        """Read only what `lists` returns."""
        return Postings(*self._arrays(Postings._fields))

    @cached_property
    def letters(self) -> Letters:
        """Read the letters only of documents that `check_letters` has passed."""
        return Letters(*self._arrays(Letters._fields))

    @cached_property
    def traits(self) -> Traits:
        return Traits(*self._arrays(Traits._fields))

    @cached_property
    def fields(self) -> Fields:
        return Fields(*self._arrays(Fields._fields))

    @cached_property
    def store(self) -> Store:
        return Store(*self._arrays(Store._fields))

    @cached_property
    def _unpacker(self) -> Unpacker:
        return Unpacker(self.postings)

    def lists(self, terms: Array, rows: bool = True) -> Lists:
        """The postings of a query's terms."""
        return self._unpacker.unpack(terms, rows, self._look_up)

    def _look_up(self, terms: Array) -> Ragged:
        blocks, touched = blocks_of(self.postings, terms)
        self.file.check_rows("stream", self.postings.block_starts, touched)
        return look_up(self.postings, terms, blocks)

    def having(self, terms: Array) -> Array:
        """Per document, whether it has any of the terms."""
        found, lists = np.zeros(len(self.live), bool), self.lists(terms)
        mark_documents(lists, lists.entries, found)
        return found

    def check_letters(self, docs: Array) -> None:
        """Alignment looks one letter past a document's end."""
        self.file.check_rows("letters", self.letters.letter_starts, docs, past=1)

    def find(self, ids: Array) -> Array:
        """The number of the live document with each `encoded` id, or -1."""
        docs = np.searchsorted(self.store.ids[:-1], ids)
        return np.where((self.store.ids[docs] == ids) & self.live[docs], docs, -1)

    def record(self, doc: int) -> dict[str, Any]:
        starts = self.store.record_starts
        self.file.check_rows("records", starts, np.array([doc]))
        return parsed(self.store.records[starts[doc] : starts[doc + 1]].tobytes().decode())


def encoded_ids(segments: list[Segment], owners: Array, docs: Array) -> Array:
    """The ids of `docs`, each in the segment at its place of `owners`."""
    columns = {number: segments[number].store.ids for number in set(owners.tolist())}
    ids = np.empty(len(docs), np.result_type("S1", *columns.values()))
    for number, column in columns.items():
        own = owners == number
        ids[own] = column[docs[own]]
    return ids


def parsed(stored: str) -> dict[str, Any]:
    """NaN is how pandas writes a missing value, and is not JSON."""
    record: dict[str, Any] = _DECODER.decode(stored)
    return record
