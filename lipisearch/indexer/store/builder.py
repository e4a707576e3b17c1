"""Building one segment in memory."""

import io
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from lipisearch.indexer.analysis.detection import CODES
from lipisearch.indexer.batches import Batch
from lipisearch.indexer.document import NO_FILE
from lipisearch.indexer.fields.columns import ColumnsBuilder
from lipisearch.indexer.store.arrayfile import Content
from lipisearch.indexer.store.openfile import created
from lipisearch.indexer.store.postings import DOC_BITS, MAX_DOCS, Postings, invert
from lipisearch.indexer.store.records import with_header
from lipisearch.indexer.store.segment import (
    Detected,
    Letters,
    Segment,
    Store,
    encoded,
    write_segment,
)
from lipisearch.indexer.store.stored_passages import passage_arrays
from lipisearch.indexer.store.stored_vectors import vector_arrays
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.kernels.compiler import Array, inner
from lipisearch.kernels.ragged import Ragged

MAX_BYTES = 720 << 20
"""A segment's terms and documents take at most this much memory, unless it is one batch."""
_KEY_BYTES = 8


def cost(terms: int, stored_bytes: int) -> int:
    """Roughly the memory that a builder needs for this many terms and bytes of records."""
    return _KEY_BYTES * terms + 2 * stored_bytes


def _cost_of(batch: Batch) -> int:
    terms = len(batch.terms.values)
    if passages := batch.passages:
        terms += len(passages.terms.values) + len(passages.field_terms.values)
    return cost(terms, sum(map(len, [*batch.records, *batch.vectors]))) + batch.fields.size


class _Inverter:
    """Collects `term << DOC_BITS | row` for every occurrence, and inverts them by one sort.

    A row is a document or a passage. Rows are numbered as they come, and again at the end.
    """

    def __init__(self) -> None:
        self.rows, self._lengths = 0, list[Array]()
        self._keys, self._size = np.empty(0, np.uint64), 0

    def add(self, terms: Ragged, field_terms: Ragged) -> None:
        self._reserve(self._size + len(terms.values) + len(field_terms.values))
        for some in (terms, field_terms):
            _append_keys(some, self.rows, self._keys[self._size :])
            self._size += len(some.values)
        self._lengths.append(np.diff(terms.starts))
        self.rows += len(self._lengths[-1])

    def _reserve(self, size: int) -> None:
        """A second batch gets room for a whole segment, which costs nothing until it is used."""
        if size > len(self._keys):
            old = self._keys[: self._size]
            room = max(size + len(old), MAX_BYTES // _KEY_BYTES) if self.rows else size
            self._keys = np.empty(room, np.uint64)
            self._keys[: len(old)] = old

    def postings(self, order: Array) -> Postings:
        """`order` lists the rows in their final order. The keys are given up."""
        keys = self._keys[: self._size]
        del self._keys
        _renumber(keys, order.argsort().astype(np.uint64))
        keys.sort()
        return invert(keys, np.concatenate(self._lengths)[order].astype(np.int32))


class SegmentBuilder:
    """Takes batches of documents in any order, and writes them in the order of their ids."""

    def __init__(self, encoder: EncoderId | None = None) -> None:
        self._encoder, self._vectors = encoder, list[bytes]()
        self.ids: list[str] = []
        self._records: list[bytes] = []
        self._letters: list[bytes] = []
        self._columns: list[Array] = []
        self._fields = ColumnsBuilder()
        self._places: list[tuple[Array, Array]] = []  # the passages' documents and bounds
        self._documents, self._passages, self._bytes = _Inverter(), _Inverter(), 0

    def has_room(self, batch: Batch) -> bool:
        passages = self._passages.rows + (len(batch.passages.docs) if batch.passages else 0)
        fits = self._bytes + _cost_of(batch) <= MAX_BYTES
        return not self.ids or (fits and max(len(self.ids) + len(batch.ids), passages) <= MAX_DOCS)

    def add(self, batch: Batch) -> None:
        self._documents.add(batch.terms, batch.fields.terms)
        if passages := batch.passages:
            self._passages.add(passages.terms, passages.field_terms)
            self._places.append((passages.docs + len(self.ids), passages.bounds))
        self._fields.add(batch.fields, len(self.ids) + np.arange(len(batch.ids)))
        self.ids += batch.ids
        langs = [CODES["langs"][lang] for lang in batch.columns[2].tolist()]
        file_digests = batch.file_digests or [NO_FILE] * len(langs)
        self._records += map(with_header, batch.records, langs, file_digests)
        letters = batch.letters.values.tobytes()
        self._letters += (letters[a:b] for a, b in pairwise(batch.letters.starts.tolist()))
        self._columns.append(batch.columns)
        self._vectors += batch.vectors
        self._bytes += _cost_of(batch)

    def write(self, path: Path) -> Segment:
        """Write the segment to a new file, and sync that to the disk."""
        with created(path) as file:
            digest = self._write(file, compress=True)
        return Segment(path, digest)

    def in_memory(self) -> Segment:
        file = io.BytesIO()
        digest = self._write(file, compress=False)
        return Segment(Path(), digest, Content(file.getvalue()))

    def _write(self, file: BinaryIO, compress: bool) -> str:
        ids = encoded(self.ids)
        order = ids.argsort()
        docs, postings = order.argsort(), self._documents.postings(order)
        _, titles, *flags = np.hstack(self._columns)[:, order]
        langs, scripts, labels = np.array(flags, np.uint8)
        letters = Ragged.of_bytes([self._letters[i] for i in order.tolist()])
        records = Ragged.of_bytes([self._records[i] for i in order.tolist()])
        parts = (
            postings,
            Letters(*letters, titles.astype(np.uint32), langs),
            Detected(scripts, labels),
            Store(ids[order], *records),
        )
        arrays = {name: array for part in parts for name, array in part._asdict().items()}
        if self._encoder:
            arrays |= vector_arrays(self._encoder, [self._vectors[i] for i in order.tolist()])
        arrays |= self._passage_arrays(docs) | self._fields.arrays(docs)
        return write_segment(file, arrays, compress)

    def _passage_arrays(self, new_docs: Array) -> dict[str, Array]:
        if not self._places:
            return {}
        docs, bounds = map(np.concatenate, zip(*self._places, strict=True))
        order = new_docs[docs].argsort(kind="stable")
        return passage_arrays(new_docs[docs][order], bounds[order], self._passages.postings(order))


@inner
def _append_keys(terms: Ragged, first_doc: int, keys: Array) -> None:
    for row in range(len(terms.starts) - 1):
        start, end = terms.starts[row], terms.starts[row + 1]
        values, out = terms.values[start:end], keys[start:]
        for i in range(len(values)):
            out[i] = values[i] << DOC_BITS | first_doc + row


@inner
def _renumber(keys: Array, docs: Array) -> None:
    for i in range(len(keys)):
        keys[i] = keys[i] >> DOC_BITS << DOC_BITS | docs[np.uint16(keys[i])]
